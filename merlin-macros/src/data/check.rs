//! The rules that span more than one attribute.

use darling::util::Override;
use quote::ToTokens;
use syn::{Fields, Ident, LitStr};

use super::Kind;
use super::parse::{TAG, Type};
use super::std_traits;
use crate::options::Errors;

/// Reports each broken rule. Returns whether impls can still be generated.
pub(super) fn all(parsed: &Type, errors: &mut Errors) -> bool {
    options_suit_kind(parsed, errors);
    names_are_distinct(parsed, errors);
    skipped_traits_are_derived(parsed, errors);
    if parsed.kind == Kind::Value {
        fields_are_plain(parsed, errors);
    } else {
        one_duration(parsed, errors);
        one_source_of_defaults(parsed, errors);
    }
    shape(parsed, errors)
}

fn shape(parsed: &Type, errors: &mut Errors) -> bool {
    let Type { input, kind, .. } = parsed;
    let attribute = kind.name();
    if let Some(lifetime) = input.generics.lifetimes().next() {
        errors
            .at(lifetime, "a mapped type owns its data: use `String` or `Vec` for what it borrows");
        return false;
    }
    if parsed.variants.is_empty() {
        errors.at(&input.ident, "a mapped enum needs at least one variant");
        return false;
    }
    if *kind == Kind::Value {
        return true;
    }
    if parsed.is_enum() {
        let help = format!(
            "`#[{attribute}]` goes on a struct; give it this enum as a parameter, \
             marked `#[auto_value_mapper]`"
        );
        errors.at(&input.ident, help);
    } else if let fields @ Fields::Unnamed(_) = parsed.variants[0].syntax {
        errors.at(fields, "parameters need names: write `{ #[parameter] name: Type }`");
    } else if parsed.is_generic() {
        let help =
            format!("`#[{attribute}]` cannot be generic, since plans give no type arguments");
        errors.at(&input.generics, help);
    }
    true
}

fn options_suit_kind(parsed: &Type, errors: &mut Errors) {
    let options = &parsed.options;
    let for_activities = [
        ("a name", parsed.title.to_token_stream()),
        ("`subsystem`", options.subsystem.to_token_stream()),
        ("`duration`", options.duration.to_token_stream()),
        ("`max_duration`", options.max_duration.to_token_stream()),
        ("`no_effects_on`", options.no_effects_on.0.to_token_stream()),
        ("`earlier_names`", options.earlier_names.0.first().to_token_stream()),
    ];
    for (option, tokens) in for_activities {
        if parsed.kind != Kind::Activity && !tokens.is_empty() {
            errors.at(tokens, format!("remove this: only an `#[activity_type]` takes {option}"));
        }
    }
    if parsed.kind == Kind::Value && options.default.is_present() {
        errors.at(Ident::new("default", options.default.span()), NO_DEFAULTS);
    }
}

const NO_DEFAULTS: &str = "an `#[auto_value_mapper]` type requires every field; \
    for defaults and ranges, write `#[configuration]` with `#[parameter]` fields";

fn fields_are_plain(parsed: &Type, errors: &mut Errors) {
    for field in parsed.all_fields() {
        let options = &field.options;
        if options.default.is_some() || options.range.is_some() {
            let attribute = field.syntax.attrs.iter().find(|a| crate::options::is(a, "value"));
            errors.at(attribute, NO_DEFAULTS);
        }
        if let (None, Some(rename)) =
            (&field.syntax.ident, options.rename.as_ref().or(options.earlier_names.0.first()))
        {
            errors.at(rename, "a field of a tuple has no name to change; use named fields");
        }
    }
}

fn names_are_distinct(parsed: &Type, errors: &mut Errors) {
    let variants = parsed.variants.iter().map(|it| (it.ident, &it.name, &it.earlier[..]));
    distinct(variants.collect(), errors);
    for variant in &parsed.variants {
        let fields = variant.fields.iter();
        let named =
            fields.filter_map(|it| Some((it.syntax.ident.as_ref()?, &it.name, &it.earlier[..])));
        distinct(named.collect(), errors);
    }
    if parsed.kind == Kind::Activity {
        let earlier: Vec<_> = parsed.options.earlier_names.0.iter().map(LitStr::value).collect();
        distinct(vec![(&parsed.input.ident, &parsed.activity_name(), &earlier)], errors);
    }
    for variant in parsed.variants.iter().filter(|v| v.name == TAG && !v.fields.is_empty()) {
        errors.at(variant.ident, format!("`rename` this variant: {TAG:?} says which one is meant"));
    }
}

/// Each item comes with its name and its earlier names.
fn distinct(items: Vec<(&Ident, &String, &[String])>, errors: &mut Errors) {
    let mut taken: Vec<(&String, &Ident)> = Vec::new();
    for &(ident, name, _) in &items {
        if let Some((_, first)) = taken.iter().find(|(other, _)| *other == name) {
            errors.at(ident, format!("`{first}` is also named {name:?}; `rename` one of the two"));
        }
        taken.push((name, ident));
    }
    for (ident, _, earlier) in items {
        for name in earlier {
            if let Some((_, owner)) = taken.iter().find(|(other, _)| *other == name) {
                errors.at(
                    ident,
                    format!("remove {name:?} from `earlier_names`: it already means `{owner}`"),
                );
            }
            taken.push((name, ident));
        }
    }
}

fn skipped_traits_are_derived(parsed: &Type, errors: &mut Errors) {
    for path in parsed.options.skip_derive.iter().flat_map(|paths| paths.iter()) {
        if !std_traits::ALL.iter().any(|name| path.is_ident(name)) {
            errors.at(path, format!("write one of {}", std_traits::ALL.join(", ")));
        }
    }
}

fn one_duration(parsed: &Type, errors: &mut Errors) {
    if let (Some(_), Some(maximum)) = (&parsed.options.duration, &parsed.options.max_duration) {
        errors.at(maximum, "remove `max_duration`: `duration` already says how long it lasts");
    }
}

/// A plan and `Default::default()` must agree on what is left out.
fn one_source_of_defaults(parsed: &Type, errors: &mut Errors) {
    let explicit = parsed.all_fields().filter_map(|field| match &field.options.default {
        Some(Override::Explicit(code)) => Some(code),
        _ => None,
    });
    let explicit: Vec<_> = explicit.collect();
    if parsed.options.default.is_present() {
        for code in explicit {
            errors.at(code, "remove this: the struct's `default` option takes all from `Default`");
        }
    } else if !explicit.is_empty()
        && let Some(derived) = std_traits::derived(parsed.input).iter().find(|t| *t == "Default")
    {
        errors.at(derived, "remove this derive, which would ignore the parameters' defaults");
    }
}
