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
use crate::options::{Case, Code, Errors, Mapper, description, optional, text};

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
}

#[derive(Default, FromMeta)]
pub(super) struct FieldOptions {
    #[darling(default, with = text)]
    pub rename: Option<LitStr>,
    #[darling(default, with = text)]
    pub unit: Option<LitStr>,
    #[darling(default)]
    pub with: Mapper,
    pub default: Option<Override<Code>>,
    pub range: Option<Code>,
}

#[derive(FromMeta)]
struct VariantOptions {
    #[darling(default, with = text)]
    rename: Option<LitStr>,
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
                syntax: &data.fields,
                fields: parsed.fields(&data.fields, parsed.options.rename_all, errors),
            }],
            Data::Union(_) => return None,
        };
        super::check::all(&parsed, errors).then_some(parsed)
    }

    fn variant(&self, syntax: &'a syn::Variant, errors: &mut Errors) -> Variant<'a> {
        let ident = &syntax.ident;
        let attribute = self.attribute(&syntax.attrs, errors);
        let options = attribute.and_then(|tokens| errors.options::<VariantOptions>(tokens));
        let rename = options.and_then(|options| options.rename);
        Variant {
            ident,
            path: quote!(Self::#ident),
            name: wire_name(ident, rename.as_ref(), self.options.rename_all, errors),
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
            let name = match &member {
                Member::Named(ident) if internal => format!("#{}", ident.unraw()),
                Member::Named(ident) => wire_name(ident, options.rename.as_ref(), case, errors),
                Member::Unnamed(_) => index.to_string(),
            };
            Field {
                syntax,
                member,
                binding: format_ident!("__{index}"),
                name,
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
                Some(quote_spanned!(text.span()=> __merlin::FromText::from_text(#text)))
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

fn wire_name(
    ident: &Ident,
    rename: Option<&LitStr>,
    case: Option<Case>,
    errors: &mut Errors,
) -> String {
    let Some(rename) = rename else {
        let name = ident.unraw().to_string();
        return case.map_or_else(|| name.clone(), |case| case.0(&name));
    };
    let name = rename.value();
    if name.is_empty() || name.starts_with('#') {
        errors.at(rename, "a name must not be empty or start with `#`");
    }
    name
}

fn mentions(tokens: TokenStream, name: &Ident) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => ident == *name || ident == "Self",
        TokenTree::Group(group) => mentions(group.stream(), name),
        _ => false,
    })
}
