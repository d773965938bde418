use std::fmt;

use merlin_core::value::ValueMapper;

use crate::persist::persist;
use crate::{Read, Signal, Update, Write};

/// Applies a closure to each sample. It has no initial output.
#[derive(Clone)]
pub struct Function<I, O: Signal, F> {
    function: F,
    output: O::Data,
    input: std::marker::PhantomData<I>,
}

impl<I: Signal, O: Signal, F: Fn(&I::Data) -> O::Data> Function<I, O, F> {
    /// Writes `function(sample)`.
    pub fn new(function: F) -> Self {
        Self { function, output: Default::default(), input: std::marker::PhantomData }
    }
}

impl<I: Signal, O: Signal, F> Update for Function<I, O, F>
where
    F: Fn(&I::Data) -> O::Data + Send + 'static,
{
    type Inputs = (I,);
    type Outputs = (O,);
}

impl<I: Signal, O: Signal, F: Fn(&I::Data) -> O::Data> Read<I> for Function<I, O, F> {
    #[inline]
    fn read(&mut self, sample: &I::Data) {
        self.output = (self.function)(sample);
    }
}

impl<I, O: Signal, F> Write<O> for Function<I, O, F> {
    #[inline]
    fn write(&self) -> &O::Data {
        &self.output
    }

    fn initial(&self) -> Option<&O::Data> {
        None
    }
}

impl<I, O: Signal, F> fmt::Debug for Function<I, O, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Function").finish_non_exhaustive()
    }
}

persist!(
    [I: Signal, O: Signal<Data: ValueMapper>, F: Clone + Send + 'static] Function<I, O, F>: output
);
