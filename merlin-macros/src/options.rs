//! Reading the options of attributes, and gathering errors.

use std::fmt::Display;

use darling::FromMeta;
use darling::ast::{MetaNameValueInvalidExpr, NestedMeta};
use heck::{ToKebabCase, ToLowerCamelCase, ToPascalCase, ToShoutySnakeCase, ToSnakeCase};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, ExprLit, Lit, LitStr, Meta, Path, Token};

/// Every mistake found in one item.
#[derive(Default)]
pub(crate) struct Errors(TokenStream);

impl Errors {
    /// Underlines `tokens`.
    pub(crate) fn at(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.0.extend(syn::Error::new_spanned(tokens, message).into_compile_error());
    }

    pub(crate) fn check<T>(&mut self, result: darling::Result<T>) -> Option<T> {
        result.map_err(|error| self.0.extend(error.write_errors())).ok()
    }

    /// Parses options that may start with a string, as in `("Name", subsystem = "power")`.
    pub(crate) fn titled<T: FromMeta + Default>(
        &mut self,
        tokens: TokenStream,
    ) -> (Option<LitStr>, T) {
        let items = NestedMeta::parse_meta_list(tokens).map_err(Into::into);
        let items = self.check(items).unwrap_or_default();
        let (title, rest) = match items.as_slice() {
            [NestedMeta::Lit(Lit::Str(title)), rest @ ..] => (Some(title.clone()), rest),
            all => (None, all),
        };
        if let Some(title) = title.as_ref().filter(|title| title.value().trim().is_empty()) {
            self.at(title, "this text must not be empty");
        }
        (title, self.check(T::from_list(rest)).unwrap_or_default())
    }

    /// The one attribute called `name`, if there is any.
    pub(crate) fn only<'a>(&mut self, all: &'a [Attribute], name: &str) -> Option<&'a Attribute> {
        let mut named = all.iter().filter(|attribute| is(attribute, name));
        let first = named.next();
        for extra in named {
            self.at(extra, format!("give `#[{name}]` once, with its options separated by commas"));
        }
        first
    }

    /// What stands between an attribute's parentheses.
    pub(crate) fn arguments(&mut self, attribute: &Attribute) -> TokenStream {
        match &attribute.meta {
            Meta::Path(_) => TokenStream::new(),
            Meta::List(list) => list.tokens.clone(),
            Meta::NameValue(pair) => {
                let name = pair.path.to_token_stream();
                self.at(pair, format!("options go in parentheses: `#[{name}(..)]`"));
                TokenStream::new()
            }
        }
    }

    /// Parses options that have no leading string.
    pub(crate) fn options<T: FromMeta>(&mut self, tokens: TokenStream) -> Option<T> {
        let items = self.check(NestedMeta::parse_meta_list(tokens).map_err(Into::into))?;
        if let Some(NestedMeta::Lit(bare)) = items.iter().find(|i| matches!(i, NestedMeta::Lit(_)))
        {
            self.at(bare, "say which option this is, in the form `option = value`");
            return None;
        }
        self.check(T::from_list(&items))
    }
}

impl ToTokens for Errors {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.0.to_tokens(tokens);
    }
}

/// Whether the attribute's path ends in `name`.
pub(crate) fn is(attribute: &Attribute, name: &str) -> bool {
    attribute.path().segments.last().is_some_and(|segment| segment.ident == name)
}

/// The item untouched, with an error at the attribute.
pub(crate) fn misplaced(help: &str, item: TokenStream) -> TokenStream {
    let error = syn::Error::new(Span::call_site(), help).into_compile_error();
    quote!(#error #item)
}

/// An `Option` in generated code.
pub(crate) fn optional(value: Option<impl ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}

/// The doc comment as plain text: lines are joined, and paragraphs kept.
pub(crate) fn description(attributes: &[Attribute]) -> Option<String> {
    let comments = attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => String::from_expr(&pair.value).ok(),
        _ => None,
    });
    let text = comments.collect::<Vec<_>>().join("\n");
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    let paragraphs = lines.split(|line| line.is_empty()).filter(|lines| !lines.is_empty());
    let text = paragraphs.map(|lines| lines.join(" ")).collect::<Vec<_>>().join("\n\n");
    (!text.is_empty()).then_some(text)
}

/// An expression as written. Darling's own `Expr` would parse a string's contents as code.
pub(crate) struct Code(pub(crate) Expr);

impl Code {
    pub(crate) fn is_string(&self) -> bool {
        let mut code = &self.0;
        while let Expr::Group(group) = code {
            code = &group.expr;
        }
        matches!(code, Expr::Lit(ExprLit { lit: Lit::Str(_), .. }))
    }
}

impl FromMeta for Code {
    fn from_meta(item: &Meta) -> darling::Result<Self> {
        match item {
            Meta::NameValue(pair) => Ok(Self(pair.value.clone())),
            _ => {
                let name = item.path().to_token_stream();
                Err(darling::Error::custom(format!("write `{name} = ..`")).with_span(item))
            }
        }
    }
}

impl ToTokens for Code {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.0.to_tokens(tokens);
    }
}

/// For `#[darling(with)]`: a string, with an error that says so.
pub(crate) fn text(item: &Meta) -> darling::Result<Option<LitStr>> {
    LitStr::from_meta(item).map(Some).map_err(|_| {
        let name = item.path().to_token_stream();
        darling::Error::custom(format!("write this in quotes: `{name} = \"..\"`")).with_span(item)
    })
}

/// A type, if given. Darling's `Option` would not pass on an invalid expression.
#[derive(Default)]
pub(crate) struct TypePath(pub(crate) Option<Path>);

impl FromMeta for TypePath {
    fn from_expr(expr: &Expr) -> darling::Result<Self> {
        Path::from_expr(expr).map(Some).map(Self)
    }

    /// `Vec<Address>` is no expression, but it is what people write.
    fn from_invalid_expr(option: &MetaNameValueInvalidExpr) -> darling::Result<Self> {
        Ok(Self(Some(syn::parse2(option.value.clone())?)))
    }
}

/// The value of `earlier_names`.
#[derive(Default)]
pub(crate) struct Names(pub(crate) Vec<LitStr>);

impl FromMeta for Names {
    fn from_meta(item: &Meta) -> darling::Result<Self> {
        let parser = Punctuated::<LitStr, Token![,]>::parse_terminated;
        let names = item.require_list().and_then(|list| list.parse_args_with(parser));
        names.map(|names| Self(names.into_iter().collect())).map_err(|_| {
            let help = "list them in quotes: `earlier_names(\"Old\", \"Older\")`";
            darling::Error::custom(help).with_span(item)
        })
    }
}

type Rename = fn(&str) -> String;

/// The value of `rename_all`.
#[derive(Clone, Copy)]
pub(crate) struct Case(pub(crate) Rename);

const CASES: [(&str, Rename); 7] = [
    ("camelCase", str::to_lower_camel_case),
    ("PascalCase", str::to_pascal_case),
    ("snake_case", str::to_snake_case),
    ("SCREAMING_SNAKE_CASE", str::to_shouty_snake_case),
    ("kebab-case", str::to_kebab_case),
    ("lowercase", str::to_lowercase),
    ("UPPERCASE", str::to_uppercase),
];

impl FromMeta for Case {
    fn from_string(typed: &str) -> darling::Result<Self> {
        let found = CASES.iter().find(|(name, _)| *name == typed);
        found.map(|&(_, rename)| Self(rename)).ok_or_else(|| {
            let names = CASES.map(|(name, _)| format!("{name:?}")).join(", ");
            darling::Error::custom(format!("write one of {names}"))
        })
    }
}
