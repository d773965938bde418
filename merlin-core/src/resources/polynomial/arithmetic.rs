//! Sums and products of polynomials, each about an epoch at which little cancels.

use std::ops::{Add, Mul, Neg, Sub};

use smallvec::smallvec;

use super::{Coefficients, Polynomial, filled};
use crate::resources::discrete::sooner;
use crate::time::Duration;

/// How many times further from a factor's root a product's epoch may be than the present is.
const REACH: i64 = 32;

/// An epoch this close to a root is close enough.
const NEAR: Duration = Duration::from_micros(1_000_000);

impl Polynomial {
    /// The product as it stands at `now`, and when to work it out again.
    ///
    /// Far from its epoch and near its root, a line is the small difference of two large terms, and
    /// a product of such lines would be all rounding. So the epoch moves up as a root nears. It
    /// follows from the factors and the time alone, so it is the same whenever it is asked for.
    #[inline]
    pub(crate) fn product_near(&self, other: &Self, now: Duration) -> (Self, Option<Duration>) {
        if self.degree().min(other.degree()) == 0 {
            return (self * other, None);
        }
        let common = self.common_epoch(other);
        let [one, two] = [self, other].map(|factor| factor.epochs_around(common, now));
        (self.product_about(other, one.0.max(two.0)), sooner(one.1, two.1))
    }

    /// Of the epochs that close in on a line's root from `epoch`, the last by `now` and the next.
    fn epochs_around(&self, mut epoch: Duration, now: Duration) -> (Duration, Option<Duration>) {
        let [value, rate] = *self.coefficients else { return (epoch, None) };
        let root = self.epoch.saturating_add(Duration::from_micros((-value / rate * 1e6) as i64));
        while root.saturating_add(-epoch) > NEAR {
            let next = root - root.saturating_add(-epoch) / REACH;
            if next > now {
                return (epoch, Some(next));
            }
            epoch = next;
        }
        (epoch, None)
    }

    fn product_about(&self, other: &Self, epoch: Duration) -> Self {
        let (left, right) = (self.about(epoch), other.about(epoch));
        let mut product: Coefficients = smallvec![0.0; left.len() + right.len() - 1];
        for (power, left) in left.iter().enumerate() {
            product[power..].iter_mut().zip(&right).for_each(|(c, right)| *c += left * right);
        }
        Self::trimmed(epoch, product)
    }

    /// The later epoch, which is the nearer to the present. A constant has no say.
    #[inline]
    fn common_epoch(&self, other: &Self) -> Duration {
        match (self.degree(), other.degree()) {
            (0, _) => other.epoch,
            (_, 0) => self.epoch,
            _ => self.epoch.max(other.epoch),
        }
    }

    #[inline]
    fn termwise(&self, other: &Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        if let ([left], [right]) = (self.coefficients(), other.coefficients()) {
            return Self::constant(combine(*left, *right));
        }
        let epoch = self.common_epoch(other);
        if self.degree().max(other.degree()) == 1 {
            let rate = combine(self.rate_at(epoch), other.rate_at(epoch));
            return Self::line(epoch, combine(self.at(epoch), other.at(epoch)), rate);
        }
        let (left, right) = (self.about(epoch), other.about(epoch));
        let term = |side: &[f64], power: usize| side.get(power).copied().unwrap_or(0.0);
        let nth = |power| combine(term(&left, power), term(&right, power));
        Self::trimmed(epoch, filled(left.len().max(right.len()), nth))
    }
}

impl Add for &Polynomial {
    type Output = Polynomial;
    #[inline]
    fn add(self, other: Self) -> Polynomial {
        self.termwise(other, f64::add)
    }
}

impl Sub for &Polynomial {
    type Output = Polynomial;
    #[inline]
    fn sub(self, other: Self) -> Polynomial {
        self.termwise(other, f64::sub)
    }
}

impl Neg for &Polynomial {
    type Output = Polynomial;
    fn neg(self) -> Polynomial {
        &Polynomial::constant(0.0) - self
    }
}

impl Mul for &Polynomial {
    type Output = Polynomial;
    fn mul(self, other: Self) -> Polynomial {
        match (self.coefficients(), other.coefficients()) {
            (_, [factor]) => self.scaled(|c| c * factor),
            ([factor], _) => other.scaled(|c| c * factor),
            _ => self.product_about(other, self.common_epoch(other)),
        }
    }
}
