//! A mapped type, parsed and checked.

use darling::FromMeta;
use darling::util::{Flag, Override, PathList};
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::{Attribute, Data, DeriveInput, Fields, Ident, LitInt, LitStr, Member, Token};

use super::{Kind, std_traits};
use crate::options::{Case, Code, Errors, Names, TypePath, description, optional, text};

/// The field that names the variant of an enum with data.
pub(super) const TAG: &str = "kind";

pub(super) struct Type<'a> {
    pub input: &'a DeriveInput,
    pub kind: Kind,
    pub title: Option<LitStr>,
    pub options: TypeOptions,
    /// A struct has one.
    pub variants: Vec<Variant<'a>>,
    /// The standard traits that the user provides.
    pub provided: Vec<Ident>,
}

pub(super) struct Variant<'a> {
    pub ident: &'a Ident,
    /// `Self` or `Self::Name`.
    pub path: TokenStream,
    pub name: String,
    pub earlier: Vec<String>,
    pub syntax: &'a Fields,
    pub fields: Vec<Field<'a>>,
}

pub(super) struct Field<'a> {
    pub syntax: &'a syn::Field,
    pub member: Member,
    /// The variable to which [`Variant::pattern`] binds it.
    pub binding: Ident,
    /// The name in plans and results.
    pub name: String,
    /// The other names under which it is read.
    pub earlier: Vec<String>,
    /// Whether it is a field of an activity or configuration that is not a parameter.
    pub internal: bool,
    /// Whether its options could not be read. They may have held a default that other code needs.
    pub faulty: bool,
    pub options: FieldOptions,
}

#[derive(Default, FromMeta)]
pub(super) struct TypeOptions {
    pub rename_all: Option<Case>,
    pub skip_derive: Option<PathList>,
    pub default: Flag,
    #[darling(default, with = text)]
    pub subsystem: Option<LitStr>,
    pub duration: Option<Code>,
    pub max_duration: Option<Code>,
    #[darling(default)]
    pub no_effects_on: TypePath,
    #[darling(default)]
    pub earlier_names: Names,
}

#[derive(Default, FromMeta)]
pub(super) struct FieldOptions {
    #[darling(default, with = text)]
    pub rename: Option<LitStr>,
    #[darling(default, with = text)]
    pub unit: Option<LitStr>,
    #[darling(default)]
    pub with: TypePath,
    pub default: Option<Override<Code>>,
    pub range: Option<Code>,
    #[darling(default)]
    pub earlier_names: Names,
}

#[derive(Default, FromMeta)]
struct VariantOptions {
    #[darling(default, with = text)]
    rename: Option<LitStr>,
    #[darling(default)]
    earlier_names: Names,
}

impl<'a> Type<'a> {
    pub(super) fn parse(input: &'a DeriveInput, errors: &mut Errors) -> Option<Self> {
        let (kind, options) =
            errors.only(&input.attrs, "merlin")?.parse_args_with(handed_over).ok()?;
        let (title, options) = errors.titled::<TypeOptions>(options);
        let provided = std_traits::provided(input, &options);
        let mut parsed = Self { input, kind, title, options, variants: Vec::new(), provided };
        parsed.variants = match &input.data {
            Data::Enum(data) => data.variants.iter().map(|v| parsed.variant(v, errors)).collect(),
            Data::Struct(data) => vec![Variant {
                ident: &input.ident,
                path: quote!(Self),
                name: String::new(),
                earlier: Vec::new(),
                syntax: &data.fields,
                fields: parsed.fields(&data.fields, parsed.options.rename_all, errors),
            }],
            Data::Union(_) => return None,
        };
        for variant in &mut parsed.variants {
            let fields = variant.fields.iter_mut();
            let named = fields
                .filter_map(|it| Some((it.syntax.ident.as_ref()?, &it.name, &mut it.earlier)));
            yield_implied_names(named.collect());
        }
        yield_implied_names(
            parsed.variants.iter_mut().map(|it| (it.ident, &it.name, &mut it.earlier)).collect(),
        );
        super::check::all(&parsed, errors).then_some(parsed)
    }

