//! `#[derive(Signal)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Error, Fields, Type, parse_quote};

pub(crate) fn expand(input: TokenStream) -> syn::Result<TokenStream> {
    let DeriveInput { attrs, ident, generics, data, .. } = syn::parse2(input)?;
    if !matches!(&data, Data::Struct(item) if matches!(item.fields, Fields::Unit)) {
        let message = format!(
            "a signal is a unit struct: write `struct {ident};`, and give its payload as \
             `#[signal(data = ..)]`"
        );
        return Err(Error::new_spanned(ident, message));
    }

    let mut payload: Option<Type> = None;
    for attribute in attrs.iter().filter(|attribute| attribute.path().is_ident("signal")) {
        attribute.parse_nested_meta(|key| {
            if !key.path.is_ident("data") || payload.is_some() {
                return Err(key.error("`#[signal(..)]` takes a single `data = Type`"));
            }
            payload = Some(key.value()?.parse()?);
            Ok(())
        })?;
    }
    let payload = payload.unwrap_or_else(|| parse_quote!(::core::primitive::f64));

    let constants: Vec<_> = generics.const_params().map(|constant| &constant.ident).collect();
    let mut name = syn::ext::IdentExt::unraw(&ident).to_string();
    if !constants.is_empty() {
        name += &format!("<{}>", vec!["{}"; constants.len()].join(", "));
    }

    let (parameters, arguments, bounds) = generics.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        impl #parameters ::merlin_actors::Signal for #ident #arguments #bounds {
            type Data = #payload;

            fn name() -> ::std::string::String {
                ::std::format!(#name #(, #constants)*)
            }
        }

        #[automatically_derived]
        impl #parameters ::core::marker::Copy for #ident #arguments #bounds {}

        #[automatically_derived]
        impl #parameters ::core::clone::Clone for #ident #arguments #bounds {
            fn clone(&self) -> Self {
                *self
            }
        }

        #[automatically_derived]
        impl #parameters ::core::fmt::Debug for #ident #arguments #bounds {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.write_str(&<Self as ::merlin_actors::Signal>::name())
            }
        }
    })
}
