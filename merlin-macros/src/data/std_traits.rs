//! `Clone`, `Debug` and the like, for types whose authors have not provided them.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Data, DeriveInput, Fields, Ident, Member, Path, Token};

use super::parse::{Field, Type, TypeOptions, Variant};
use crate::options::{Errors, is};

/// Every trait that some kind of type is given.
pub(super) const ALL: [&str; 9] =
    ["Clone", "Copy", "Debug", "Default", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd"];

/// The traits in the type's `derive` attributes.
pub(super) fn derived(input: &DeriveInput) -> Vec<Ident> {
    let attributes = input.attrs.iter().filter(|attribute| is(attribute, "derive"));
    let parser = Punctuated::<Path, Token![,]>::parse_terminated;
    let paths = attributes.filter_map(|attribute| attribute.parse_args_with(parser).ok()).flatten();
    paths.filter_map(|path| Some(path.segments.last()?.ident.clone())).collect()
}

pub(super) fn provided(input: &DeriveInput, options: &TypeOptions) -> Vec<Ident> {
    let skipped = options.skip_derive.iter().flat_map(|paths| paths.iter());
    derived(input).into_iter().chain(skipped.filter_map(Path::get_ident).cloned()).collect()
}

/// A plain enum serves as a mode and as the key of a map, so it gets the compiler's full set.
pub(super) fn for_plain_enum(input: &DeriveInput, options: TokenStream) -> Option<TokenStream> {
    let Data::Enum(data) = &input.data else { return None };
    // The derive reads the options again and reports their errors.
    let provided = provided(input, &Errors::default().titled(options).1);
    let wanted =
        ALL.iter().filter(|&&name| name != "Default" && !provided.iter().any(|p| p == name));
    let wanted = wanted.map(|name| Ident::new(name, Span::call_site()));
    let plain = data.variants.iter().all(|variant| variant.fields.is_empty());
    plain.then(|| quote!(#[derive(#(::core::prelude::v1::#wanted),*)]))
}

pub(super) fn expand(parsed: &Type) -> TokenStream {
    let clone = parsed.lacks("Clone").then(|| clone(parsed));
    let debug = parsed.lacks("Debug").then(|| debug(parsed));
    let partial_eq = parsed.lacks("PartialEq").then(|| partial_eq(parsed));
    quote!(#clone #debug #partial_eq)
}

impl Type<'_> {
    pub(super) fn lacks(&self, name: &str) -> bool {
        !self.provided.iter().any(|provided| provided == name)
    }

    /// Implements the trait only if every field has it. Without the binder, a bound that names no
    /// type parameter would be an error where it does not hold.
    fn where_fields_allow(&self, name: TokenStream) -> TokenStream {
        let types = self.boundable_fields().map(|field| &field.syntax.ty);
        let bounds: Vec<_> = types.map(|ty| quote!(for<'__any> #ty: #name)).collect();
        self.header(name, &bounds)
    }
}

fn clone(parsed: &Type) -> TokenStream {
    let name = quote!(::core::clone::Clone);
    let copy = |field: &Field| {
        let binding = &field.binding;
        let clone = field.mapper("clone_mapped");
        if parsed.is_generic() { quote!(#name::clone(#binding)) } else { quote!(#clone(#binding)) }
    };
    let header = if parsed.is_generic() {
        parsed.where_fields_allow(name.clone())
    } else {
        parsed.header(name.clone(), &[])
    };
    let patterns = parsed.variants.iter().map(Variant::pattern);
    let copies = parsed.variants.iter().map(|variant| variant.build(copy));
    quote! {
        #header {
            #[inline]
            fn clone(&self) -> Self {
                match self { #(#patterns => #copies,)* }
            }
        }
    }
}

fn debug(parsed: &Type) -> TokenStream {
    let arms = parsed.variants.iter().map(|variant| {
        let (pattern, name) = (variant.pattern(), variant.ident.unraw().to_string());
        let open = match variant.syntax {
            Fields::Unnamed(_) => quote!(debug_tuple),
            Fields::Named(_) | Fields::Unit => quote!(debug_struct),
        };
        let fields = variant.fields.iter().map(|Field { member, binding, .. }| match member {
            Member::Named(ident) => {
                let name = ident.unraw().to_string();
                quote!(#name, #binding)
            }
            Member::Unnamed(_) => quote!(#binding),
        });
        quote!(#pattern => __out.#open(#name)#(.field(#fields))*.finish())
    });
    let header = parsed.where_fields_allow(quote!(::core::fmt::Debug));
    quote! {
        #header {
            #[inline]
            fn fmt(&self, __out: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                match self { #(#arms,)* }
            }
        }
    }
}

fn partial_eq(parsed: &Type) -> TokenStream {
    let other = |field: &Field| format_ident!("{}_other", field.binding);
    let arms = parsed.variants.iter().map(|variant| {
        let left = variant.pattern();
        let right = variant.build(|field| quote::ToTokens::into_token_stream(other(field)));
        let bindings = variant.fields.iter().map(|field| &field.binding);
        let others = variant.fields.iter().map(other);
        quote!((#left, #right) => true #(&& ::core::cmp::PartialEq::eq(#bindings, #others))*)
    });
    let unlike = (parsed.variants.len() > 1).then(|| quote!(_ => false));
    let header = parsed.where_fields_allow(quote!(::core::cmp::PartialEq));
    quote! {
        #header {
            #[inline]
            fn eq(&self, __other: &Self) -> ::core::primitive::bool {
                match (self, __other) { #(#arms,)* #unlike }
            }
        }
    }
}
