//! The impls for `#[activity_type]` and `#[configuration]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Fields, Ident};

use super::Kind;
use super::mapper::{self, Bodies};
use super::parse::{Field, Type, Variant};
use crate::options::{description, optional};

pub(super) fn expand(parsed: &Type) -> TokenStream {
    let this = &parsed.variants[0];
    if parsed.is_enum() || parsed.is_generic() || matches!(this.syntax, Fields::Unnamed(_)) {
        return stand_ins(parsed);
    }
    let mapper = value_mapper(parsed, this);
    let header = parsed.header(quote!(__merlin::Parameters), &[]);
    let parameters = parameters(this).map(|field| describe(parsed, field));
    let (defaults, constructor) = (defaults(parsed, this), constructor(parsed, this));
    let subjects = subjects(parsed, this);
    let activity = (parsed.kind == Kind::Activity).then(|| activity_type(parsed));
    quote! {
        #mapper
        #header {
            fn parameters() -> ::std::vec::Vec<__merlin::Parameter> {
                let mut __all = ::std::vec::Vec::new();
                #(#parameters)*
                __all
            }
        }
        #defaults
        #constructor
        #subjects
        #activity
    }
}

fn parameters<'a>(this: &'a Variant) -> impl Iterator<Item = &'a Field<'a>> {
    this.fields.iter().filter(|field| !field.internal)
}

fn default_fn(field: &Field) -> Ident {
    format_ident!("__default{}", field.binding)
}

