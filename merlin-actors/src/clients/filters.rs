use std::f64::consts::TAU;

use super::channels::{combine, like};
use super::{Channels, numerical};
use crate::{ClientError, Signal, Step, Update};

/// A first-order low-pass filter: `y += g · (u - y)`, once per update.
#[derive(Clone, Debug)]
pub struct LowPass<I: Signal, O: Signal> {
    /// `g`, between 0 and 1.
    pub gain: f64,
    /// A corner frequency, until the first update tells the step and so turns it into a gain.
    corner: Option<f64>,
    input: I::Data,
    output: O::Data,
}

impl<I: Signal, O: Signal> LowPass<I, O> {
    /// A filter with this `g`, which starts at zero.
    pub fn new(gain: f64) -> Self {
        Self { gain, corner: None, input: Default::default(), output: Default::default() }
    }

    /// A filter whose first update sets `g = 1 - exp(-2π · hertz · step)`.
    pub fn with_corner(hertz: f64) -> Self {
        Self { corner: Some(hertz), ..Self::new(0.0) }
    }

    /// Starts from this output.
    #[must_use]
    pub fn starting_at(self, output: O::Data) -> Self {
        Self { output, ..self }
    }
}

impl<I: Signal<Data: Channels>, O: Signal<Data = I::Data>> Update for LowPass<I, O> {
    type Inputs = (I,);
    type Outputs = (O,);

    #[inline]
    fn update(&mut self, step: Step) -> Result<(), ClientError> {
        if let Some(hertz) = self.corner.take() {
            self.gain = -(-TAU * hertz * step.length().as_secs_f64()).exp_m1();
        }
        combine(&mut self.output, &self.input, |y, u| y + self.gain * (u - y))
    }
}

numerical!(LowPass: gain, corner);

/// A recursive filter: `y[k] = Σ b[i] · u[k - i] - Σ a[i] · y[k - 1 - i]`, from rest.
#[derive(Clone, Debug)]
pub struct Iir<I: Signal, O: Signal> {
    b: Vec<f64>,
    a: Vec<f64>,
    /// For each channel, what the past adds to each coming output (transposed direct form II).
    pending: Vec<f64>,
    input: I::Data,
    output: O::Data,
}

impl<I: Signal, O: Signal> Iir<I, O> {
    /// A filter with these coefficients. `a` leaves out the denominator's leading 1.
    pub fn new(b: impl Into<Vec<f64>>, a: impl Into<Vec<f64>>) -> Self {
        let (mut b, mut a) = (b.into(), a.into());
        let order = a.len().max(b.len().saturating_sub(1)).max(1);
        b.resize(order + 1, 0.0);
        a.resize(order, 0.0);
        let (pending, input, output) = Default::default();
        Self { b, a, pending, input, output }
    }
}

impl<I: Signal<Data: Channels>, O: Signal<Data = I::Data>> Update for Iir<I, O> {
    type Inputs = (I,);
    type Outputs = (O,);

    fn update(&mut self, _: Step) -> Result<(), ClientError> {
        let (order, output) = (self.a.len(), like(&mut self.output, &self.input)?);
        self.pending.resize(order * output.len(), 0.0);
        let channels = output.iter_mut().zip(self.input.channels());
        for ((y, u), pending) in channels.zip(self.pending.chunks_exact_mut(order)) {
            *y = self.b[0] * u + pending[0];
            for i in 0..order {
                let later = pending.get(i + 1).unwrap_or(&0.0);
                pending[i] = self.b[i + 1] * u - self.a[i] * *y + later;
            }
        }
        Ok(())
    }
}

numerical!(Iir: pending);

/// Holds each channel until its input strays from it by more than a band.
#[derive(Clone, Debug)]
pub struct Deadband<I: Signal, O: Signal> {
    /// The greatest difference that is ignored.
    pub band: f64,
    input: I::Data,
    output: O::Data,
}

impl<I: Signal, O: Signal> Deadband<I, O> {
    /// Passes the first input, and then each that is more than `band` from the output.
    pub fn new(band: f64) -> Self {
        Self { band, input: Default::default(), output: Default::default() }
    }
}

impl<I: Signal<Data: Channels>, O: Signal<Data = I::Data>> Update for Deadband<I, O> {
    type Inputs = (I,);
    type Outputs = (O,);

    #[inline]
    fn update(&mut self, step: Step) -> Result<(), ClientError> {
        let holds = |y: f64, u: f64| step.index() > 0 && (u - y).abs() <= self.band;
        combine(&mut self.output, &self.input, |y, u| if holds(y, u) { y } else { u })
    }
}

numerical!(Deadband: band);
