//! The traits that a client implements.

pub(crate) mod ports;

use merlin_core::time::Duration;

use self::ports::{Inputs, Outputs};
use crate::Signal;

/// Why a client could not go on. `?` turns any error into one, and `.into()` any text.
pub type ClientError = Box<dyn std::error::Error + Send + Sync>;

/// The state and behaviour of an actor.
///
/// In each of its input periods, an actor [reads](Read) every input in the order listed, then
/// updates. In each of its output periods, it [writes](Write) every output.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a client",
    note = "a client implements `Update`, with `Read` for each input and `Write` for each output"
)]
pub trait Update: Send + Sized + 'static {
    /// The signals that it reads, as a tuple of up to twelve.
    type Inputs: Inputs<Self>;
    /// The signals that it writes, as a tuple of up to twelve.
    type Outputs: Outputs<Self>;

    /// Advances the state by one input period.
    fn update(&mut self, step: Step) -> Result<(), ClientError> {
        let _ = step;
        Ok(())
    }

    /// Prepares an output that falls between two updates, which happens when the output period
    /// is the shorter one. Doing nothing holds the last sample.
    fn interpolate(&mut self, step: Step) {
        let _ = step;
    }

    /// How many more updates the client is sure to make, or `None` if it never ends a run.
    ///
    /// `Some(0)` ends the run. The question is asked again as the client advances, so one that
    /// cannot see its end coming answers `Some(1)` until it is done. Other actors work ahead on
    /// the strength of the answer, so going back on it is an error.
    ///
    /// Sample counts are the same on every run:
    ///
    /// - A source ends the run before the step for which it has no sample.
    /// - An actor with inputs ends the run by refusing them, so the step that made those samples
    ///   completes.
    /// - Actors downstream of the one that ended also take the samples that bootstraps held back.
    ///   `run_for` cuts those off.
    fn remaining(&self) -> Option<u64> {
        None
    }
}

/// A client's input for the signal `U`.
#[diagnostic::on_unimplemented(message = "`{Self}` does not implement `Read<{U}>`")]
pub trait Read<U: Signal> {
    /// Takes in a sample, which all its readers share.
    fn read(&mut self, sample: &U::Data);
}

/// A client's output for the signal `U`.
///
/// A sample is copied once, into memory that its link reuses, and all readers share that copy. Wrap
/// a payload in an `Arc` to avoid even that copy.
#[diagnostic::on_unimplemented(message = "`{Self}` does not implement `Write<{U}>`")]
pub trait Write<U: Signal> {
    /// The present sample.
    fn write(&self) -> &U::Data;

    /// The sample that a bootstrap sends before the first update, if the client has one.
    fn initial(&self) -> Option<&U::Data> {
        Some(self.write())
    }
}

/// Maps base steps to time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    /// The time of step 0.
    pub origin: Duration,
    pub base: Duration,
}

impl Clock {
    #[inline]
    pub(crate) fn span(self, steps: u64) -> Duration {
        self.base * steps.cast_signed()
    }

    #[inline]
    pub(crate) fn time(self, step: u64) -> Duration {
        self.origin + self.span(step)
    }
}

/// An actor's input and output periods, in base steps. One divides the other.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Periods {
    pub input: u64,
    pub output: u64,
}

impl Periods {
    #[inline]
    pub(crate) fn shorter(self) -> u64 {
        self.input.min(self.output)
    }

    #[inline]
    pub(crate) fn ratio(self) -> u64 {
        self.input.max(self.output) / self.shorter()
    }

    #[inline]
    pub(crate) fn decimates(self) -> bool {
        self.output > self.input
    }
}

/// Where a client is in time.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub(crate) number: u64,
    pub(crate) periods: Periods,
    pub(crate) clock: Clock,
}

impl Step {
    /// The time since the start of the run, or inside a mission since the start of the plan.
    #[inline]
    pub fn time(self) -> Duration {
        self.clock.time(self.number)
    }

    /// The time from one of this client's updates to the next.
    #[inline]
    pub fn length(self) -> Duration {
        self.clock.span(self.periods.input)
    }

    /// Which of this client's updates this is, or follows, counting from 0.
    #[inline]
    pub fn index(self) -> u64 {
        self.number / self.periods.input
    }

    /// How many times the actor's shorter period fits in its longer one.
    #[inline]
    pub fn ratio(self) -> u64 {
        self.periods.ratio()
    }

    /// How far into the longer period this step is, from 0 up to but excluding [`Step::ratio`].
    #[inline]
    pub fn phase(self) -> u64 {
        self.number / self.periods.shorter() % self.ratio()
    }
}
