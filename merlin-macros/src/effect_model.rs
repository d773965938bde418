//! `#[effect_model]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{ImplItem, ImplItemFn, ItemImpl, Signature, Type};

use crate::block;
use crate::options::{Errors, is};

const SHAPE: &str = "`async fn run(&self, mission: &Mission)`";

pub(crate) fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut parsed = match block::parse("effect_model", "an activity type", &item) {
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
    remove_second_runs(&mut parsed, &mut errors);
    let activity = &parsed.self_ty;
    if !parsed.generics.params.is_empty() {
        errors.at(&parsed.generics, "an effect model cannot be generic, since plans name one type");
        return quote!(#errors #item);
    }
    let glue = glue(activity, run(&parsed, &mut errors));
    let allow = block::allow_dictated_signatures();
    quote! {
        #errors
        // A future that is never awaited does nothing, which would silently shorten the activity.
        #[deny(unused_must_use)]
        #allow
        #parsed

        #glue

        ::merlin_core::__private::inventory::submit! {
            ::merlin_core::__private::ActivityEntry::of::<#activity>()
        }
    }
}

/// Left in, each would make the call of `run` ambiguous, and draw that error as well.
fn remove_second_runs(parsed: &mut ItemImpl, errors: &mut Errors) {
    let mut seen = false;
    parsed.items.retain(|item| {
        let ImplItem::Fn(ImplItemFn { sig, attrs, .. }) = item else { return true };
        let is_run = sig.ident == "run" && !attrs.iter().any(|attribute| is(attribute, "cfg"));
        let is_second = is_run && std::mem::replace(&mut seen, true);
        if is_second {
            errors.at(
                &sig.ident,
                "an activity has one effect model; rename this, and call it from `run`",
            );
        }
        !is_second
    });
}

fn glue(activity: &Type, run: Option<(&Signature, &Type)>) -> TokenStream {
    let (model, returned, future) = match run {
        Some((signature, model)) => {
            let call = quote!(Self::run(self, __model));
            let future = if signature.asyncness.is_some() { call } else { quote!(async { #call }) };
            (quote!(#model), block::output(signature), future)
        }
        None => (quote!(()), quote!(()), quote!(async {})),
    };
    quote! {
        #[automatically_derived]
        impl ::merlin_core::__private::HasEffectModel for #activity {
            type Model = #model;
            type Returned = #returned;

            #[cfg_attr(not(debug_assertions), inline)]
            #[allow(clippy::manual_async_fn, clippy::let_and_return)]
            fn body<'a>(
                &'a self,
                __model: &'a Self::Model,
            ) -> impl ::core::future::Future<Output = Self::Returned> {
                let __body = #future;
                // With its type erased, an edit to one body leaves the glue of all the others
                // compiled. Release builds save the allocation instead.
                #[cfg(debug_assertions)]
                let __body: ::core::pin::Pin<
                    ::std::boxed::Box<dyn ::core::future::Future<Output = Self::Returned> + 'a>,
                > = ::std::boxed::Box::pin(__body);
                __body
            }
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
