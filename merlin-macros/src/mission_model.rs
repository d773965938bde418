//! `#[mission_model]`.

use darling::FromMeta;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Expr, Ident, ItemImpl, LitStr, Meta, Token, Type};

use crate::block;
use crate::options::Errors;

const SHAPE: &str = "`fn new(model: &mut Builder, config: &Config) -> Self`";

#[derive(Default, FromMeta)]
struct Options {
    #[darling(default)]
    subsystems: Subsystems,
    clock: Option<Expr>,
}

#[derive(Default)]
struct Subsystems(Punctuated<Subsystem, Token![,]>);

/// `field: Type`, or `field: Type as "Prefix"`.
struct Subsystem {
    field: Ident,
    ty: Type,
    prefix: Option<LitStr>,
}

impl Parse for Subsystem {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let field: Ident = input.parse()?;
        if input.parse::<Option<Token![:]>>()?.is_none() {
            return Err(syn::Error::new_spanned(
                field,
                "write `field: Type`, as in `power: Power`",
            ));
        }
        let ty = input.parse()?;
        let prefix = input.parse::<Option<Token![as]>>()?.map(|_| input.parse()).transpose()?;
        Ok(Self { field, ty, prefix })
    }
}

impl FromMeta for Subsystems {
    fn from_meta(item: &Meta) -> darling::Result<Self> {
        Ok(Self(item.require_list()?.parse_args_with(Punctuated::parse_terminated)?))
    }
}

pub(crate) fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let parsed = match block::parse("mission_model", "a mission or subsystem", &item) {
        Ok(parsed) => parsed,
        Err(refusal) => return refusal,
    };
    let mut errors = Errors::default();
    let (title, options) = errors.titled::<Options>(options);
    let subsystems: Vec<_> = options.subsystems.0.into_iter().collect();
    check_distinct(&subsystems, &mut errors);
    let subsystems = subsystems.iter().map(|Subsystem { field, ty, prefix }| {
        let name = field.unraw().to_string();
        let prefix = prefix.as_ref().map(LitStr::value).unwrap_or_default();
        let part = quote::quote_spanned!(field.span()=> &__whole.#field);
        let whole = Ident::new("__whole", field.span());
        quote!(::merlin_core::__private::Subsystem::new::<Self, #ty>(#name, #prefix, |#whole| #part))
    });
    let (configuration, build) =
        constructor(&parsed, &mut errors).unwrap_or((quote!(()), quote!(::core::unreachable!())));
    let clock = options.clock.map(|make| {
        quote! {
            fn clock(
                __configuration: &Self::Configuration,
            ) -> ::core::option::Option<::merlin_core::clock::MissionClock> {
                ::merlin_core::__private::clock(__configuration, #make)
            }
        }
    });
    let model = &parsed.self_ty;
    let name = title.map_or_else(|| type_name(model), |title| title.value());
    let (generics, _, bounds) = parsed.generics.split_for_impl();
    let allow = block::allow_dictated_signatures();
    quote! {
        #errors
        // Daemons are written here, and a future that is never awaited does nothing.
        #[deny(unused_must_use)]
        #allow
        #item

        #[automatically_derived]
        impl #generics ::merlin_core::model::MissionModel for #model #bounds {
            type Configuration = #configuration;
            const NAME: &'static ::core::primitive::str = #name;

            fn build(
                __model: &mut ::merlin_core::Builder,
                __configuration: &Self::Configuration,
            ) -> ::core::result::Result<Self, ::merlin_core::activity::Failure> {
                #build
            }

            #clock

            fn subsystems() -> ::std::vec::Vec<::merlin_core::__private::Subsystem> {
                ::std::vec![#(#subsystems),*]
            }
        }
    }
}

fn type_name(model: &Type) -> String {
    match model {
        Type::Group(group) => type_name(&group.elem),
        Type::Path(named) if let Some(last) = named.path.segments.last() => {
            last.ident.unraw().to_string()
        }
        _ => model.to_token_stream().to_string(),
    }
}

fn check_distinct(subsystems: &[Subsystem], errors: &mut Errors) {
    let identity = |Subsystem { ty, prefix, .. }: &Subsystem| quote!(#ty #prefix).to_string();
    for (index, this) in subsystems.iter().enumerate() {
        let earlier = &subsystems[..index];
        if earlier.iter().any(|other| other.field == this.field) {
            errors.at(&this.field, "this subsystem is already listed");
        } else if let Some(twin) = earlier.iter().find(|other| identity(other) == identity(this)) {
            let help = format!(
                "its activities would have the same names as those of `{}`; \
                 give each a prefix of its own, as in `left: Heater as \"Left\"`",
                twin.field
            );
            errors.at(&this.field, help);
        }
    }
}

/// The configuration's type and the call of `new`, if that is well formed.
fn constructor(parsed: &ItemImpl, errors: &mut Errors) -> Option<(TokenStream, TokenStream)> {
    let Some(signature) = block::function(parsed, "new") else {
        errors.at(&parsed.self_ty, format!("this model needs a function {SHAPE}"));
        return None;
    };
    if let Some(keyword) = signature.asyncness {
        errors
            .at(keyword, "remove `async`: building takes no time, and a daemon can do the waiting");
        return None;
    }
    let inputs: Vec<_> = signature.inputs.iter().collect();
    let (configuration, argument) = match inputs.as_slice() {
        [] => Err((signature.ident.to_token_stream(), "`new` takes the builder first")),
        [builder, ..] if block::referent(builder, true).is_none() => {
            Err((builder.to_token_stream(), "`new` takes the builder first"))
        }
        [_] => Ok((quote!(()), None)),
        [_, config] => block::referent(config, false)
            .map(|config| (quote!(#config), Some(quote!(__configuration))))
            .ok_or((config.to_token_stream(), "take the configuration by shared reference")),
        [_, _, extra, ..] => Err((extra.to_token_stream(), "move this into the configuration")),
    }
    .map_err(|(tokens, help)| errors.at(tokens, format!("{help}: {SHAPE}")))
    .ok()?;
    let output = block::output(signature);
    let call = quote! {
        <#output as ::merlin_core::__private::Built<Self>>::into_model(Self::new(__model, #argument))
    };
    block::is_concrete(signature, errors).then_some((configuration, call))
}
