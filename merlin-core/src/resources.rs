//! The state of a mission: what tasks change, what follows from it, and what results record.
//!
//! | To hold | Declare | It reads as |
//! |---|---|---|
//! | A mode, a flag or any value that is set | [`Register`] | [`Discrete`] |
//! | A sum of contributions, such as a load | [`Counter`] | [`Discrete`] |
//! | A volume whose rate tasks change | [`Accumulator`] | [`Real`] |
//! | A volume that follows another resource, within bounds | [`Integral`] | [`Real`] |
//! | Elapsed time | [`Stopwatch`] | [`Real`] |
//! | Something that tasks take turns with | [`Pool`], [`Queue`] | [`Discrete`] |
//!
//! Whatever has state is declared on the [`Builder`](crate::Builder) under a name, and is recorded
//! in results. Whatever merely follows from other resources is made by operators and methods while
//! the model is built, and is recorded if you give it to [`record`](crate::Builder::record).
//! A derived value is worked out once per change, and never lags behind its inputs.
//!
//! # Derived values
//!
//! An infinity or a NaN passes through arithmetic, and is a fault only once it is recorded or
//! integrated. So `choose` can guard a division of floats. Every derived value is also worked out
//! when it is declared, whether or not it is chosen, so guard a division of integers within one
//! `map`. Integer overflow is a fault.
//!
//! A derived value is first worked out where the run's [window](crate::Builder::window) begins.
//! While the model is built, `get()` reads anything that is keyed by date there too, and everything
//! else at time zero.
//!
//! Results record a line exactly. Files hold a curve of higher degree as chords, which stay within
//! the resource's [`tolerance`](Real::tolerance).
//!
//! # Cells of your own
//!
//! To combine concurrent effects by a rule of your own, implement
//! [`CellType`](crate::protocol::CellType) and declare the cell with
//! [`cell`](crate::Builder::cell). [`node`](crate::Builder::node) adds a
//! [`Resource`](crate::protocol::Resource) that reads it. `Discrete::from` turns either a cell or a
//! node into a handle like any other.

/// Maps a type to values by way of another.
macro_rules! mapped_as {
    ($type:ty, $form:ty, |$value:ident| $write:expr, |$written:ident| $read:expr $(, $more:item)?) => {
        impl $crate::value::ValueMapper for $type {
            fn schema() -> $crate::value::Schema {
                <$form>::schema()
            }

            fn encode(&self, out: &mut dyn $crate::value::Encoder) {
                let $value = self;
                $write.encode(out);
            }

            fn decode(value: &$crate::value::Value) -> Result<Self, $crate::value::DecodeError> {
                let $written = <$form>::decode(value)?;
                let read: Result<Self, String> = $read;
                read.map_err($crate::value::DecodeError::new)
            }

            $($more)?
        }
    };
}

/// Makes a handle `Copy` and `Debug`, which derives would do only if its parameter were, and lets
/// it dereference to what it reads as.
macro_rules! handle {
    ($name:ident $(<$parameter:ident: $bound:path>)?, $field:ident $(: $target:ty)?) => {
        impl$(<$parameter: $bound>)? Clone for $name$(<$parameter>)? {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl$(<$parameter: $bound>)? Copy for $name$(<$parameter>)? {}

        impl$(<$parameter: $bound>)? std::fmt::Debug for $name$(<$parameter>)? {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.debug_tuple(stringify!($name)).field(&self.$field).finish()
            }
        }

        handle!(@deref [$($parameter: $bound)?] $name$(<$parameter>)?, $field $(, $target)?);
    };
    (@deref [$($generics:tt)*] $type:ty, $field:ident) => {};
    (@deref [$($generics:tt)*] $type:ty, $field:ident, $target:ty) => {
        impl<$($generics)*> std::ops::Deref for $type {
            type Target = $target;

            fn deref(&self) -> &$target {
                &self.$field
            }
        }
    };
}

/// Calls a macro with the generics, the type and the value type of each kind of handle.
macro_rules! for_handles {
    (discrete, $each:ident $($arguments:tt)*) => {
        $each!([T: ValueMapper] Discrete<T>, T $($arguments)*);
        $each!([T: ValueMapper] Register<T>, T $($arguments)*);
        $each!([T: Summand] Counter<T>, T $($arguments)*);
    };
    (real, $each:ident $($arguments:tt)*) => {
        $each!([Q: Quantity] Real<Q>, Q $($arguments)*);
        $each!([Q: Amount] Accumulator<Q>, Q $($arguments)*);
        $each!([Q: Amount] Integral<Q>, Q $($arguments)*);
        $each!([] Stopwatch, Duration $($arguments)*);
    };
}

mod accumulator;
mod band;
mod bins;
mod conditions;
mod correction;
mod counter;
mod crossing;
mod discrete;
mod effects;
mod exact_sum;
mod family;
mod fitting;
mod functions;
mod integral;
mod lagging;
mod lists;
mod log;
mod operators;
mod ordered;
mod polynomial;
mod pool;
mod quantity;
mod queue;
mod reactions;
mod real;
mod register;
mod segments;
mod signal;
mod stopwatch;
mod truth;
#[cfg(feature = "uom")]
mod units;

pub use accumulator::Accumulator;
pub use bins::{Bin, Outlet};
pub use conditions::{Comparison, Equality, Level, Threshold, wait_at_most};
pub use counter::Counter;
pub use discrete::{Discrete, Inputs};
pub use family::{Family, variants};
pub use integral::Integral;
pub use lists::{AnyOf, all, any};
pub use log::Log;
pub use polynomial::Polynomial;
pub use pool::Pool;
pub use quantity::{Amount, Quantity, Summand};
pub use queue::Queue;
pub use reactions::Mutable;
pub use real::Real;
pub use register::Register;
pub use signal::{Handle, IntoDiscrete, IntoReal};
pub use stopwatch::Stopwatch;
