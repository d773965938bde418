//! Tuples of signals as lists of ports.
//!
//! A client's ports are part of its type, so its reads, update and writes compile into one loop.

use std::sync::Arc;

use merlin_core::value::ValueMapper;

use crate::persist::Codec;
use crate::ring::{self, AnyRing, AnySample, Downstream, Store, Tap, Upstream};
use crate::{Read, Signal, Write};

/// A tuple of signals.
pub trait Signals: Send + 'static {
    /// How many there are.
    const COUNT: usize;
    /// Their names.
    fn names() -> Vec<String>;
    /// An empty ring for each.
    fn rings() -> Vec<Box<dyn AnyRing>>;
}

/// A tuple of signals whose samples can be saved.
pub trait Savable {
    /// How to save each one's ring.
    fn codecs() -> Vec<Codec>;
}

/// A tuple of signals that `C` reads.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list of inputs",
    note = "list the signals in a tuple, such as `()`, `(A,)` or `(A, B)`"
)]
pub trait Inputs<C>: Signals {
    /// Returns a function that hands a client one sample of each input.
    fn reader<'a>(rings: impl Upstream<'a>, taps: &'a [Tap]) -> impl Fn(&mut C, u64);
}

/// A tuple of signals that `C` writes.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list of outputs",
    note = "list the signals in a tuple, such as `()`, `(A,)` or `(A, B)`"
)]
pub trait Outputs<C>: Signals {
    /// Returns a function that stores a client's outputs at one position.
    fn writer<'a>(rings: impl Downstream<'a>) -> impl FnMut(&C, u64);
    /// What a bootstrap of one output sends first.
    fn initial(client: &C, port: usize) -> Option<AnySample>;
}

/// A position in a tuple, which the compiler infers.
#[derive(Debug)]
pub struct At<const INDEX: usize>;

/// A list of inputs that includes `U`.
#[diagnostic::on_unimplemented(
    message = "this actor does not read `{U}`",
    label = "its inputs are `{Self}`"
)]
pub trait HasInput<U, Position> {
    /// Where in the list it is.
    const PORT: usize;
}

/// A list of outputs that includes `U`.
#[diagnostic::on_unimplemented(
    message = "this actor does not write `{U}`",
    label = "its outputs are `{Self}`"
)]
pub trait HasOutput<U, Position> {
    /// Where in the list it is.
    const PORT: usize;
}

macro_rules! members {
    ([$($all:ident)*]) => {};
    ([$($all:ident)*] $member:ident $index:tt $($rest:tt)*) => {
        #[diagnostic::do_not_recommend]
        impl<$($all),*> HasInput<$member, At<$index>> for ($($all,)*) {
            const PORT: usize = $index;
        }
        #[diagnostic::do_not_recommend]
        impl<$($all),*> HasOutput<$member, At<$index>> for ($($all,)*) {
            const PORT: usize = $index;
        }
        members!([$($all)*] $($rest)*);
    };
}

macro_rules! tuple {
    ($($U:ident $index:tt)*) => {
        members!([$($U)*] $($U $index)*);

        impl<$($U: Signal),*> Signals for ($($U,)*) {
            const COUNT: usize = <[usize]>::len(&[$($index),*]);

            fn names() -> Vec<String> {
                vec![$($U::name()),*]
            }

            fn rings() -> Vec<Box<dyn AnyRing>> {
                vec![$(ring::new::<$U>()),*]
            }
        }

        impl<$($U: Signal<Data: ValueMapper>),*> Savable for ($($U,)*) {
            fn codecs() -> Vec<Codec> {
                vec![$(Codec::of::<Vec<$U::Data>>()),*]
            }
        }

        #[allow(unused_variables, clippy::let_unit_value)] // The empty tuple uses nothing.
        impl<Client: $(Read<$U> +)*, $($U: Signal),*> Inputs<Client> for ($($U,)*) {
            #[inline(always)]
            fn reader<'a>(rings: impl Upstream<'a>, taps: &'a [Tap]) -> impl Fn(&mut Client, u64) {
                let inputs = ($(rings.open(&taps[$index], <Client as Read<$U>>::read),)*);
                move |client, n| {
                    $(inputs.$index(client, n);)*
                }
            }
        }

        #[allow(unused_variables, unused_mut, clippy::let_unit_value)] // As above.
        impl<Client: $(Write<$U> +)*, $($U: Signal),*> Outputs<Client> for ($($U,)*) {
            #[inline(always)]
            fn writer<'a>(mut rings: impl Downstream<'a>) -> impl FnMut(&Client, u64) {
                let mut outputs = ($(rings.open::<$U::Data>(),)*);
                move |client, position| {
                    $(outputs.$index.store(position, Write::<$U>::write(client));)*
                }
            }

            fn initial(client: &Client, port: usize) -> Option<AnySample> {
                $(if port == $index {
                    return Some(Arc::new(Write::<$U>::initial(client)?.clone()));
                })*
                None
            }
        }
    };
}

macro_rules! tuples {
    ([$($done:tt)*]) => {
        tuple!($($done)*);
    };
    ([$($done:tt)*] $U:ident $index:tt $($rest:tt)*) => {
        tuple!($($done)*);
        tuples!([$($done)* $U $index] $($rest)*);
    };
}

tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);
