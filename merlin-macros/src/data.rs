//! The three attributes on types. Each hands its work to one derive, since only a derive sees a
//! type after `cfg` has removed fields and variants.

mod check;
mod mapper;
mod parameters;
mod parse;
mod std_traits;

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::{Data, DeriveInput};

use crate::options::{Errors, is, misplaced};
use parse::Type;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Value,
    Activity,
    Configuration,
}

impl Kind {
    const ALL: [Self; 3] = [Self::Value, Self::Activity, Self::Configuration];

    fn name(self) -> &'static str {
        match self {
            Self::Value => "auto_value_mapper",
            Self::Activity => "activity_type",
            Self::Configuration => "configuration",
        }
    }
}

pub(crate) fn attribute(kind: Kind, options: TokenStream, item: TokenStream) -> TokenStream {
    let name = kind.name();
    let input = syn::parse2::<DeriveInput>(item.clone()).ok();
    let Some(mut input) = input.filter(|input| !matches!(input.data, Data::Union(_))) else {
        let is_type =
            |token| matches!(token, TokenTree::Ident(word) if word == "struct" || word == "enum");
        if item.clone().into_iter().any(is_type) {
            // The compiler words the syntax error, and the derive keeps field attributes known.
            return quote!(#[derive(::merlin_core::__private::Mapped)] #item);
        }
        let place = if kind == Kind::Value { "a struct or an enum" } else { "a struct" };
        return misplaced(&format!("`#[{name}]` goes on {place}"), item);
    };
    let mut errors = Errors::default();
    let rivals = |attribute: &mut _| Kind::ALL.iter().any(|kind| is(attribute, kind.name()));
    for rival in input.attrs.extract_if(.., rivals) {
        errors.at(rival, format!("remove this: `#[{name}]` already maps the type"));
    }
    let derives = std_traits::for_plain_enum(&input, options.clone());
    let kind = kind as usize;
    quote! {
        #errors
        #[derive(::merlin_core::__private::Mapped)]
        #[merlin(#kind, #options)]
        #derives
        #input
    }
}

pub(crate) fn derive(input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let Some(parsed) = Type::parse(input, &mut errors) else { return quote!(#errors) };
    let std_traits = std_traits::expand(&parsed);
    let mapper = match parsed.kind {
        Kind::Value => mapper::expand(&parsed),
        Kind::Activity | Kind::Configuration => parameters::expand(&parsed),
    };
    quote! {
        #errors
        const _: () = {
            use ::merlin_core::__private as __merlin;
            #std_traits
            #mapper
        };
    }
}
