//! Stock clients.
//!
//! Each is generic over its signals, which the compiler infers from the links. The numerical ones
//! work on every channel of an `f64`, an array or a `Vec<f64>`. Their settings are public fields,
//! so a mission can retune them.

mod arithmetic;
mod channels;
mod control;
mod filters;
mod function;
mod logger;
mod rates;
mod sources;

pub use arithmetic::{Gain, MatrixGain, Sum};
pub use channels::Channels;
pub use control::{Integrator, Pid};
pub use filters::{Deadband, Iir, LowPass};
pub use function::Function;
pub(crate) use logger::LogAccess;
pub use logger::Logger;
pub use rates::{Average, FirstOrderHold, Pulse, Sampler};
pub use sources::{Generator, Source, Tick, Timer, Wave};

/// Implements `Read<I>` and `Write<O>` for a numerical client that keeps its samples in the fields
/// `input` and `output`, and `Persist` for those and the other fields listed.
macro_rules! numerical {
    ($client:ident: $($field:ident),*) => {
        impl<I: Signal<Data: Channels>, O: Signal> $crate::Read<I> for $client<I, O> {
            #[inline]
            fn read(&mut self, sample: &I::Data) {
                self.input.clone_from(sample);
            }
        }

        impl<I: Signal, O: Signal<Data: Channels>> $crate::Write<O> for $client<I, O> {
            #[inline]
            fn write(&self) -> &O::Data {
                &self.output
            }

            fn initial(&self) -> Option<&O::Data> {
                $crate::clients::channels::if_sized(&self.output)
            }
        }

        $crate::persist::persist!(
            [I: Signal<Data: Channels>, O: Signal<Data: Channels>] $client<I, O>:
            input, output $(, $field)*
        );
    };
}
use numerical;
