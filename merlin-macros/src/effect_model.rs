//! `#[effect_model]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{ImplItemFn, ItemImpl, Signature, Type};

use crate::block;
use crate::options::Errors;

const SHAPE: &str = "`async fn run(&self, mission: &Mission)`";

pub(crate) fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let parsed = match block::parse("effect_model", "an activity type", &item) {
        Ok(parsed) => parsed,
        Err(refusal) => {
            // Takes the place of the check that would also report the effect model as missing.
            let method = syn::parse2::<ImplItemFn>(item).is_ok_and(|f| f.sig.receiver().is_some());
            let excuse = method.then(|| {
                quote!(
                    fn __has_effect_model() {}
                )
            });
            return quote!(#refusal #excuse);
        }
    };
    let mut errors = Errors::default();
    if !options.is_empty() {
        errors.at(options, "`#[effect_model]` takes no options; they go in `#[activity_type(..)]`");
    }
    let activity = &parsed.self_ty;
    if !parsed.generics.params.is_empty() {
        errors.at(&parsed.generics, "an effect model cannot be generic, since plans name one type");
        return quote!(#errors #item);
    }
    let (model, output, body) = match run(&parsed, &mut errors) {
        Some((signature, model)) => {
            let output = block::output(signature);
            let outcome = quote!(<#output as ::merlin_core::activity::Outcome>);
            let wait = signature.asyncness.map(|_| quote!(.await));
            let body = quote!(#outcome::into_result(Self::run(self, __model) #wait));
            (quote!(#model), quote!(#outcome::Output), body)
        }
        None => (quote!(()), quote!(()), quote!(::core::unreachable!())),
    };
    let allow = block::allow_dictated_signatures();
    quote! {
        #errors
        // A future that is never awaited does nothing, which would silently shorten the activity.
        #[deny(unused_must_use)]
        #allow
        #item

        #[automatically_derived]
        impl ::merlin_core::activity::EffectModel for #activity {
            type Model = #model;
            type Output = #output;

            async fn perform(
                &self,
                __model: &Self::Model,
            ) -> ::core::result::Result<#output, ::merlin_core::activity::Failure> {
                #body
            }
        }

        ::merlin_core::__private::inventory::submit! {
            ::merlin_core::model::Registration::of::<#activity>()
        }
    }
}

/// The `run` method and the model that it takes, if it is well formed.
fn run<'a>(parsed: &'a ItemImpl, errors: &mut Errors) -> Option<(&'a Signature, &'a Type)> {
    let Some(signature) = block::function(parsed, "run") else {
        match block::functions(parsed).collect::<Vec<_>>().as_slice() {
            [only] => errors.at(&only.ident, format!("name this method `run`: {SHAPE}")),
            _ => errors.at(&parsed.self_ty, format!("this effect model needs a method {SHAPE}")),
        }
        return None;
    };
    match signature.inputs.iter().collect::<Vec<_>>().as_slice() {
        [] => {
            errors.at(&signature.ident, format!("`run` takes the activity and the model: {SHAPE}"))
        }
        [this, ..] if !block::is_shared_self(this) => {
            errors
                .at(this, format!("`run` takes `&self` first, as arguments never change: {SHAPE}"));
        }
        [this] => errors.at(this, format!("`run` also takes the model that it acts on: {SHAPE}")),
        [_, model] => match block::referent(model, false) {
            Some(model) => {
                return block::is_concrete(signature, errors).then_some((signature, model));
            }
            None => {
                let help = "take the model by shared reference, as in `mission: &Mission`; \
                            its resources change through `&`";
                errors.at(model, help);
            }
        },
        [_, _, extra, ..] => {
            errors.at(
                extra,
                "`run` takes only `&self` and the model; make this a `#[parameter]` field",
            );
        }
    }
    None
}
