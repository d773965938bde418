//! `ValueMapper` for `#[auto_value_mapper]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Fields;

use super::parse::{Field, TAG, Type, Variant};

/// The bodies of the trait's items. They name their arguments `__out`, `__value` and `__notices`.
pub(super) struct Bodies {
    pub resembles_option: TokenStream,
    pub schema: TokenStream,
    pub encode: TokenStream,
    pub decode: TokenStream,
    pub notices: TokenStream,
    pub more_items: TokenStream,
}

pub(super) fn expand(parsed: &Type) -> TokenStream {
    let patterns = parsed.variants.iter().map(Variant::pattern);
    let notices = parsed.variants.iter().map(|variant| notices(parsed, variant));
    let notices = quote!(match self { #(#patterns => { #notices })* });
    let bodies = if parsed.is_enum() {
        let is_plain = parsed.all_fields().next().is_none();
        let (schema, encode, decode) =
            if is_plain { plain_enum(&parsed.variants) } else { tagged_enum(&parsed.variants) };
        let is_same = is_plain.then(|| {
            quote! {
                #[inline]
                fn is_same(&self, __other: &Self) -> ::core::primitive::bool {
                    ::core::mem::discriminant(self) == ::core::mem::discriminant(__other)
                }
            }
        });
        let more_items = quote!(#is_same);
        Bodies { resembles_option: quote!(false), schema, encode, decode, notices, more_items }
    } else {
        let only = &parsed.variants[0];
        let (pattern, encode) = (only.pattern(), encode(only));
        Bodies {
            resembles_option: resembles_option(only),
            schema: schema(only),
            encode: quote!(let #pattern = self; #encode),
            decode: decode(only),
            notices,
            more_items: quote!(),
        }
    };
    implement(parsed, bodies)
}

pub(super) fn implement(parsed: &Type, bodies: Bodies) -> TokenStream {
    let Bodies { resembles_option, schema, encode, decode, notices, more_items } = bodies;
    let header = parsed.header(quote!(__merlin::ValueMapper), &bounds(parsed));
    quote! {
        #header {
            const RESEMBLES_OPTION: ::core::primitive::bool = #resembles_option;

            fn schema() -> __merlin::Schema {
                __merlin::unless_recursive(::core::any::TypeId::of::<Self>(), || { #schema })
            }

            fn encode(&self, __out: &mut dyn __merlin::Encoder) { #encode }

            fn decode(__value: &__merlin::Value) -> __merlin::Decoded<Self> { #decode }

            fn collect_notices(&self, __notices: &mut __merlin::Notices) { #notices }

            #more_items
        }
    }
}

/// An expression for the name to write. Only what has been renamed needs more than a literal.
fn written(name: &str, earlier: &[String]) -> TokenStream {
    if earlier.is_empty() {
        quote!(#name)
    } else {
        quote!(__merlin::written_name(&[#name, #(#earlier),*]))
    }
}

/// Binds `__name` to the name under which a renamed field is given, for `read` to use.
pub(super) fn read_named(
    name: &str,
    earlier: &[String],
    read: impl Fn(TokenStream) -> TokenStream,
) -> TokenStream {
    if earlier.is_empty() {
        return read(quote!(#name));
    }
    let read = read(quote!(__name));
    quote!({ let __name = __fields.given_as(&[#name, #(#earlier),*]); #read })
}

/// The names of each variant that has been renamed.
fn renamed(variants: &[Variant]) -> TokenStream {
    let renamed = variants.iter().filter(|variant| !variant.earlier.is_empty());
    let lists = renamed.map(|Variant { name, earlier, .. }| quote!(&[#name, #(#earlier),*]));
    quote!(&[#(#lists),*])
}

/// A generic type is mapped whenever its fields are.
fn bounds(parsed: &Type) -> Vec<TokenStream> {
    if !parsed.is_generic() {
        return Vec::new();
    }
    let fields = parsed.boundable_fields().map(|field| {
        let ty = &field.syntax.ty;
        match &field.options.with.0 {
            Some(with) => quote!(#with: __merlin::Maps<#ty>),
            None => quote!(#ty: __merlin::ValueMapper),
        }
    });
    fields.chain([quote!(Self: ::core::clone::Clone + ::core::marker::Send + 'static)]).collect()
}

pub(super) fn resembles_option(variant: &Variant) -> TokenStream {
    if let Some(content) = variant.content() {
        return content.mapper("RESEMBLES_OPTION");
    }
    let has = |name| variant.fields.iter().any(|field| field.name == name);
    let resembles = has("present") && has("value");
    quote!(#resembles)
}

fn schema(variant: &Variant) -> TokenStream {
    if let Some(content) = variant.content() {
        return content.schema();
    }
    let names = variant.fields.iter().map(|field| &field.name);
    let schemas = variant.fields.iter().map(Field::schema);
    quote!(__merlin::Schema::of_fields([#((#names, #schemas)),*]))
}

/// Writes the fields that [`Variant::pattern`] has bound.
pub(super) fn encode(variant: &Variant) -> TokenStream {
    let write = |field: &Field| {
        let (encode, binding) = (field.mapper("encode"), &field.binding);
        quote!(#encode(#binding, __out);)
    };
    if let Some(content) = variant.content() {
        return write(content);
    }
    let fields = variant.fields.iter().map(|field| {
        let (name, write) = (written(&field.name, &field.earlier), write(field));
        let named = quote!(__out.field(#name); #write);
        if field.internal { quote!(if __out.is_snapshot() { #named }) } else { named }
    });
    quote!(__out.begin_struct(); #(#fields)* __out.end_struct();)
}

fn decode(variant: &Variant) -> TokenStream {
    if let Some(content) = variant.content() {
        let decode = content.mapper("decode");
        let built = variant.build(|_| quote!(#decode(__value)?));
        return quote!(::core::result::Result::Ok(#built));
    }
    decode_fields(variant, |field| {
        let decode = field.mapper("decode");
        read_named(&field.name, &field.earlier, |name| quote!(__fields.required(#name, #decode)))
    })
}

pub(super) fn decode_fields(
    variant: &Variant,
    read: impl Fn(&Field) -> TokenStream,
) -> TokenStream {
    let length = variant.fields.len();
    let open = match variant.syntax {
        Fields::Unnamed(_) => quote!(of_tuple(__value, #length)),
        Fields::Named(_) | Fields::Unit => quote!(of(__value)),
    };
    let names = variant.fields.iter().map(|field| &field.name);
    let bindings = variant.fields.iter().map(|field| &field.binding);
    let reads = variant.fields.iter().map(read);
    let built = variant.build(|Field { binding, .. }| quote!(__merlin::was_read(#binding)));
    quote! {
        let mut __fields = __merlin::Fields::#open?;
        #(let #bindings = #reads;)*
        __fields.finish(&[#(#names),*])?;
        ::core::result::Result::Ok(#built)
    }
}

fn notices(parsed: &Type, variant: &Variant) -> TokenStream {
    let nested = variant.fields.iter().map(|field| {
        let steps = [
            parsed.is_enum().then_some(variant.name.as_str()),
            variant.content().is_none().then_some(field.name.as_str()),
        ];
        notices_within(field, &steps.into_iter().flatten().collect::<Vec<_>>().join("."))
    });
    nested.collect()
}

/// Collects from a bound field, whose place is `path`.
pub(super) fn notices_within(field: &Field, path: &str) -> TokenStream {
    let (collect, binding) = (field.mapper("collect_notices"), &field.binding);
    if path.is_empty() {
        return quote!(#collect(#binding, __notices););
    }
    quote!(__merlin::collect_notices_in(&#path, #binding, #collect, __notices);)
}

fn plain_enum(variants: &[Variant]) -> (TokenStream, TokenStream, TokenStream) {
    let names: Vec<_> = variants.iter().map(|variant| &variant.name).collect();
    let patterns: Vec<_> = variants.iter().map(Variant::pattern).collect();
    let written_names = variants.iter().map(|it| written(&it.name, &it.earlier));
    let (indices, renamed) = (0..variants.len(), renamed(variants));
    (
        quote!(__merlin::variant_schema(&[#(#names),*])),
        quote!(__out.string(match self { #(#patterns => #written_names,)* });),
        quote! {
            ::core::result::Result::Ok(match __merlin::variant(__value, &[#(#names),*], #renamed)? {
                #(#indices => #patterns,)*
                _ => ::core::unreachable!(),
            })
        },
    )
}

/// Aerie has no unions, so this is a struct: the tag, and a field for each variant with data.
fn tagged_enum(variants: &[Variant]) -> (TokenStream, TokenStream, TokenStream) {
    let names: Vec<_> = variants.iter().map(|variant| &variant.name).collect();
    let patterns = variants.iter().map(|Variant { path, .. }| quote!(#path { .. }));
    let with_data: Vec<_> = variants.iter().filter(|variant| !variant.fields.is_empty()).collect();
    let data_names: Vec<_> = with_data.iter().map(|variant| &variant.name).collect();
    let written_data_names = with_data.iter().map(|it| written(&it.name, &it.earlier));
    // The data of the other variants is ignored, under an earlier name too.
    let other_data = variants.iter().enumerate().filter_map(|(index, variant)| {
        let Variant { name, earlier, fields, .. } = variant;
        (!earlier.is_empty() && !fields.is_empty())
            .then(|| quote!(if __index != #index { __fields.given_as(&[#name, #(#earlier),*]); }))
    });
    let data_patterns = with_data.iter().map(|variant| variant.pattern());
    let schemas = with_data.iter().map(|variant| schema(variant));
    let encodes = with_data.iter().map(|variant| encode(variant));
    let written_names = variants.iter().map(|it| written(&it.name, &it.earlier));
    let (indices, renamed) = (0..variants.len(), renamed(variants));
    let reads = variants.iter().map(|variant| {
        let (name, pattern, decode) = (&variant.name, variant.pattern(), decode(variant));
        if variant.fields.is_empty() {
            quote!(::core::option::Option::Some(#pattern))
        } else {
            read_named(
                name,
                &variant.earlier,
                |name| quote!(__fields.required(#name, |__value| { #decode })),
            )
        }
    });
    (
        quote! {
            let __tag = (#TAG, __merlin::variant_schema(&[#(#names),*]));
            __merlin::Schema::of_fields([__tag, #((#data_names, #schemas)),*])
        },
        quote! {
            __out.begin_struct();
            __out.field(#TAG);
            __out.string(match self { #(#patterns => #written_names,)* });
            #(
                __out.field(#written_data_names);
                #[allow(irrefutable_let_patterns)]
                if let #data_patterns = self { #encodes } else { __out.null(); }
            )*
            __out.end_struct();
        },
        quote! {
            let (__index, mut __fields) = __merlin::tagged(__value, #TAG, &[#(#names),*], #renamed)?;
            #(#other_data)*
            let __read = match __index { #(#indices => #reads,)* _ => ::core::unreachable!() };
            __fields.finish(&[#TAG, #(#data_names),*])?;
            ::core::result::Result::Ok(__merlin::was_read(__read))
        },
    )
}
