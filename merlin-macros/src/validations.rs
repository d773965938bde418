//! `#[validations]`, and the `#[validation]` methods within it.

use darling::FromMeta;
use darling::util::PathList;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, ImplItem, ImplItemFn};

use crate::block;
use crate::options::{Errors, is};

#[derive(Default, FromMeta)]
struct Options {
    #[darling(default)]
    subjects: PathList,
}

pub(crate) fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut parsed = match block::parse("validations", "an activity type or configuration", &item) {
        Ok(parsed) => parsed,
        Err(refusal) => return refusal,
    };
    let mut errors = Errors::default();
    if !options.is_empty() {
        errors.at(options, "`#[validations]` takes no options; they go in `#[validation(..)]`");
    }
    let mut checks = Vec::new();
    for item in &mut parsed.items {
        let ImplItem::Fn(method) = item else { continue };
        let marks: Vec<_> = method.attrs.extract_if(.., |mark| is(mark, "validation")).collect();
        if let Some(mark) = errors.only(&marks, "validation") {
            checks.push(check(method, mark, &mut errors));
        }
    }
    let ty = &parsed.self_ty;
    if checks.is_empty() {
        errors.at(ty, "mark at least one method here with `#[validation(\"message\")]`");
    }
    let (generics, _, bounds) = parsed.generics.split_for_impl();
    let allow = block::allow_dictated_signatures();
    quote! {
        #errors
        #allow
        #parsed

        impl #generics #ty #bounds {
            #[doc(hidden)]
            pub(crate) fn __one_validations_block(
                &self,
                __notices: &mut ::merlin_core::__private::Notices,
            ) {
                let __names = <#ty as ::merlin_core::__private::Subjects>::NAMES;
                #(#checks)*
            }
        }
    }
}

fn check(method: &ImplItemFn, mark: &Attribute, errors: &mut Errors) -> Option<TokenStream> {
    let arguments = errors.arguments(mark);
    let (message, options) = errors.titled::<Options>(arguments);
    let signature = &method.sig;
    let mut subjects = Vec::new();
    for subject in options.subjects.iter() {
        match subject.get_ident() {
            Some(field) => subjects.push(field),
            None => errors.at(subject, "a subject is the name of a `#[parameter]` field"),
        }
    }
    if signature.asyncness.is_some() {
        errors.at(signature.asyncness, "remove `async`: a validation runs before any simulation");
        return None;
    }
    if signature.inputs.len() != 1 || !block::is_shared_self(&signature.inputs[0]) {
        errors.at(signature, "a validation takes only `&self`, since it cannot see the model");
        return None;
    }
    let (name, output) = (&signature.ident, block::output(signature));
    let verdict = match message {
        Some(message) => {
            quote!(<#output as ::merlin_core::__private::Truth>::or_say(self.#name(), #message))
        }
        None => quote!(<#output as ::merlin_core::__private::Complaint>::complaint(self.#name())),
    };
    let conditions = method.attrs.iter().filter(|attribute| is(attribute, "cfg"));
    let label = name.to_string();
    block::is_concrete(signature, errors).then(|| {
        quote! {
            #(#conditions)*
            ::merlin_core::__private::validate(
                #label,
                &[#(__names.#subjects),*],
                &|| #verdict,
                __notices,
            );
        }
    })
}
