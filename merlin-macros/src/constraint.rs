//! `#[constraint]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{ItemFn, LitStr, ReturnType, Signature, Token, Type};

use crate::block;
use crate::options::{Errors, description, misplaced, optional};

const SHAPE: &str = "`fn rule(mission: &Mission, run: &Run) -> Windows`";

syn::custom_keyword!(warning);

#[derive(Default)]
struct Options {
    name: Option<String>,
    is_warning: bool,
}

impl Parse for Options {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let name = input.parse::<Option<LitStr>>()?.map(|name| name.value());
        if name.as_ref().is_some_and(|name| name.trim().is_empty()) {
            return Err(input.error("the name is empty"));
        }
        if name.is_some() && !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
        Ok(Self { name, is_warning: input.parse::<Option<warning>>()?.is_some() })
    }
}

pub(crate) fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let Ok(function) = syn::parse2::<ItemFn>(item.clone()) else {
        return misplaced(&format!("`#[constraint]` goes on a function: {SHAPE}"), item);
    };
    let mut errors = Errors::default();
    let ident = &function.sig.ident;
    let Options { name, is_warning } = syn::parse2(options.clone()).unwrap_or_else(|_| {
        let example = "`#[constraint(\"FR-12\", warning)]`";
        errors.at(options, format!("`#[constraint]` takes a name and `warning`, as in {example}"));
        Options::default()
    });
    let name = name.unwrap_or_else(|| ident.unraw().to_string());
    let Some(model) = model(&function.sig, &mut errors) else {
        return quote!(#errors #[allow(dead_code)] #item);
    };
    let description = optional(description(&function.attrs));
    let violations = quote_spanned! {function.sig.output.span()=>
        ::merlin_core::constraints::Verdict::violations
    };
    quote! {
        #errors
        #item

        ::merlin_core::__private::inventory::submit! {
            ::merlin_core::__private::ConstraintEntry::new::<#model>(#name, #description, ::core::module_path!(), #is_warning, |__model, __run| {
                let __model = __model.downcast_ref::<#model>().expect("a constraint is given its model");
                #violations(#ident(__model, __run), __run.scope())
            })
        }
    }
}

/// The model that the function takes, if it is well formed.
fn model<'a>(signature: &'a Signature, errors: &mut Errors) -> Option<&'a Type> {
    let inputs: Vec<_> = signature.inputs.iter().collect();
    if let Some(waits) = signature.asyncness {
        errors.at(waits, "a constraint looks at finished results, so it cannot be `async`");
    } else if let Some(this) = signature.receiver() {
        errors.at(this, format!("a constraint is a free function, not a method: {SHAPE}"));
    } else if let Some(generic) = signature.generics.type_params().next() {
        errors.at(generic, "a constraint cannot be generic; name the model that it is for");
    } else if let ReturnType::Default = signature.output {
        errors.at(&signature.ident, format!("a constraint returns where it holds: {SHAPE}"));
    } else if let [model, _] = inputs[..]
        && let Some(model) = block::referent(model, false)
    {
        return Some(model);
    } else {
        errors
            .at(&signature.ident, format!("a constraint takes the model and the results: {SHAPE}"));
    }
    None
}
