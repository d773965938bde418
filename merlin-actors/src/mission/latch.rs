use std::marker::PhantomData;

use merlin_core::value::{DecodeError, Encoder, Value, ValueMapper};

use crate::client::ports::{Inputs, Outputs};
use crate::{Persist, Read, Signal, Update, Write};

/// Holds a sample that passes from the mission to the network, or the other way.
#[derive(Clone)]
pub(super) struct Latch<U: Signal, In, Out> {
    pub sample: U::Data,
    ports: PhantomData<(In, Out)>,
}

impl<U: Signal, In, Out> Latch<U, In, Out> {
    pub(super) fn new() -> Self {
        Self { sample: Default::default(), ports: PhantomData }
    }
}

impl<U: Signal, In: Inputs<Self>, Out: Outputs<Self>> Update for Latch<U, In, Out> {
    type Inputs = In;
    type Outputs = Out;
}

impl<U: Signal, In, Out> Read<U> for Latch<U, In, Out> {
    fn read(&mut self, sample: &U::Data) {
        self.sample.clone_from(sample);
    }
}

impl<U: Signal, In, Out> Write<U> for Latch<U, In, Out> {
    fn write(&self) -> &U::Data {
        &self.sample
    }

    fn initial(&self) -> Option<&U::Data> {
        None
    }
}

/// The state is the bare sample, so feeding a latch is restoring it.
impl<U: Signal<Data: ValueMapper>, In, Out> Persist for Latch<U, In, Out>
where
    Self: Clone + Send + 'static,
{
    fn save(&self, out: &mut dyn Encoder) {
        self.sample.save(out);
    }

    fn restore(&mut self, saved: &Value) -> Result<(), DecodeError> {
        self.sample.restore(saved)
    }
}
