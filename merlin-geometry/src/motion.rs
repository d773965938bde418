//! How a point moves at one instant, and for how long that says anything about it.

use std::ops::{Add, Neg, Sub};

use crate::vector::{Axes, Vector};

/// A wobble of less than 10 m sets no pace. This is the square of that, in km.
const SMALLEST_CIRCLE: f64 = 1e-4;

/// How soon a motion may become another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tempo {
    /// The fourth power of the fastest rate of turn among its parts, which takes no root to find.
    quickness: f64,
    /// For how many seconds it goes on coming from the same segments of the kernels.
    pub(crate) lasts: f64,
}

impl Tempo {
    pub(crate) const STILL: Self = Self { quickness: 0.0, lasts: f64::INFINITY };

    /// That of something that turns at a rate whose square is given, in radians per second.
    #[inline]
    pub(crate) fn turning(rate_squared: f64) -> Self {
        Self { quickness: rate_squared * rate_squared, ..Self::STILL }
    }

    #[inline]
    pub(crate) fn lasting(self, seconds: f64) -> Self {
        Self { lasts: lesser(self.lasts, seconds), ..self }
    }

    /// That of something that depends on both.
    #[inline]
    pub(crate) fn and(self, other: Self) -> Self {
        let quickness = greater(self.quickness, other.quickness);
        Self { quickness, lasts: lesser(self.lasts, other.lasts) }
    }

    /// The seconds in which its fastest part turns by a radian, or changes by its own size.
    #[inline]
    pub(crate) fn pace(self) -> f64 {
        self.quickness.sqrt().sqrt().recip()
    }
}

/// Unlike `f64::min`, it is one instruction.
#[inline]
pub(crate) fn lesser(one: f64, other: f64) -> f64 {
    if one < other { one } else { other }
}

/// Unlike `f64::max`, it is one instruction.
#[inline]
pub(crate) fn greater(one: f64, other: f64) -> f64 {
    if one > other { one } else { other }
}

/// Where one point is from another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Motion {
    pub(crate) position: Vector,
    pub(crate) velocity: Vector,
    /// It serves only to bound the steps of searches, so it need not be exact.
    pub(crate) acceleration: Vector,
    pub(crate) tempo: Tempo,
}

impl Motion {
    pub(crate) const ZERO: Self = Self::new([Vector::ZERO; 3]);

    #[inline]
    pub(crate) const fn new([position, velocity, acceleration]: [Vector; 3]) -> Self {
        Self { position, velocity, acceleration, tempo: Tempo::STILL }
    }

    /// Adds the pace of the vector as a whole to that of its parts.
    #[inline]
    pub(crate) fn paced(self) -> Self {
        let closeness = (self.position.squared() + SMALLEST_CIRCLE).recip();
        let passing = Tempo::turning(self.velocity.squared() * closeness);
        let falling = Tempo { quickness: self.acceleration.squared() * closeness, ..Tempo::STILL };
        Self { tempo: self.tempo.and(passing).and(falling), ..self }
    }

    /// Applies a linear map that does not change with time.
    #[inline]
    pub(crate) fn map(self, map: impl Fn(Vector) -> Vector) -> Self {
        let vectors = [map(self.position), map(self.velocity), map(self.acceleration)];
        Self { tempo: self.tempo, ..Self::new(vectors) }
    }

    /// The direction, its rate, and a bound on the rate of that.
    pub(crate) fn bearing(&self) -> (Vector, Vector, f64) {
        let (direction, distance) = (self.position.unit(), self.position.length());
        let rate = self.velocity.across(direction) * distance.recip();
        let turn = rate.length() * self.velocity.length();
        (direction, rate, (self.acceleration.length() + 3.0 * turn) / distance)
    }
}

impl Add for Motion {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self {
            position: self.position + other.position,
            velocity: self.velocity + other.velocity,
            acceleration: self.acceleration + other.acceleration,
            tempo: self.tempo.and(other.tempo),
        }
    }
}

impl Neg for Motion {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        self.map(Vector::neg)
    }
}

impl Sub for Motion {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

/// How a frame lies in J2000 at one instant.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Attitude {
    pub(crate) axes: Axes,
    /// Its angular velocity, in J2000.
    pub(crate) spin: Vector,
    pub(crate) tempo: Tempo,
}

impl Attitude {
    pub(crate) const J2000: Self =
        Self { axes: Axes::SAME, spin: Vector::ZERO, tempo: Tempo::STILL };

    /// This frame turned about z, the new x and the new z, by angles that change at these rates.
    pub(crate) fn turned(self, Vector(angles): Vector, Vector(rates): Vector) -> Self {
        let Self { mut axes, mut spin, tempo } = self;
        for (turn, axis) in [2, 0, 2].into_iter().enumerate() {
            spin = spin + axes.0[axis] * rates[turn];
            axes = axes.turned(axis, angles[turn]);
        }
        Self { axes, spin, tempo: tempo.and(Tempo::turning(spin.squared())) }
    }

    /// A motion in J2000, as seen in this frame.
    #[inline(never)]
    pub(crate) fn inward(&self, motion: Motion) -> Motion {
        self.carried(motion, -self.spin).map(|vector| self.axes.inward(vector))
    }

    /// A motion in this frame, as seen in J2000.
    pub(crate) fn outward(&self, motion: Motion) -> Motion {
        self.carried(motion.map(|vector| self.axes.outward(vector)), self.spin)
    }

    fn carried(&self, motion: Motion, spin: Vector) -> Motion {
        let Motion { position, velocity, acceleration, tempo } = motion;
        let drift = spin.cross(position);
        Motion {
            position,
            velocity: velocity + drift,
            acceleration: acceleration + spin.cross(velocity * 2.0 + drift),
            tempo: tempo.and(self.tempo),
        }
    }
}
