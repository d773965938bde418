//! Mappers for options, pointers and tuples.

use std::sync::Arc;

use super::fields::was_read;
use super::nested::collect_notices_in;
use super::notice::Notice;
use super::{DecodeError, Encoder, Fields, Schema, Shape, Value, ValueMapper};

/// An absent value is `null`. The `{present, value}` of NASA's models is read too.
impl<T: ValueMapper> ValueMapper for Option<T> {
    const RESEMBLES_OPTION: bool = true;

    fn schema() -> Schema {
        if T::RESEMBLES_OPTION {
            Schema::of_fields([("present", bool::schema()), ("value", T::schema())])
        } else {
            T::schema()
        }
    }

    fn encode(&self, out: &mut dyn Encoder) {
        if T::RESEMBLES_OPTION {
            out.begin_struct();
            out.field("present");
            out.bool(self.is_some());
            out.field("value");
        }
        match self {
            Some(content) => content.encode(out),
            None => out.null(),
        }
        if T::RESEMBLES_OPTION {
            out.end_struct();
        }
    }

    fn decode(value: &Value) -> Result<Self, DecodeError> {
        Self::decode_over(value, &|| None)
    }

    fn decode_over(
        value: &Value,
        defaults: &dyn Fn() -> Option<Self>,
    ) -> Result<Self, DecodeError> {
        let content = |value| T::decode_over(value, &|| defaults().flatten()).map(Some);
        match (value, spelled_out(value)) {
            (Value::Null, _) | (_, Some(None)) => Ok(None),
            (_, Some(Some(value))) => content(value).map_err(|error| error.in_field("value")),
            (_, None) => content(value),
        }
    }

    fn collect_notices(&self, notices: &mut Vec<Notice>) {
        if let Some(content) = self {
            content.collect_notices(notices);
        }
    }

    #[inline]
    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Some(own), Some(other)) => own.is_same(other),
            (own, other) => own.is_none() && other.is_none(),
        }
    }
}

/// What `value` holds, if it has the form `{present, value}`.
fn spelled_out(value: &Value) -> Option<Option<&Value>> {
    let Value::Struct(fields) = value else { return None };
    match (fields.len(), value.get("present")?, value.get("value")?) {
        (2, &Value::Bool(present), content) => Some(present.then_some(content)),
        _ => None,
    }
}

macro_rules! pointer {
    ($pointer:ident $(, $bound:ident)?) => {
        impl<T: ValueMapper $(+ $bound)?> ValueMapper for $pointer<T> {
            const RESEMBLES_OPTION: bool = T::RESEMBLES_OPTION;

            fn schema() -> Schema {
                T::schema()
            }

            fn encode(&self, out: &mut dyn Encoder) {
                T::encode(self, out);
            }

            fn decode(value: &Value) -> Result<Self, DecodeError> {
                T::decode(value).map(Self::new)
            }

            fn decode_over(
                value: &Value,
                defaults: &dyn Fn() -> Option<Self>,
            ) -> Result<Self, DecodeError> {
                T::decode_over(value, &|| defaults().as_deref().cloned()).map(Self::new)
            }

            fn collect_notices(&self, notices: &mut Vec<Notice>) {
                T::collect_notices(self, notices);
            }

            #[inline]
            fn is_same(&self, other: &Self) -> bool {
                std::ptr::eq::<T>(&**self, &**other) || T::is_same(self, other)
            }
        }
    };
}

pointer!(Box);
pointer!(Arc, Sync);

macro_rules! tuples {
    ([$($done:tt)*]) => {};
    ([$($item:ident $index:tt)*] $next:ident $at:tt $($rest:tt)*) => {
        tuples!(@map $($item $index)* $next $at);
        tuples!([$($item $index)* $next $at] $($rest)*);
    };
    (@map $($item:ident $index:tt)*) => {
        impl<$($item: ValueMapper),*> ValueMapper for ($($item,)*) {
            fn schema() -> Schema {
                Shape::Struct(vec![$((stringify!($index).to_owned(), $item::schema())),*]).into()
            }

            fn encode(&self, out: &mut dyn Encoder) {
                out.begin_struct();
                $(
                    out.field(stringify!($index));
                    self.$index.encode(out);
                )*
                out.end_struct();
            }

            fn decode(value: &Value) -> Result<Self, DecodeError> {
                let names = [$(stringify!($index)),*];
                let mut fields = Fields::of_tuple(value, names.len())?;
                let items = ($(fields.required(names[$index], $item::decode),)*);
                fields.finish(&names)?;
                Ok(($(was_read(items.$index),)*))
            }

            fn collect_notices(&self, notices: &mut Vec<Notice>) {
                $(collect_notices_in(&$index, &self.$index, $item::collect_notices, notices);)*
            }

            #[inline]
            fn is_same(&self, other: &Self) -> bool {
                $(self.$index.is_same(&other.$index))&&*
            }
        }
    };
}

tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);
