//! The course of a continuous value.

mod arithmetic;
mod turns;

use smallvec::SmallVec;

use crate::auto_value_mapper;
use crate::time::Duration;

/// Up to a parabola is stored inline.
type Coefficients = SmallVec<[f64; 3]>;

/// `length` coefficients, of which `nth` gives each. Collecting them takes several times as long.
#[inline]
fn filled(length: usize, nth: impl Fn(usize) -> f64) -> Coefficients {
    match length {
        1 => SmallVec::from_buf_and_len([nth(0), 0.0, 0.0], 1),
        2 => SmallVec::from_buf_and_len([nth(0), nth(1), 0.0], 2),
        3 => SmallVec::from_buf([nth(0), nth(1), nth(2)]),
        _ => collected(length, &nth),
    }
}

#[cold]
fn collected(length: usize, nth: &dyn Fn(usize) -> f64) -> Coefficients {
    (0..length).map(nth).collect()
}

/// A polynomial in the seconds since an instant, its *epoch*.
///
/// Being tied to an instant, it is never stepped through time, so rounding does not build up.
///
/// ```
/// use merlin_core::resources::Polynomial;
/// use merlin_core::time::TimeUnits;
///
/// let height = Polynomial::new(10.seconds(), [100.0, 0.0, -5.0]);
/// assert_eq!(height.at(12.seconds()), 80.0);
/// assert_eq!(height.derivative().at(12.seconds()), -20.0);
/// ```
#[derive(Debug, PartialEq)]
pub struct Polynomial {
    /// Zero for a constant, so that equal constants compare equal.
    epoch: Duration,
    /// Lowest power first. Never empty, and only a constant may end in zero.
    coefficients: Coefficients,
}

impl Polynomial {
    /// The polynomial with these coefficients, lowest power first.
    pub fn new(epoch: Duration, coefficients: impl IntoIterator<Item = f64>) -> Self {
        let coefficients: Coefficients = coefficients.into_iter().collect();
        if coefficients.is_empty() {
            Self::constant(0.0)
        } else {
            Self::trimmed(epoch, coefficients)
        }
    }

    /// A value that does not change.
    #[inline]
    pub fn constant(value: f64) -> Self {
        Self::line(Duration::ZERO, value, 0.0)
    }

    /// What has `value` at `epoch` and changes by `rate` each second.
    #[inline]
    pub fn line(epoch: Duration, value: f64, rate: f64) -> Self {
        let (epoch, length) = if rate == 0.0 { (Duration::ZERO, 1) } else { (epoch, 2) };
        Self { epoch, coefficients: SmallVec::from_buf_and_len([value, rate, 0.0], length) }
    }

    #[inline]
    fn trimmed(epoch: Duration, mut coefficients: Coefficients) -> Self {
        while let [_, .., 0.0] = *coefficients {
            coefficients.pop();
        }
        let length = coefficients.len();
        Self { epoch: if length == 1 { Duration::ZERO } else { epoch }, coefficients }
    }

    /// The instant from which its seconds count.
    pub fn epoch(&self) -> Duration {
        self.epoch
    }

    /// The coefficients, lowest power first.
    #[inline]
    pub fn coefficients(&self) -> &[f64] {
        &self.coefficients
    }

    /// The highest power, which is 0 for any constant.
    #[inline]
    pub fn degree(&self) -> usize {
        self.coefficients.len() - 1
    }

    /// The value at an instant.
    #[inline]
    pub fn at(&self, time: Duration) -> f64 {
        match *self.coefficients {
            [value] => value,
            [value, rate] => rate * self.seconds_to(time) + value,
            ref all => {
                let seconds = self.seconds_to(time);
                all.iter().rev().fold(0.0, |value, c| value * seconds + c)
            }
        }
    }

    /// The change per second at an instant.
    #[inline(always)]
    pub fn rate_at(&self, time: Duration) -> f64 {
        match *self.coefficients {
            [_] => 0.0,
            [_, rate] => rate,
            [_, rate, bend] => 2.0 * bend * self.seconds_to(time) + rate,
            _ => self.rate_of_curve(time),
        }
    }

