//! [`Value`] in and out of any serde format.

use std::collections::HashSet;
use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use super::Value;

/// Low enough that a value inside a plan or a result stays within JSON readers' usual 128 levels.
const MAX_DEPTH: u32 = 100;

/// Any crate of a program can turn on serde_json's `arbitrary_precision`. That then presents every
/// number but a 64-bit integer as a map from this key to the number's text.
const SPELT_NUMBER: &str = "$serde_json::private::Number";

/// Fails on NaN and infinities, which JSON would turn into `null`.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => out.serialize_unit(),
            Self::Bool(value) => out.serialize_bool(*value),
            Self::Int(value) => match (i64::try_from(*value), u64::try_from(*value)) {
                (Ok(value), _) => out.serialize_i64(value),
                (_, Ok(value)) => out.serialize_u64(value),
                _ => out.serialize_i128(*value),
            },
            Self::Real(value) if value.is_finite() => out.serialize_f64(*value),
            Self::Real(value) => {
                Err(ser::Error::custom(format_args!("{value} is not a finite number")))
            }
            Self::String(value) => out.serialize_str(value),
            Self::List(items) => out.collect_seq(items),
            Self::Struct(fields) => {
                out.collect_map(fields.iter().map(|(name, value)| (name, value)))
            }
        }
    }
}

/// Refuses a repeated key, and more than 100 levels of nesting.
impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Nested { depth: 0 }.deserialize(input)
    }
}

#[derive(Clone, Copy)]
struct Nested {
    depth: u32,
}

impl Nested {
    fn deeper<E: de::Error>(self) -> Result<Self, E> {
        if self.depth == MAX_DEPTH {
            return Err(E::custom(format_args!("a value is nested more than {MAX_DEPTH} deep")));
        }
        Ok(Self { depth: self.depth + 1 })
    }
}

impl<'de> DeserializeSeed<'de> for Nested {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Value, D::Error> {
        input.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($method:ident($type:ty) => $variant:ident;)*) => {$(
        fn $method<E>(self, value: $type) -> Result<Value, E> {
            Ok(Value::$variant(value.into()))
        }
    )*};
}

impl<'de> Visitor<'de> for Nested {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    scalars! {
        visit_bool(bool) => Bool;
        visit_i64(i64) => Int;
        visit_u64(u64) => Int;
        visit_i128(i128) => Int;
        visit_f64(f64) => Real;
        visit_str(&str) => String;
    }

    fn visit_u128<E>(self, value: u128) -> Result<Value, E> {
        Ok(i128::try_from(value).map_or(Value::Real(value as f64), Value::Int))
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut input: A) -> Result<Value, A::Error> {
        let (inner, mut items) = (self.deeper()?, Vec::new());
        while let Some(item) = input.next_element_seed(inner)? {
            items.push(item);
        }
        Ok(Value::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut input: A) -> Result<Value, A::Error> {
        let mut key: Option<String> = input.next_key()?;
        if key.as_deref() == Some(SPELT_NUMBER) {
            return match input.next_value::<String>()?.parse::<f64>() {
                Ok(number) if number.is_finite() => Ok(Value::Real(number)),
                _ => Err(de::Error::custom("number out of range")),
            };
        }
        let (inner, mut fields) = (self.deeper()?, Vec::new());
        while let Some(name) = key {
            fields.push((name, input.next_value_seed(inner)?));
            key = input.next_key()?;
        }
        let value = Value::Struct(fields);
        match value.repeated_key() {
            Some(name) => Err(de::Error::custom(format_args!("the key {name:?} is repeated"))),
            None => Ok(value),
        }
    }
}

impl Value {
    /// A name that two of this struct's own fields have. Readers refuse such a struct.
    #[inline]
    pub fn repeated_key(&self) -> Option<&str> {
        let Self::Struct(fields) = self else { return None };
        let mut names = fields.iter().map(|(name, _)| name.as_str());
        // Most structs are so small that comparing every pair beats hashing.
        if fields.len() <= 16 {
            let earlier =
                |index: usize, name| fields[..index].iter().any(|(other, _)| other == name);
            return names
                .enumerate()
                .find(|&(index, name)| earlier(index, name))
                .map(|(_, name)| name);
        }
        let mut seen = HashSet::with_capacity(fields.len());
        names.find(|name| !seen.insert(*name))
    }
}
