//! A polynomial that gives a position and its rates for a stretch of time.

use std::ops::Range;

use crate::vector::Vector;

/// More terms than any segment that SPICE can write has. It bounds the work on a damaged file.
pub(super) const MOST_TERMS: usize = 100;

/// A polynomial in Newton's form: `c0 + (x - n0) (c1 + (x - n1) (c2 + ..))`. Each term is a node
/// and a coefficient. With all nodes at zero, it is a sum of powers.
#[derive(Clone, Default)]
pub(super) struct Terms(pub(super) Vec<(f64, Vector)>);

impl Terms {
    /// The value and its first two derivatives.
    #[inline(always)]
    fn at(&self, x: f64) -> [Vector; 3] {
        let [mut value, mut rate, mut half_bend] = [Vector::ZERO; 3];
        for &(node, coefficient) in self.0.iter().rev() {
            let distance = x - node;
            half_bend = half_bend * distance + rate;
            rate = rate * distance + value;
            value = value * distance + coefficient;
        }
        [value, rate, half_bend * 2.0]
    }

    pub(super) fn set_powers(&mut self, coefficients: impl IntoIterator<Item = Vector>) {
        self.0.clear();
        self.0.extend(coefficients.into_iter().map(|coefficient| (0.0, coefficient)));
    }

    /// Turns samples into the polynomial through them, by divided differences. With `has_rates`,
    /// each node comes twice: with the value, and then with the derivative.
    pub(super) fn interpolate(&mut self, has_rates: bool) {
        let terms = &mut self.0[..];
        if has_rates {
            for pair in (1..terms.len() / 2).rev() {
                let ((node, value), (earlier, before)) = (terms[2 * pair], terms[2 * pair - 2]);
                terms[2 * pair].1 = (value - before) * (node - earlier).recip();
            }
        }
        for order in 1 + usize::from(has_rates)..terms.len() {
            for index in (order..terms.len()).rev() {
                let width = terms[index].0 - terms[index - order].0;
                terms[index].1 = (terms[index].1 - terms[index - 1].1) * width.recip();
            }
        }
    }
}

/// Its polynomials are in the seconds since `epoch`.
#[derive(Clone, Default)]
pub(crate) struct Piece {
    /// The times for which it need not be decoded again.
    pub(crate) times: Range<f64>,
    pub(super) epoch: f64,
    pub(super) position: Terms,
    /// It is empty if the velocity is the derivative of the position.
    pub(super) velocity: Terms,
}

impl Piece {
    pub(super) fn clear(&mut self) {
        self.times = 0.0..0.0;
        self.position.0.clear();
        self.velocity.0.clear();
    }

    /// One number that is not finite spoils the result at any time.
    pub(super) fn is_sound(&self, time: f64) -> bool {
        !self.position.0.is_empty()
            && self.at(time).iter().all(|vector| vector.squared().is_finite())
    }

    /// Becomes the cubic that has these positions and velocities at the ends of `times`.
    pub(crate) fn join(&mut self, times: Range<f64>, first: [Vector; 2], last: [Vector; 2]) {
        self.clear();
        let length = times.end - times.start;
        self.position.0.extend([(0.0, first[0]), (0.0, first[1])]);
        self.position.0.extend([(length, last[0]), (length, last[1])]);
        self.position.interpolate(true);
        (self.epoch, self.times) = (times.start, times);
    }

    /// The position, velocity and acceleration.
    #[inline(always)]
    pub(crate) fn at(&self, time: f64) -> [Vector; 3] {
        let derived = self.position.at(time - self.epoch);
        if self.velocity.0.is_empty() {
            return derived;
        }
        let [velocity, acceleration, _] = self.velocity.at(time - self.epoch);
        [derived[0], velocity, acceleration]
    }
}
