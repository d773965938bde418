use super::notice::Notice;
use super::{DecodeError, Encoder, Schema, Value, ValueMapper};

/// Maps a type from another crate by converting it to and from one that has a mapper.
///
/// A field names it with `with`. `with = Vec<Address>` and `with = Option<Address>` map lists
/// and options of the foreign type.
///
/// To use a foreign type as a resource's value or as computed attributes, wrap it in a newtype
/// whose field names the mapper.
///
/// ```
/// use merlin_core::prelude::*;
/// use merlin_core::value::{DecodeError, ForeignMapper, Value};
/// use std::net::Ipv4Addr;
///
/// struct Address;
///
/// impl ForeignMapper for Address {
///     type Foreign = Ipv4Addr;
///     type Mapped = String;
///
///     fn to_mapped(address: &Ipv4Addr) -> String {
///         address.to_string()
///     }
///
///     fn from_mapped(text: String) -> Result<Ipv4Addr, DecodeError> {
///         text.parse().map_err(|_| DecodeError::new("expected an address such as 192.0.2.1"))
///     }
/// }
///
/// #[auto_value_mapper]
/// struct Station {
///     #[value(with = Address)]
///     address: Ipv4Addr,
/// }
///
/// let station = Station { address: Ipv4Addr::new(192, 0, 2, 1) };
/// assert_eq!(Value::of(&station).to_string(), r#"{"address":"192.0.2.1"}"#);
/// ```
pub trait ForeignMapper {
    /// The type of the field.
    type Foreign: Clone + Send + 'static;
    /// The type that stands for it in plans and results.
    type Mapped: ValueMapper;

    /// Converts a value that is to be written.
    fn to_mapped(value: &Self::Foreign) -> Self::Mapped;

    /// Converts a value that has been read.
    fn from_mapped(value: Self::Mapped) -> Result<Self::Foreign, DecodeError>;
}

impl<M: ForeignMapper> ForeignMapper for Option<M> {
    type Foreign = Option<M::Foreign>;
    type Mapped = Option<M::Mapped>;

    fn to_mapped(value: &Self::Foreign) -> Self::Mapped {
        value.as_ref().map(M::to_mapped)
    }

    fn from_mapped(value: Self::Mapped) -> Result<Self::Foreign, DecodeError> {
        value.map(M::from_mapped).transpose()
    }
}

impl<M: ForeignMapper> ForeignMapper for Vec<M> {
    type Foreign = Vec<M::Foreign>;
    type Mapped = Vec<M::Mapped>;

    fn to_mapped(items: &Self::Foreign) -> Self::Mapped {
        items.iter().map(M::to_mapped).collect()
    }

    fn from_mapped(items: Self::Mapped) -> Result<Self::Foreign, DecodeError> {
        super::collections::convert_all(items.into_iter().map(M::from_mapped))
    }
}

/// Mirrors [`ValueMapper`], so that generated code treats a field with `with` like any other.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a mapper of `{T}`",
    label = "this needs `impl ForeignMapper for {Self}` with `type Foreign = {T}`",
    note = "for a list or option of a foreign type, write `with = Vec<Mapper>` or `Option<Mapper>`"
)]
#[doc(hidden)]
pub trait Maps<T> {
    const RESEMBLES_OPTION: bool;
    fn schema() -> Schema;
    fn encode(value: &T, out: &mut dyn Encoder);
    fn decode(value: &Value) -> Result<T, DecodeError>;
    fn decode_over(value: &Value, defaults: &dyn Fn() -> Option<T>) -> Result<T, DecodeError>;
    fn collect_notices(value: &T, notices: &mut Vec<Notice>);
    fn clone_mapped(value: &T) -> T;
}

#[diagnostic::do_not_recommend]
impl<M: ForeignMapper> Maps<M::Foreign> for M {
    const RESEMBLES_OPTION: bool = M::Mapped::RESEMBLES_OPTION;

    fn schema() -> Schema {
        M::Mapped::schema()
    }

    fn encode(value: &M::Foreign, out: &mut dyn Encoder) {
        M::to_mapped(value).encode(out);
    }

    fn decode(value: &Value) -> Result<M::Foreign, DecodeError> {
        M::from_mapped(M::Mapped::decode(value)?)
    }

    fn decode_over(
        value: &Value,
        defaults: &dyn Fn() -> Option<M::Foreign>,
    ) -> Result<M::Foreign, DecodeError> {
        M::from_mapped(M::Mapped::decode_over(value, &|| defaults().as_ref().map(M::to_mapped))?)
    }

    fn collect_notices(value: &M::Foreign, notices: &mut Vec<Notice>) {
        M::to_mapped(value).collect_notices(notices);
    }

    fn clone_mapped(value: &M::Foreign) -> M::Foreign {
        value.clone()
    }
}
