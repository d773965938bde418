//! Clients with no inputs.

use std::f64::consts::TAU;
use std::sync::Arc;

use merlin_core::random::generator::{Draws, Stream, mix};
use merlin_core::value::ValueMapper;

use super::Channels;
use super::channels::{if_sized, same_width};
use crate::persist::persist;
use crate::{ClientError, Signal, Step, Update, Write};

/// Plays a list of samples of any payload, then ends the run. It has no initial output.
#[derive(Clone, Debug)]
pub struct Source<U: Signal> {
    samples: Arc<[U::Data]>,
    played: usize,
}

impl<U: Signal> Source<U> {
    /// Plays these samples, one per update.
    pub fn new(samples: impl IntoIterator<Item = U::Data>) -> Self {
        Self { samples: samples.into_iter().collect(), played: 0 }
    }
}

impl<U: Signal> Update for Source<U> {
    type Inputs = ();
    type Outputs = (U,);

    #[inline]
    fn update(&mut self, _: Step) -> Result<(), ClientError> {
        self.played += 1;
        Ok(())
    }

    #[inline]
    fn remaining(&self) -> Option<u64> {
        Some(self.samples.len().saturating_sub(self.played) as u64)
    }
}

impl<U: Signal> Write<U> for Source<U> {
    #[inline]
    fn write(&self) -> &U::Data {
        &self.samples[self.played - 1]
    }

    fn initial(&self) -> Option<&U::Data> {
        None
    }
}

persist!([U: Signal] Source<U>: played);

/// The signal of a [`Timer`]. It carries nothing.
#[derive(Clone, Copy, Debug)]
pub struct Tick;

impl Signal for Tick {
    type Data = ();

    fn name() -> String {
        "Tick".into()
    }
}

/// Writes a number of [`Tick`]s, then ends the run.
#[derive(Clone, Debug)]
pub struct Timer {
    /// How many are still to come.
    pub ticks: u64,
}

impl Timer {
    /// Ticks exactly this many times.
    pub fn new(ticks: u64) -> Self {
        Self { ticks }
    }
}

impl Update for Timer {
    type Inputs = ();
    type Outputs = (Tick,);

    #[inline]
    fn update(&mut self, _: Step) -> Result<(), ClientError> {
        self.ticks -= 1;
        Ok(())
    }

    #[inline]
    fn remaining(&self) -> Option<u64> {
        Some(self.ticks)
    }
}

impl Write<Tick> for Timer {
    #[inline]
    fn write(&self) -> &() {
        &()
    }
}

persist!([] Timer: ticks);

/// A function of the time in seconds. `+` adds two.
#[derive(Clone, Debug, PartialEq)]
pub struct Wave(Vec<Term>);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Term {
    Ramp { start: f64, slope: f64 },
    Step { height: f64, at: f64 },
    Sigmoid { height: f64, at: f64, width: f64 },
    Chirp { amplitude: f64, hertz: f64, hertz_per_second: f64, phase: f64 },
    Noise { deviation: f64, seed: u64 },
}

impl Wave {
    /// Always `value`.
    pub fn constant(value: f64) -> Self {
        Self::ramp(value, 0.0)
    }

    /// `start + slope · t`.
    pub fn ramp(start: f64, slope: f64) -> Self {
        Self(vec![Term::Ramp { start, slope }])
    }

    /// Zero before the time `at`, and `height` from then on.
    pub fn step(height: f64, at: f64) -> Self {
        Self(vec![Term::Step { height, at }])
    }

    /// `height / (1 + exp((at - t) / width))`.
    pub fn sigmoid(height: f64, at: f64, width: f64) -> Self {
        Self(vec![Term::Sigmoid { height, at, width }])
    }

    /// `amplitude · sin(2π · (hertz · t + phase))`, so the phase is in cycles.
    pub fn sine(amplitude: f64, hertz: f64, phase: f64) -> Self {
        Self(vec![Term::Chirp { amplitude, hertz, hertz_per_second: 0.0, phase }])
    }

    /// A sine whose frequency starts at `hertz` and changes steadily.
    pub fn chirp(amplitude: f64, hertz: f64, hertz_per_second: f64) -> Self {
        Self(vec![Term::Chirp { amplitude, hertz, hertz_per_second, phase: 0.0 }])
    }

    /// Gaussian white noise. Each seed and channel has a sequence of its own.
    pub fn noise(deviation: f64, seed: u64) -> Self {
        Self(vec![Term::Noise { deviation, seed }])
    }
}

impl std::ops::Add for Wave {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self([self.0, other.0].concat())
    }
}

impl Term {
    #[inline]
    fn at(self, step: Step, channel: u64) -> f64 {
        let t = step.time().as_secs_f64();
        match self {
            Self::Ramp { start, slope } => start + slope * t,
            Self::Step { height, at } if t >= at => height,
            Self::Step { .. } => 0.0,
            Self::Sigmoid { height, at, width } => height / (1.0 + ((at - t) / width).exp()),
            Self::Chirp { amplitude, hertz, hertz_per_second, phase } => {
                amplitude * (TAU * ((hertz + hertz_per_second * t / 2.0) * t + phase).fract()).sin()
            }
            Self::Noise { deviation, seed } => {
                // Noise is a hash of its position, so it has no state to save.
                deviation * Stream::new(mix(mix(mix(seed, 1), channel), step.index())).normal()
            }
        }
    }
}

/// Samples a [`Wave`] for each channel, without end.
#[derive(Clone, Debug)]
pub struct Generator<U: Signal> {
    waves: Vec<Wave>,
    output: U::Data,
}

impl<U: Signal<Data: Channels>> Generator<U> {
    /// Takes one wave for each channel.
    pub fn new(waves: impl Into<Vec<Wave>>) -> Self {
        let (waves, mut output) = (waves.into(), U::Data::default());
        output.channels_mut(waves.len());
        Self { waves, output }
    }
}

impl<U: Signal<Data: Channels>> Update for Generator<U> {
    type Inputs = ();
    type Outputs = (U,);

    #[inline]
    fn update(&mut self, step: Step) -> Result<(), ClientError> {
        let output = self.output.channels_mut(self.waves.len());
        same_width(output.len(), self.waves.len())?;
        for (channel, (y, wave)) in (0..).zip(output.iter_mut().zip(&self.waves)) {
            *y = wave.0.iter().map(|term| term.at(step, channel)).sum();
        }
        Ok(())
    }
}

impl<U: Signal<Data: Channels>> Write<U> for Generator<U> {
    #[inline]
    fn write(&self) -> &U::Data {
        &self.output
    }

    fn initial(&self) -> Option<&U::Data> {
        if_sized(&self.output)
    }
}

persist!([U: Signal<Data: ValueMapper>] Generator<U>: output);
