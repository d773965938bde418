//! `Clone`, `Debug` and the like, for types whose authors have not provided them.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Data, DeriveInput, Fields, Ident, Path, Token};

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
    quote!(#[allow(unused_imports)] use __merlin::ByValue as _; #clone #debug #partial_eq)
}

impl Type<'_> {
    pub(super) fn lacks(&self, name: &str) -> bool {
        !self.provided.iter().any(|provided| provided == name)
    }

    /// A generic type has the trait if its fields do, and any other type always has it.
    fn std_header(&self, name: TokenStream) -> TokenStream {
        let types = self.boundable_fields().map(|field| &field.syntax.ty);
        // Without the binder, a bound that names no type parameter would have to hold.
        let bounds = types.map(|ty| quote!(for<'__any> #ty: #name));
        let bounds: Vec<_> = bounds.filter(|_| self.is_generic()).collect();
        self.header(name, &bounds)
    }

    /// A use of a bound field: `plain` in a generic type, where the bounds allow it, and otherwise
    /// a call of `method` on merlin-core's wrapper, which works for every mapped type.
    fn using(&self, field: &Field, plain: TokenStream, method: TokenStream) -> TokenStream {
        let (binding, encode) = (&field.binding, field.mapper("encode"));
        if self.is_generic() { plain } else { quote!(__merlin::Field(#binding, #encode).#method) }
    }
}

fn clone(parsed: &Type) -> TokenStream {
    let name = quote!(::core::clone::Clone);
    let copy = |field: &Field| {
        let binding = &field.binding;
        let clone = field.mapper("clone_mapped");
        if parsed.is_generic() { quote!(#name::clone(#binding)) } else { quote!(#clone(#binding)) }
    };
    let header = parsed.std_header(name.clone());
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
        let fields = variant.fields.iter().map(|field| {
            let name = field.syntax.ident.iter().map(|ident| ident.unraw().to_string());
            let shown = parsed.using(field, field.binding.to_token_stream(), quote!(shown()));
            quote!(#(#name,)* &#shown)
        });
        quote!(#pattern => __out.#open(#name)#(.field(#fields))*.finish())
    });
    let header = parsed.std_header(quote!(::core::fmt::Debug));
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
        let right = variant.build(|field| other(field).into_token_stream());
        let comparisons = variant.fields.iter().map(|field| {
            let (this, other) = (&field.binding, other(field));
            parsed.using(
                field,
                quote!(::core::cmp::PartialEq::eq(#this, #other)),
                quote!(equals(#other)),
            )
        });
        quote!((#left, #right) => true #(&& #comparisons)*)
    });
    let unlike = (parsed.variants.len() > 1).then(|| quote!(_ => false));
    let header = parsed.std_header(quote!(::core::cmp::PartialEq));
    quote! {
        #header {
            #[inline]
            fn eq(&self, __other: &Self) -> ::core::primitive::bool {
                match (self, __other) { #(#arms,)* #unlike }
            }
        }
    }
}
