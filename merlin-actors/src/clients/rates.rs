//! Clients for actors whose two periods differ.

use std::marker::PhantomData;

use merlin_core::value::ValueMapper;

use super::channels::{combine, like};
use super::{Channels, numerical};
use crate::persist::persist;
use crate::{ClientError, Read, Signal, Step, Update, Write};

/// Passes on the latest sample of any payload, which decimates a signal or holds it.
#[derive(Clone, Debug)]
pub struct Sampler<U: Signal> {
    sample: U::Data,
    has_initial: bool,
    signal: PhantomData<U>,
}

impl<U: Signal> Sampler<U> {
    /// A sampler with no initial output.
    pub fn new() -> Self {
        Self { sample: Default::default(), has_initial: false, signal: PhantomData }
    }

    /// Starts from this output.
    #[must_use]
    pub fn starting_at(self, sample: U::Data) -> Self {
        Self { sample, has_initial: true, ..self }
    }
}

impl<U: Signal> Default for Sampler<U> {
    fn default() -> Self {
        Self::new()
    }
}

impl<U: Signal> Update for Sampler<U> {
    type Inputs = (U,);
    type Outputs = (U,);
}

impl<U: Signal> Read<U> for Sampler<U> {
    #[inline]
    fn read(&mut self, sample: &U::Data) {
        self.sample.clone_from(sample);
    }
}

impl<U: Signal> Write<U> for Sampler<U> {
    #[inline]
    fn write(&self) -> &U::Data {
        &self.sample
    }

    fn initial(&self) -> Option<&U::Data> {
        self.has_initial.then_some(&self.sample)
    }
}

persist!([U: Signal<Data: ValueMapper>] Sampler<U>: sample);

/// Decimates by averaging: each output is the mean of the inputs since the one before.
#[derive(Clone, Debug)]
pub struct Average<I: Signal, O: Signal> {
    /// The input at the start of the output period, and the sum of those after it. A plain link's
    /// window ends with the next such start, and a bootstrapped link's just before it.
    first: I::Data,
    rest: I::Data,
    input: I::Data,
    output: O::Data,
}

impl<I: Signal, O: Signal> Average<I, O> {
    /// An average that starts at zero.
    pub fn new() -> Self {
        let (first, rest, input, output) = Default::default();
        Self { first, rest, input, output }
    }
}

impl<I: Signal, O: Signal> Default for Average<I, O> {
    fn default() -> Self {
        Self::new()
    }
}

impl<I: Signal<Data: Channels>, O: Signal<Data = I::Data>> Update for Average<I, O> {
    type Inputs = (I,);
    type Outputs = (O,);

    #[inline]
    fn update(&mut self, step: Step) -> Result<(), ClientError> {
        let window = if step.periods.decimates() { step.ratio() } else { 1 };
        combine(&mut self.rest, &self.input, |sum, u| sum + u)?;
        if step.phase() == 0 {
            let count = window.min(step.index() + 1) as f64;
            combine(&mut self.output, &self.rest, |_, sum| sum / count)?;
            self.first.clone_from(&self.input);
            like(&mut self.rest, &self.input)?.fill(0.0);
        } else if step.phase() == window - 1 {
            self.output.clone_from(&self.first);
            combine(&mut self.output, &self.rest, |first, rest| (first + rest) / window as f64)?;
        }
        Ok(())
    }
}

numerical!(Average: first, rest);

/// Upsamples along a straight line from the previous input to the latest, which it reaches one
/// input period late.
#[derive(Clone, Debug)]
pub struct FirstOrderHold<I: Signal, O: Signal> {
    from: I::Data,
    to: I::Data,
    input: I::Data,
    output: O::Data,
}

impl<I: Signal, O: Signal> FirstOrderHold<I, O> {
    /// A hold that is flat during its first input period.
    pub fn new() -> Self {
        let (from, to, input, output) = Default::default();
        Self { from, to, input, output }
    }
}

impl<I: Signal, O: Signal> Default for FirstOrderHold<I, O> {
    fn default() -> Self {
        Self::new()
    }
}

impl<I: Signal<Data: Channels>, O: Signal<Data = I::Data>> Update for FirstOrderHold<I, O> {
    type Inputs = (I,);
    type Outputs = (O,);

    #[inline]
    fn update(&mut self, step: Step) -> Result<(), ClientError> {
        self.from.clone_from(if step.index() == 0 { &self.input } else { &self.to });
        self.output.clone_from(&self.from);
        combine(&mut self.to, &self.input, |_, u| u)
    }

    #[inline]
    fn interpolate(&mut self, step: Step) {
        let share = step.phase() as f64 / step.ratio() as f64;
        let ends = self.from.channels().iter().zip(self.to.channels());
        for (y, (from, to)) in self.output.channels_mut(0).iter_mut().zip(ends) {
            *y = from + share * (to - from);
        }
    }
}

numerical!(FirstOrderHold: from, to);

/// Upsamples by holding each input for some output periods, then writing zeros.
#[derive(Clone, Debug)]
pub struct Pulse<I: Signal, O: Signal> {
    /// For how many output periods an input is held.
    pub width: u64,
    input: I::Data,
    output: O::Data,
}

impl<I: Signal, O: Signal> Pulse<I, O> {
    /// Holds each input for `width` output periods.
    pub fn new(width: u64) -> Self {
        Self { width, input: Default::default(), output: Default::default() }
    }
}

impl<I: Signal<Data: Channels>, O: Signal<Data = I::Data>> Update for Pulse<I, O> {
    type Inputs = (I,);
    type Outputs = (O,);

    #[inline]
    fn update(&mut self, _: Step) -> Result<(), ClientError> {
        combine(&mut self.output, &self.input, |_, u| if self.width > 0 { u } else { 0.0 })
    }

    #[inline]
    fn interpolate(&mut self, step: Step) {
        if step.phase() >= self.width {
            self.output.channels_mut(0).fill(0.0);
        }
    }
}

numerical!(Pulse: width);
