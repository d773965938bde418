use super::{DecodeError, Encoder, Schema, Value, ValueMapper};
use crate::parameters::Notice;

/// Maps a type from another crate by converting it to and from one that has a mapper.
///
/// A field names it with `with`. `with = Vec::<Address>` and `with = Option::<Address>` map lists
/// and options of the foreign type.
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
#[diagnostic::on_unimplemented(
    message = "`with` needs a mapper, and `{Self}` is not one",
    label = "implement `merlin_core::value::ForeignMapper` for this type"
)]
pub trait ForeignMapper {
    /// The type of the field.
    type Foreign: Clone + Send + 'static;
    /// The type that stands for it in plans and results.
    type Mapped: ValueMapper;

    /// Converts a value that is to be written.
    fn to_mapped(value: &Self::Foreign) -> Self::Mapped;

    /// Converts a value that has been read.
    fn from_mapped(value: Self::Mapped) -> Result<Self::Foreign, DecodeError>;

    // The rest mirrors `ValueMapper`, so that generated code treats all fields alike.

    #[doc(hidden)]
    const RESEMBLES_OPTION: bool = Self::Mapped::RESEMBLES_OPTION;

    #[doc(hidden)]
    fn schema() -> Schema {
        Self::Mapped::schema()
    }

    #[doc(hidden)]
    fn encode(value: &Self::Foreign, out: &mut dyn Encoder) {
        Self::to_mapped(value).encode(out);
    }

    #[doc(hidden)]
    fn decode(value: &Value) -> Result<Self::Foreign, DecodeError> {
        Self::from_mapped(Self::Mapped::decode(value)?)
    }

    #[doc(hidden)]
    fn decode_over(
        value: &Value,
        defaults: &dyn Fn() -> Option<Self::Foreign>,
    ) -> Result<Self::Foreign, DecodeError> {
        let defaults = || defaults().as_ref().map(Self::to_mapped);
        Self::from_mapped(Self::Mapped::decode_over(value, &defaults)?)
    }

    #[doc(hidden)]
    fn collect_notices(value: &Self::Foreign, notices: &mut Vec<Notice>) {
        Self::to_mapped(value).collect_notices(notices);
    }

    #[doc(hidden)]
    fn clone_mapped(value: &Self::Foreign) -> Self::Foreign {
        value.clone()
    }
}

#[diagnostic::do_not_recommend]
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

#[diagnostic::do_not_recommend]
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
