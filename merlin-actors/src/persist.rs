//! Saving the state of clients, which a mission needs.

use std::any::Any;

use merlin_core::value::{DecodeError, Encoder, Value, ValueMapper};

/// A client whose state can be saved with a mission's. Every [`ValueMapper`] is one, as are the
/// stock clients.
#[diagnostic::on_unimplemented(
    message = "a mission cannot save the client `{Self}`",
    note = "put `#[auto_value_mapper]` on it"
)]
pub trait Persist: Clone + Send + 'static {
    /// Writes the state as exactly one value.
    fn save(&self, out: &mut dyn Encoder);

    /// Gives a client, as it was first built, the state that was saved.
    fn restore(&mut self, saved: &Value) -> Result<(), DecodeError>;
}

#[diagnostic::do_not_recommend]
impl<T: ValueMapper> Persist for T {
    fn save(&self, out: &mut dyn Encoder) {
        self.encode(out);
    }

    fn restore(&mut self, saved: &Value) -> Result<(), DecodeError> {
        T::decode(saved).map(|value| *self = value)
    }
}

pub(crate) fn field<'a>(saved: &'a Value, name: &str) -> Result<&'a Value, DecodeError> {
    saved.get(name).ok_or_else(|| DecodeError::new(format!("`{name}` is missing")))
}

/// Implements [`Persist`] for a generic client by listing the fields that can change.
macro_rules! persist {
    ([$($generics:tt)*] $client:ty: $($field:ident),*) => {
        impl<$($generics)*> $crate::Persist for $client {
            fn save(&self, out: &mut dyn merlin_core::value::Encoder) {
                out.begin_struct();
                $(out.field(stringify!($field));
                self.$field.save(out);)*
                out.end_struct();
            }

            fn restore(
                &mut self,
                saved: &merlin_core::value::Value,
            ) -> Result<(), merlin_core::value::DecodeError> {
                $(self.$field.restore($crate::persist::field(saved, stringify!($field))?)?;)*
                Ok(())
            }
        }
    };
}
pub(crate) use persist;

/// [`Persist`] for a value whose type is erased.
#[derive(Clone, Copy, Debug)]
pub struct Codec {
    pub(crate) clone: fn(&dyn Any) -> Box<dyn Any>,
    pub(crate) save: fn(&dyn Any, &mut dyn Encoder),
    pub(crate) restore: fn(&mut dyn Any, &Value) -> Result<(), DecodeError>,
}

impl Codec {
    pub(crate) fn of<T: Persist>() -> Self {
        const TYPED: &str = "a codec stays with the value that it was made for";
        Self {
            clone: |value| Box::new(value.downcast_ref::<T>().expect(TYPED).clone()),
            save: |value, out| value.downcast_ref::<T>().expect(TYPED).save(out),
            restore: |value, saved| value.downcast_mut::<T>().expect(TYPED).restore(saved),
        }
    }
}

/// How to save one actor.
#[derive(Debug)]
pub struct Codecs {
    pub(crate) client: Codec,
    pub(crate) rings: Vec<Codec>,
}

/// Marks a [`Network`](crate::Network) that takes any client, and runs only on its own.
#[derive(Debug, Default)]
pub struct Transient(());

/// A kind of network that can hold the client `C`.
pub trait Admits<C> {
    /// How to save it, if that is ever needed.
    fn codecs() -> Option<Codecs>;
}

impl<C> Admits<C> for Transient {
    fn codecs() -> Option<Codecs> {
        None
    }
}
