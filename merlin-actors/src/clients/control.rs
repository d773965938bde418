use super::channels::{combine, like};
use super::{Channels, numerical};
use crate::{ClientError, Signal, Step, Update};

/// `y = leak · y + gain · u`, once per update.
#[derive(Clone, Debug)]
pub struct Integrator<I: Signal, O: Signal> {
    /// The share of each input that is added.
    pub gain: f64,
    /// The share of the output that is kept.
    pub leak: f64,
    input: I::Data,
    output: O::Data,
}

impl<I: Signal, O: Signal> Integrator<I, O> {
    /// Starts at zero and keeps all that it has added.
    pub fn new(gain: f64) -> Self {
        Self { gain, leak: 1.0, input: Default::default(), output: Default::default() }
    }

    /// Keeps only this share of the output at each update.
    #[must_use]
    pub fn leak(self, leak: f64) -> Self {
        Self { leak, ..self }
    }

    /// Starts from this output.
    #[must_use]
    pub fn starting_at(self, output: O::Data) -> Self {
        Self { output, ..self }
    }
}

impl<I: Signal<Data: Channels>, O: Signal<Data = I::Data>> Update for Integrator<I, O> {
    type Inputs = (I,);
    type Outputs = (O,);

    #[inline]
    fn update(&mut self, _: Step) -> Result<(), ClientError> {
        combine(&mut self.output, &self.input, |y, u| self.leak * y + self.gain * u)
    }
}

numerical!(Integrator: gain, leak);

/// `y = kp · e + ∫ ki · e dt + kd · de/dt` for the error `e`, with time in seconds.
///
/// The integral includes the present sample, and grows only until the output reaches a limit.
/// The derivative is a backward difference, and zero at the first update. Changing `ki` makes no
/// jump in the output.
#[derive(Clone, Debug)]
pub struct Pid<I: Signal, O: Signal> {
    /// The proportional gain.
    pub kp: f64,
    /// The integral gain.
    pub ki: f64,
    /// The derivative gain.
    pub kd: f64,
    /// The least output, if there is one.
    pub min: Option<f64>,
    /// The greatest output, if there is one.
    pub max: Option<f64>,
    integral: I::Data,
    previous: I::Data,
    input: I::Data,
    output: O::Data,
}

impl<I: Signal, O: Signal> Pid<I, O> {
    /// A controller with these gains and no limits.
    pub fn new(kp: f64, ki: f64, kd: f64) -> Self {
        let (integral, previous, input, output) = Default::default();
        Self { kp, ki, kd, min: None, max: None, integral, previous, input, output }
    }

    /// Keeps the output within a range.
    #[must_use]
    pub fn limits(self, range: std::ops::RangeInclusive<f64>) -> Self {
        Self { min: Some(*range.start()), max: Some(*range.end()), ..self }
    }
}

impl<I: Signal<Data: Channels>, O: Signal<Data = I::Data>> Update for Pid<I, O> {
    type Inputs = (I,);
    type Outputs = (O,);

    #[inline]
    fn update(&mut self, step: Step) -> Result<(), ClientError> {
        let (min, max) = (self.min.unwrap_or(f64::NEG_INFINITY), self.max.unwrap_or(f64::INFINITY));
        if min.partial_cmp(&max).is_none_or(std::cmp::Ordering::is_gt) {
            return Err(format!("no output lies between the limits {min} and {max}").into());
        }
        let dt = step.length().as_secs_f64();
        let kd = if step.index() == 0 { 0.0 } else { self.kd / dt };
        let output = like(&mut self.output, &self.input)?;
        let integral = like(&mut self.integral, &self.input)?;
        let previous = like(&mut self.previous, &self.input)?;
        for (channel, &error) in self.input.channels().iter().enumerate() {
            let direct = self.kp * error + kd * (error - previous[channel]);
            let held = integral[channel];
            let free = held + self.ki * error * dt;
            integral[channel] = free.clamp(held.min(min - direct), held.max(max - direct));
            output[channel] = (direct + integral[channel]).clamp(min, max);
            previous[channel] = error;
        }
        Ok(())
    }
}

numerical!(Pid: kp, ki, kd, min, max, integral, previous);