    #[cold]
    fn rate_of_curve(&self, time: Duration) -> f64 {
        self.derivative().at(time)
    }

    /// The change per second.
    #[inline]
    #[must_use]
    pub fn derivative(&self) -> Self {
        match *self.coefficients {
            [_] => Self::constant(0.0),
            ref all => {
                let nth = |power: usize| all[power + 1] * (power + 1) as f64;
                Self::trimmed(self.epoch, filled(all.len() - 1, nth))
            }
        }
    }

    /// What has `value` at `time` and changes at this rate.
    #[inline]
    #[must_use]
    pub fn integral(&self, time: Duration, value: f64) -> Self {
        if let [rate] = *self.coefficients {
            return Self::line(time, value, rate);
        }
        let rate = self.about(time);
        let nth = |power: usize| if power == 0 { value } else { rate[power - 1] / power as f64 };
        Self::trimmed(time, filled(rate.len() + 1, nth))
    }

    /// Adds another to this one. Most terms of a long sum are at rest.
    #[inline(always)]
    pub(crate) fn include(&mut self, term: &Self) {
        match *term.coefficients {
            [value] => self.coefficients[0] += value,
            _ => self.include_moving(term),
        }
    }

    fn include_moving(&mut self, term: &Self) {
        *self = &*self + term;
    }

    /// The same course, run `delay` later.
    pub(crate) fn delayed(&self, delay: Duration) -> Self {
        Self::trimmed(self.epoch + delay, self.coefficients.clone())
    }

    /// A size that the value does not exceed between two instants.
    pub(crate) fn bound(&self, start: Duration, end: Duration) -> f64 {
        let middle = start + (end - start) / 2;
        let reach = (end - middle).as_secs_f64();
        self.about(middle).iter().rev().fold(0.0, |bound, c| bound * reach + c.abs())
    }

    /// About how far rounding may move the value at an instant.
    pub(crate) fn rounding_at(&self, time: Duration) -> f64 {
        let seconds = self.seconds_to(time).abs();
        f64::EPSILON * self.coefficients.iter().rev().fold(0.0, |size, c| size * seconds + c.abs())
    }

    /// The integral over seconds between two instants.
    pub(crate) fn area(&self, start: Duration, end: Duration) -> f64 {
        self.integral(start, 0.0).at(end)
    }

    /// Applies a scaling to each coefficient.
    #[inline]
    pub(crate) fn scaled(&self, scale: impl Fn(f64) -> f64) -> Self {
        let all = self.coefficients();
        Self::trimmed(self.epoch, filled(all.len(), |power| scale(all[power])))
    }

    #[inline]
    fn seconds_to(&self, time: Duration) -> f64 {
        time.saturating_add(-self.epoch).as_secs_f64()
    }

    /// The coefficients that the same course has about another epoch.
    #[inline]
    fn about(&self, epoch: Duration) -> Coefficients {
        let mut coefficients = self.clone().coefficients;
        if self.degree() > 0 && epoch != self.epoch {
            let (seconds, shifted) = (self.seconds_to(epoch), coefficients.as_mut_slice());
            for settled in 0..self.degree() {
                for power in (settled..self.degree()).rev() {
                    shifted[power] += shifted[power + 1] * seconds;
                }
            }
        }
        coefficients
    }
}

#[auto_value_mapper]
struct Written {
    epoch: Duration,
    coefficients: Vec<f64>,
}

mapped_as!(
    Polynomial,
    Written,
    |course| Written { epoch: course.epoch, coefficients: course.coefficients.to_vec() },
    |written| Ok(Self::new(written.epoch, written.coefficients)),
    #[inline]
    fn is_same(&self, other: &Self) -> bool {
        let (own, others) = (self.coefficients(), other.coefficients());
        (self.epoch, own.len()) == (other.epoch, others.len())
            && own.iter().zip(others).all(|(own, other)| own.is_same(other))
    }
);

// The derived one would collect the coefficients.
impl Clone for Polynomial {
    #[inline]
    fn clone(&self) -> Self {
        let all = self.coefficients();
        Self { epoch: self.epoch, coefficients: filled(all.len(), |power| all[power]) }
    }
}