/// An expression for the field's default, if it has one.
fn default(parsed: &Type, field: &Field) -> Option<TokenStream> {
    let function = default_fn(field);
    let has_default = parsed.options.default.is_present() || field.default().is_some();
    has_default.then(|| quote!(Self::#function()))
}

/// Each default and range is compiled once, so that a mistake in it is reported once.
fn defaults(parsed: &Type, this: &Variant) -> TokenStream {
    let ident = &parsed.input.ident;
    let functions = this.fields.iter().filter_map(|field| {
        let (function, ty, member) = (default_fn(field), &field.syntax.ty, &field.member);
        let body = if parsed.options.default.is_present() {
            quote!(<#ident as ::core::default::Default>::default().#member)
        } else {
            field.default()?
        };
        Some(quote!(#[inline] fn #function() -> #ty { #body }))
    });
    let ranges = this.fields.iter().filter_map(|field| {
        let (function, ty, range) = (range_fn(field)?, &field.syntax.ty, &field.options.range);
        Some(quote! {
            fn #function() -> __merlin::AnyRange<#ty> { <#ty as __merlin::Ranged<_>>::range(#range) }
        })
    });
    quote! {
        #[allow(clippy::default_trait_access, clippy::unnecessary_wraps)]
        impl #ident { #(#functions)* #(#ranges)* }
    }
}

/// `Default` if nothing is required; otherwise `with_defaults`, which takes what is.
fn constructor(parsed: &Type, this: &Variant) -> Option<TokenStream> {
    let required: Vec<_> = this.fields.iter().filter(|f| default(parsed, f).is_none()).collect();
    let built = this.build(|field| {
        let binding = &field.syntax.ident;
        default(parsed, field).unwrap_or_else(|| quote!(#binding))
    });
    if required.is_empty() {
        let header = parsed.header(quote!(::core::default::Default), &[]);
        let wanted = parsed.lacks("Default") && !parsed.options.default.is_present();
        return wanted.then(|| quote!(#header { fn default() -> Self { #built } }));
    }
    let (ident, visibility) = (&parsed.input.ident, &parsed.input.vis);
    let names = required.iter().map(|field| &field.syntax.ident);
    let types = required.iter().map(|field| &field.syntax.ty);
    (required.len() < this.fields.len()).then(|| {
        quote! {
            #[allow(dead_code, non_snake_case, private_interfaces, clippy::all, clippy::pedantic)]
            impl #ident {
                /// The required parameters as given, and defaults for the rest.
                #visibility fn with_defaults(#(#names: #types),*) -> Self { #built }
            }
        }
    })
}

fn describe(parsed: &Type, field: &Field) -> TokenStream {
    let (name, schema, encode) = (&field.name, field.mapper("schema"), field.mapper("encode"));
    let unit = optional(field.options.unit.as_ref());
    let description = optional(description(&field.syntax.attrs));
    let default =
        optional(default(parsed, field).map(|_| default_fn(field)).map(|f| quote!(Self::#f)));
    let range = optional(range_fn(field).map(|function| quote!(Self::#function)));
    let earlier = &field.earlier;
    let renamed =
        (!earlier.is_empty()).then(|| quote!(__merlin::renamed(&mut __all, &[#(#earlier),*]);));
    quote!(__merlin::Declared {
        name: #name,
        unit: #unit,
        description: #description,
        schema: #schema,
        encode: #encode,
        default: #default,
        range: #range,
    }.add_to(&mut __all); #renamed)
}

fn range_fn(field: &Field) -> Option<Ident> {
    field.options.range.as_ref().map(|_| format_ident!("__range{}", field.binding))
}

fn value_mapper(parsed: &Type, this: &Variant) -> TokenStream {
    let ident = &parsed.input.ident;
    let (pattern, encode) = (this.pattern(), mapper::encode(this));
    let decode = mapper::decode_fields(this, |field| {
        let Field { name, earlier, member, .. } = field;
        let (decode, clone) = (field.mapper("decode_over"), field.mapper("clone_mapped"));
        let own = optional(default(parsed, field));
        let read = if field.internal { quote!(internal) } else { quote!(parameter) };
        mapper::read_named(name, earlier, |name| {
            quote!(__fields.#read(#name, #decode, &|| match &__outer {
                ::core::option::Option::Some(__outer) => {
                    ::core::option::Option::Some(#clone(&__outer.#member))
                }
                ::core::option::Option::None => #own,
            }))
        })
    });
    let template = optional(
        parsed
            .options
            .default
            .is_present()
            .then(|| quote!(<#ident as ::core::default::Default>::default())),
    );
    let checks = parameters(this).map(|field| {
        let Field { name, binding, .. } = field;
        let range =
            range_fn(field).map(|range| quote!(Self::#range().check(#binding, #name, __notices);));
        let nested = mapper::notices_within(field, name);
        quote!(#range #nested)
    });
    let bodies = Bodies {
        resembles_option: mapper::resembles_option(this),
        schema: quote!(__merlin::parameters_schema(<Self as __merlin::Parameters>::parameters())),
        encode: quote!(let #pattern = self; #encode),
        decode: quote!(<Self as __merlin::ValueMapper>::decode_over(__value, &|| #template)),
        notices: quote! {
            // `#[validations]` gives the type an inherent function, which wins over the trait's.
            #[allow(unused_imports)]
            use __merlin::Fallbacks as _;
            let #pattern = self;
            #(#checks)*
            Self::__one_validations_block(self, __notices);
        },
        more_items: quote! {
            fn decode_over(
                __value: &__merlin::Value,
                __outer: &dyn ::core::ops::Fn() -> ::core::option::Option<Self>,
            ) -> __merlin::Decoded<Self> {
                let __outer = __outer();
                #decode
            }
        },
    };
    mapper::implement(parsed, bodies)
}

/// A struct with the name in plans of each parameter. `#[validation]` looks its subjects up in
/// it, so the compiler checks them and suggests corrections.
fn subjects(parsed: &Type, this: &Variant) -> TokenStream {
    let table = format_ident!("ParametersOf{}", parsed.input.ident.unraw());
    let members: Vec<_> = parameters(this).map(|field| &field.member).collect();
    let names = parameters(this).map(|field| &field.name);
    let header = parsed.header(quote!(__merlin::Subjects), &[]);
    quote! {
        #[allow(dead_code, non_snake_case, unreachable_pub, clippy::all, clippy::pedantic)]
        #[allow(missing_debug_implementations, missing_copy_implementations)]
        #[doc(hidden)]
        pub struct #table { #(pub #members: &'static ::core::primitive::str),* }

        #header {
            type Names = #table;
            const NAMES: #table = #table { #(#members: #names),* };
        }
    }
}

fn activity_type(parsed: &Type) -> TokenStream {
    let Type { input, options, .. } = parsed;
    let ident = &input.ident;
    let name = parsed.activity_name();
    let earlier = &options.earlier_names.0;
    let earlier = (!earlier.is_empty()).then(|| {
        quote!(const EARLIER_NAMES: &'static [&'static ::core::primitive::str] = &[#(#earlier),*];)
    });
    let description = optional(description(&input.attrs));
    let subsystem = optional(options.subsystem.as_ref());
    let claim = match (&options.duration, &options.max_duration) {
        (Some(exact), _) => Some((exact, quote!(Exactly))),
        (None, maximum) => maximum.as_ref().map(|maximum| (maximum, quote!(AtMost))),
    };
    let duration = claim.map_or(quote!(__merlin::DeclaredDuration::Unknown), |(code, claim)| {
        quote!(let __length: __merlin::Duration = #code; __merlin::DeclaredDuration::#claim(__length))
    });
    let header = parsed.header(quote!(__merlin::ActivityType), &[]);
    let has_effect_model = (!parsed.is_generic()).then(|| {
        if let Some(model) = &options.no_effects_on.0 {
            return no_effects(ident, model);
        }
        quote! {
            // Without one it would never be registered, and plans could not name it.
            const _: fn() = || {
                #[allow(unused_imports)]
                use __merlin::Fallbacks as _;
                <#ident>::__has_effect_model();
            };
        }
    });
    quote! {
        #header {
            const NAME: &'static ::core::primitive::str = #name;
            #earlier
            const DESCRIPTION: __merlin::Label = #description;
            const SUBSYSTEM: __merlin::Label = #subsystem;

            fn declared_duration(&self) -> __merlin::DeclaredDuration { #duration }
        }
        #has_effect_model
    }
}

/// What an `#[effect_model]` would give, if it only let the declared duration pass.
fn no_effects(activity: &Ident, model: &syn::Path) -> TokenStream {
    quote! {
        #[automatically_derived]
        impl __merlin::HasEffectModel for #activity {
            type Model = #model;
            type Returned = ();

            fn body<'a>(&'a self, _: &'a Self::Model) -> impl ::core::future::Future<Output = ()> {
                __merlin::idle(__merlin::ActivityType::declared_duration(self))
            }
        }

        __merlin::inventory::submit! { __merlin::ActivityEntry::of::<#activity>() }
    }
}

/// Impls for a type that has been refused, so that its uses draw no further errors.
fn stand_ins(parsed: &Type) -> TokenStream {
    let bounds = [quote!(Self: __merlin::ValueMapper)];
    let mapper = mapper::expand(parsed);
    let parameters = parsed.header(quote!(__merlin::Parameters), &bounds);
    let activity =
        (parsed.kind == Kind::Activity && !parsed.is_generic()).then(|| activity_type(parsed));
    quote! {
        #mapper
        #parameters {
            fn parameters() -> ::std::vec::Vec<__merlin::Parameter> { ::std::vec::Vec::new() }
        }
        #activity
    }
}
