//! How the effects on stock resources appear among the events of the results.

use super::Summand;
use super::accumulator::Inflow;
use super::counter::Term;
use super::register::Write;
use crate::auto_value_mapper;
use crate::value::{AnyValue, Encoder, Schema, ValueMapper};

/// An event on the topic of a stock resource.
pub(super) trait Effect: AnyValue {
    fn listed_schema() -> Schema;
}

/// That of an integral, which is the amount added.
impl Effect for f64 {
    fn listed_schema() -> Schema {
        Self::schema()
    }
}

macro_rules! listed_as {
    ([$($generics:tt)*] $event:ty, $form:ty) => {
        impl<$($generics)*> Effect for $event {
            fn listed_schema() -> Schema {
                <$form>::schema()
            }
        }

        impl<$($generics)*> AnyValue for $event {
            fn encode_any(&self, out: &mut dyn Encoder) {
                <$form>::from(self).encode(out);
            }

            fn clone_any(&self) -> Box<dyn AnyValue> {
                Box::new(<$form>::from(self))
            }
        }
    };
}

listed_as!([T: ValueMapper] Write<T>, Written<T>);
listed_as!([T: Summand] Term<T>, Counted<T>);
listed_as!([] Inflow, Accumulated);

#[auto_value_mapper(rename_all = "snake_case")]
enum Written<T> {
    Set(T),
    Toggle,
}

impl<T: Clone> From<&Write<T>> for Written<T> {
    fn from(write: &Write<T>) -> Self {
        match write {
            Write::Set(value) => Self::Set(value.clone()),
            Write::Toggle { .. } => Self::Toggle,
            Write::Nothing | Write::Conflict(_) => unreachable!("only merging makes these"),
        }
    }
}

#[auto_value_mapper(rename_all = "snake_case")]
enum Counted<T> {
    Add(T),
    Subtract(T),
}

impl<T: Copy> From<&Term<T>> for Counted<T> {
    fn from(term: &Term<T>) -> Self {
        match *term {
            Term::Plus(amount) => Self::Add(amount),
            Term::Minus(amount) => Self::Subtract(amount),
        }
    }
}

#[auto_value_mapper]
struct Accumulated {
    volume: f64,
    rate: f64,
}

impl From<&Inflow> for Accumulated {
    fn from(inflow: &Inflow) -> Self {
        match *inflow {
            Inflow::Volume(volume) => Self { volume, rate: 0.0 },
            Inflow::Rate(rate) => Self { volume: 0.0, rate },
            Inflow::Stop(rate, volume) => Self { volume, rate },
        }
    }
}
