//! `#[goal]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{GenericArgument, ItemFn, PathArguments, Signature, Type};

use crate::block;
use crate::options::{Errors, description, misplaced, optional};

const SHAPE: &str = "`fn goal(plan: &mut Draft<Mission>, parameters: &Parameters)`";

pub(crate) fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let Ok(function) = syn::parse2::<ItemFn>(item.clone()) else {
        return misplaced(&format!("`#[goal]` goes on a function: {SHAPE}"), item);
    };
    let mut errors = Errors::default();
    if !options.is_empty() {
        errors.at(options, "`#[goal]` takes no options; the goals file calls it by its own name");
    }
    let Some((model, parameters)) = inputs(&function.sig, &mut errors) else {
        return quote!(#errors #[allow(dead_code)] #item);
    };
    let ident = &function.sig.ident;
    let name = ident.unraw().to_string();
    let description = optional(description(&function.attrs));
    let argument = parameters.map(|_| quote!(__parameters));
    let parameters = parameters.map_or(quote!(()), |parameters| quote!(#parameters));
    let outcome = quote_spanned! {function.sig.output.span()=>
        ::merlin_runtime::scheduler::GoalOutcome::into_result
    };
    quote! {
        #errors
        #item

        ::merlin_runtime::scheduler::__private::inventory::submit! {
            ::merlin_runtime::scheduler::GoalFunction::new::<#model, #parameters>(#name, #description, |__call| {
                __call.run::<#model, #parameters>(|__plan, __parameters| #outcome(#ident(__plan, #argument)))
            })
        }
    }
}

/// The model and any parameters that the function takes, if it is well formed.
fn inputs<'a>(
    signature: &'a Signature,
    errors: &mut Errors,
) -> Option<(&'a Type, Option<&'a Type>)> {
    let inputs: Vec<_> = signature.inputs.iter().collect();
    let model = inputs.first().and_then(|plan| model_of(block::referent(plan, true)?));
    if let Some(waits) = signature.asyncness {
        errors.at(waits, "a goal edits the plan and never waits, so it cannot be `async`");
    } else if let Some(this) = signature.receiver() {
        errors.at(this, format!("a goal is a free function, not a method: {SHAPE}"));
    } else if let Some(generic) = signature.generics.type_params().next() {
        errors.at(generic, "a goal cannot be generic; name the model that it is for");
    } else if let Some(model) = model {
        match inputs[1..] {
            [] => return Some((model, None)),
            [parameters] if block::referent(parameters, false).is_some() => {
                return Some((model, block::referent(parameters, false)));
            }
            [.., last] => errors.at(
                last,
                format!("a goal takes its parameters as one `#[configuration]` struct: {SHAPE}"),
            ),
        }
    } else {
        errors.at(&signature.ident, format!("a goal takes the plan first: {SHAPE}"));
    }
    None
}

/// The `M` of `Draft<M>`.
fn model_of(draft: &Type) -> Option<&Type> {
    let Type::Path(draft) = draft else { return None };
    let PathArguments::AngleBracketed(list) = &draft.path.segments.last()?.arguments else {
        return None;
    };
    list.args.iter().find_map(|argument| match argument {
        GenericArgument::Type(model) => Some(model),
        _ => None,
    })
}
