//! `#[constraint]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{ItemFn, ReturnType, Signature, Type};

use crate::block;
use crate::options::{Errors, description, misplaced, optional};

const SHAPE: &str = "`fn rule(mission: &Mission, run: &Run) -> Windows`";

pub(crate) fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let Ok(function) = syn::parse2::<ItemFn>(item.clone()) else {
        return misplaced(&format!("`#[constraint]` goes on a function: {SHAPE}"), item);
    };
    let mut errors = Errors::default();
    let ident = &function.sig.ident;
    let name = match syn::parse2::<Option<syn::LitStr>>(options.clone()) {
        Ok(None) => ident.unraw().to_string(),
        Ok(Some(name)) if !name.value().trim().is_empty() => name.value(),
        _ => {
            errors
                .at(options, "`#[constraint]` takes only a name, as in `#[constraint(\"FR-12\")]`");
            String::new()
        }
    };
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
            ::merlin_core::__private::ConstraintEntry::new::<#model>(#name, #description, ::core::module_path!(), |__model, __run| {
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