    fn variant(&self, syntax: &'a syn::Variant, errors: &mut Errors) -> Variant<'a> {
        let ident = &syntax.ident;
        let attribute = self.attribute(&syntax.attrs, errors);
        let options = attribute.and_then(|tokens| errors.options::<VariantOptions>(tokens));
        let VariantOptions { rename, earlier_names } = options.unwrap_or_default();
        let (name, earlier) =
            wire_names(ident, rename.as_ref(), &earlier_names, self.options.rename_all, errors);
        Variant {
            ident,
            path: quote!(Self::#ident),
            name,
            earlier,
            syntax: &syntax.fields,
            fields: self.fields(&syntax.fields, None, errors),
        }
    }

    fn fields(&self, all: &'a Fields, case: Option<Case>, errors: &mut Errors) -> Vec<Field<'a>> {
        let parse = |(index, (syntax, member)): (usize, (&'a syn::Field, Member))| {
            let attribute = self.attribute(&syntax.attrs, errors);
            let internal = self.kind != Kind::Value && attribute.is_none();
            let options = errors.options::<FieldOptions>(attribute.unwrap_or_default());
            let (faulty, options) = (options.is_none(), options.unwrap_or_default());
            let (name, earlier) = match &member {
                Member::Named(ident) if internal => (format!("#{}", ident.unraw()), Vec::new()),
                Member::Named(ident) => {
                    wire_names(ident, options.rename.as_ref(), &options.earlier_names, case, errors)
                }
                Member::Unnamed(_) => (index.to_string(), Vec::new()),
            };
            Field {
                syntax,
                member,
                binding: format_ident!("__{index}"),
                name,
                earlier,
                internal,
                faulty,
                options,
            }
        };
        all.iter().zip(all.members()).enumerate().map(parse).collect()
    }

    /// The options of a field's or variant's attribute, if it has one.
    fn attribute(&self, attributes: &[Attribute], errors: &mut Errors) -> Option<TokenStream> {
        let (own, other, help) = if self.kind == Kind::Value {
            let help = "`#[parameter]` is for fields of an `#[activity_type]` or `#[configuration]`; \
                        here every field is mapped, and its options go in `#[value(..)]`";
            ("value", "parameter", help)
        } else {
            ("parameter", "value", "write `#[parameter(..)]`, which takes the same options")
        };
        let stray = errors.only(attributes, other);
        if let Some(stray) = stray {
            errors.at(stray, help);
        }
        let own = errors.only(attributes, own).map(|own| errors.arguments(own));
        own.or(stray.map(|_| TokenStream::new()))
    }

    pub(super) fn activity_name(&self) -> String {
        self.title.as_ref().map_or_else(|| self.input.ident.unraw().to_string(), LitStr::value)
    }

    pub(super) fn is_enum(&self) -> bool {
        matches!(self.input.data, Data::Enum(_))
    }

    pub(super) fn is_generic(&self) -> bool {
        !self.input.generics.params.is_empty()
    }

    pub(super) fn all_fields(&self) -> impl Iterator<Item = &Field<'a>> {
        self.variants.iter().flat_map(|variant| &variant.fields)
    }

    /// The fields on which a bound can be put without making it depend on itself.
    pub(super) fn boundable_fields(&self) -> impl Iterator<Item = &Field<'a>> {
        self.all_fields()
            .filter(|field| !mentions(field.syntax.ty.to_token_stream(), &self.input.ident))
    }

    /// `impl<..> Trait for Type<..> where ..`, with these bounds added.
    pub(super) fn header(&self, name: TokenStream, bounds: &[TokenStream]) -> TokenStream {
        let ident = &self.input.ident;
        let (parameters, arguments, own) = self.input.generics.split_for_impl();
        let own = own.into_iter().flat_map(|clause| &clause.predicates);
        quote! {
            #[automatically_derived]
            impl #parameters #name for #ident #arguments where #(#own,)* #(#bounds,)*
        }
    }
}

impl Variant<'_> {
    /// Binds every field. It also serves to build the variant from those variables.
    pub(super) fn pattern(&self) -> TokenStream {
        self.build(|field| field.binding.to_token_stream())
    }

    pub(super) fn build(&self, value: impl Fn(&Field) -> TokenStream) -> TokenStream {
        let path = &self.path;
        let members = self.fields.iter().map(|field| &field.member);
        let values = self.fields.iter().map(value);
        quote!(#path { #(#members: #values),* })
    }

    /// The field of a newtype, which is written just as its content is.
    pub(super) fn content(&self) -> Option<&Field<'_>> {
        match (self.syntax, self.fields.as_slice()) {
            (Fields::Unnamed(_), [only]) => Some(only),
            _ => None,
        }
    }
}

impl Field<'_> {
    /// The path to an item of the field's mapper. Every use of the mapper goes through such a
    /// path, because the compiler then finds the same error in each and reports it once.
    pub(super) fn mapper(&self, item: &str) -> TokenStream {
        let ty = &self.syntax.ty;
        let item = Ident::new(item, proc_macro2::Span::call_site());
        match &self.options.with.0 {
            Some(with) => quote!(<#with as __merlin::Maps<#ty>>::#item),
            None => quote!(<#ty as __merlin::ValueMapper>::#item),
        }
    }

    pub(super) fn schema(&self) -> TokenStream {
        let schema = self.mapper("schema");
        let unit = optional(self.options.unit.as_ref());
        let description = optional(description(&self.syntax.attrs));
        quote!(__merlin::labelled(#schema(), #unit, #description))
    }

    /// The default that its own attribute gives, or that it has for not being a parameter.
    pub(super) fn default(&self) -> Option<TokenStream> {
        let ty = &self.syntax.ty;
        match &self.options.default {
            Some(Override::Explicit(text)) if text.is_string() => {
                Some(quote_spanned! {text.span()=>
                    const __DEFAULT: __merlin::Literal<#ty> = __merlin::literal(#text);
                    __DEFAULT.value()
                })
            }
            Some(Override::Explicit(code)) => Some(code.to_token_stream()),
            None if self.faulty => Some(quote!(::core::unreachable!())),
            None if !self.internal => None,
            None => Some(quote!(<#ty as __merlin::Internal>::initial())),
            Some(Override::Inherit) => Some(quote!(<#ty as ::core::default::Default>::default())),
        }
    }
}

/// What the attribute stage wrote for the derive: the kind, and the user's options.
fn handed_over(input: ParseStream) -> syn::Result<(Kind, TokenStream)> {
    let index: usize = input.parse::<LitInt>()?.base10_parse()?;
    input.parse::<Token![,]>()?;
    Ok((*Kind::ALL.get(index).ok_or_else(|| input.error("unknown kind"))?, input.parse()?))
}

/// The name in plans, and the earlier ones.
fn wire_names(
    ident: &Ident,
    rename: Option<&LitStr>,
    listed: &Names,
    case: Option<Case>,
    errors: &mut Errors,
) -> (String, Vec<String>) {
    for name in rename.into_iter().chain(&listed.0) {
        if name.value().is_empty() || name.value().starts_with('#') {
            errors.at(name, "a name must not be empty or start with `#`");
        }
    }
    let mut earlier: Vec<_> = listed.0.iter().map(LitStr::value).collect();
    let own = ident.unraw().to_string();
    let name = match (rename, case) {
        (Some(rename), _) => rename.value(),
        (None, None) => own,
        (None, Some(Case(convert))) => {
            let (underscores, words) = own.split_at(own.len() - own.trim_start_matches('_').len());
            let name = format!("{underscores}{}", convert(words));
            // The first release dropped the underscores, and its plans must still load.
            let bare = convert(&own);
            if bare != name && !bare.is_empty() && !earlier.contains(&bare) {
                earlier.push(bare);
            }
            name
        }
    };
    (name, earlier)
}

/// `_rate` and `rate` may stand side by side, and the plain name then means the plain one.
fn yield_implied_names(mut items: Vec<(&Ident, &String, &mut Vec<String>)>) {
    let present: Vec<_> = items.iter().map(|(_, name, _)| *name).collect();
    for (ident, name, earlier) in &mut items {
        if ident.unraw().to_string().starts_with('_') && name.starts_with('_') {
            earlier.retain(|it| it != name.trim_start_matches('_') || !present.contains(&it));
        }
    }
}

fn mentions(tokens: TokenStream, name: &Ident) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => ident == *name || ident == "Self",
        TokenTree::Group(group) => mentions(group.stream(), name),
        _ => false,
    })
}
