use std::marker::PhantomData;

use super::channels::{combine, if_sized, same_width};
use super::{Channels, numerical};
use crate::client::ports::{Inputs, Signals};
use crate::persist::persist;
use crate::{ClientError, Read, Signal, Step, Update, Write};

/// `y = gain · u`.
#[derive(Clone, Debug)]
pub struct Gain<I: Signal, O: Signal> {
    /// The factor.
    pub gain: f64,
    input: I::Data,
    output: O::Data,
}

impl<I: Signal, O: Signal> Gain<I, O> {
    /// Multiplies every channel by `gain`.
    pub fn new(gain: f64) -> Self {
        Self { gain, input: Default::default(), output: Default::default() }
    }
}

impl<I: Signal<Data: Channels>, O: Signal<Data = I::Data>> Update for Gain<I, O> {
    type Inputs = (I,);
    type Outputs = (O,);

    #[inline]
    fn update(&mut self, _: Step) -> Result<(), ClientError> {
        combine(&mut self.output, &self.input, |_, u| self.gain * u)
    }
}

numerical!(Gain: gain);

/// `y = M · u`.
#[derive(Clone, Debug)]
pub struct MatrixGain<I: Signal, O: Signal> {
    /// The matrix. It has a row for each channel of the output and a column for each of the input.
    pub rows: Vec<Vec<f64>>,
    input: I::Data,
    output: O::Data,
}

impl<I: Signal, O: Signal<Data: Channels>> MatrixGain<I, O> {
    /// Multiplies by the matrix with these rows.
    pub fn new(rows: impl IntoIterator<Item: Into<Vec<f64>>>) -> Self {
        let rows: Vec<_> = rows.into_iter().map(Into::into).collect();
        let mut output = O::Data::default();
        output.channels_mut(rows.len());
        Self { rows, input: Default::default(), output }
    }
}

impl<I: Signal<Data: Channels>, O: Signal<Data: Channels>> Update for MatrixGain<I, O> {
    type Inputs = (I,);
    type Outputs = (O,);

    fn update(&mut self, _: Step) -> Result<(), ClientError> {
        let (input, output) = (self.input.channels(), self.output.channels_mut(self.rows.len()));
        same_width(self.rows.len(), output.len())?;
        for (y, row) in output.iter_mut().zip(&self.rows) {
            same_width(row.len(), input.len())?;
            *y = dot(row, input);
        }
        Ok(())
    }
}

numerical!(MatrixGain: rows);

/// Keeps eight partial sums, since a single one would forbid vector instructions.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..8 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

/// The weighted sum of a tuple of signals, as in `Sum::<(Target, Position), _>::new([1.0, -1.0])`.
#[derive(Clone, Debug)]
pub struct Sum<Terms, O: Signal> {
    weights: Vec<f64>,
    /// How many terms this step has added so far.
    added: usize,
    /// The width of a term that did not fit.
    misfit: Option<usize>,
    output: O::Data,
    terms: PhantomData<Terms>,
}

impl<Terms: Signals, O: Signal> Sum<Terms, O> {
    /// Multiplies each term by its weight.
    pub fn new<const N: usize>(weights: [f64; N]) -> Self {
        const { assert!(N == Terms::COUNT, "a sum needs one weight for each of its terms") };
        let (weights, output) = (weights.into(), Default::default());
        Self { weights, added: 0, misfit: None, output, terms: PhantomData }
    }
}

impl<Terms: Inputs<Self>, O: Signal<Data: Channels>> Update for Sum<Terms, O> {
    type Inputs = Terms;
    type Outputs = (O,);

    #[inline]
    fn update(&mut self, _: Step) -> Result<(), ClientError> {
        self.added = 0;
        self.misfit.map_or(Ok(()), |width| same_width(self.output.channels().len(), width))
    }
}

impl<Terms, U: Signal<Data = O::Data>, O: Signal<Data: Channels>> Read<U> for Sum<Terms, O> {
    #[inline]
    fn read(&mut self, sample: &U::Data) {
        let (weight, first) = (self.weights[self.added], self.added == 0);
        let add = |sum, term| if first { weight * term } else { sum + weight * term };
        if combine(&mut self.output, sample, add).is_err() {
            self.misfit = Some(sample.channels().len());
        }
        self.added += 1;
    }
}

impl<Terms, O: Signal<Data: Channels>> Write<O> for Sum<Terms, O> {
    #[inline]
    fn write(&self) -> &O::Data {
        &self.output
    }

    fn initial(&self) -> Option<&O::Data> {
        if_sized(&self.output)
    }
}

persist!([Terms: Signals + Clone, O: Signal<Data: Channels>] Sum<Terms, O>: output);
