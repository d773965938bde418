//! A JSON value read without building a tree or copying text.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

/// Any JSON value, keeping only what a scalar field can use.
pub(super) enum Token<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Text(Cow<'a, str>),
    Other(&'static str),
}

impl<'a> Deserialize<'a> for Token<'a> {
    fn deserialize<D: Deserializer<'a>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(TokenVisitor)
    }
}

struct TokenVisitor;

impl<'a> Visitor<'a> for TokenVisitor {
    type Value = Token<'a>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Token<'a>, E> {
        Ok(Token::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Token<'a>, E> {
        Ok(Token::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Token<'a>, E> {
        Ok(Token::Int(value))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Token<'a>, E> {
        Ok(value.try_into().map_or(Token::Other("a number beyond 64 bits"), Token::Int))
    }

    fn visit_f64<E>(self, _: f64) -> Result<Token<'a>, E> {
        Ok(Token::Other("a real number"))
    }

    fn visit_borrowed_str<E>(self, text: &'a str) -> Result<Token<'a>, E> {
        Ok(Token::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Token<'a>, E> {
        Ok(Token::Text(text.to_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'a>>(self, items: A) -> Result<Token<'a>, A::Error> {
        IgnoredAny.visit_seq(items).map(|_| Token::Other("a list"))
    }

    fn visit_map<A: MapAccess<'a>>(self, fields: A) -> Result<Token<'a>, A::Error> {
        IgnoredAny.visit_map(fields).map(|_| Token::Other("an object"))
    }
}
