//! Vectors and rotation matrices in three dimensions.

use std::ops::{Add, Mul, Neg, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Vector(pub(crate) [f64; 3]);

impl Vector {
    pub(crate) const ZERO: Self = Self([0.0; 3]);
    pub(crate) const X: Self = Self([1.0, 0.0, 0.0]);
    pub(crate) const Z: Self = Self([0.0, 0.0, 1.0]);

    #[inline]
    pub(crate) fn of(component: impl Fn(usize) -> f64) -> Self {
        Self([component(0), component(1), component(2)])
    }

    #[inline]
    pub(crate) fn dot(self, other: Self) -> f64 {
        self.0[0] * other.0[0] + self.0[1] * other.0[1] + self.0[2] * other.0[2]
    }

    #[inline]
    pub(crate) fn cross(self, other: Self) -> Self {
        let ([x, y, z], [u, v, w]) = (self.0, other.0);
        Self([y * w - z * v, z * u - x * w, x * v - y * u])
    }

    #[inline]
    pub(crate) fn squared(self) -> f64 {
        self.dot(self)
    }

    #[inline]
    pub(crate) fn length(self) -> f64 {
        self.squared().sqrt()
    }

    /// Its direction, which is zero if it has none.
    #[inline]
    pub(crate) fn unit(self) -> Self {
        self * self.length().max(f64::MIN_POSITIVE).recip()
    }

    /// The part of it that is at right angles to a unit vector.
    #[inline]
    pub(crate) fn across(self, direction: Self) -> Self {
        self - direction * self.dot(direction)
    }

    /// The angle between two vectors in radians, exact even when it is small.
    pub(crate) fn angle(self, other: Self) -> f64 {
        self.cross(other).length().atan2(self.dot(other))
    }

    /// The angle above the plane of x and y, in radians.
    pub(crate) fn latitude(self) -> f64 {
        let [x, y, z] = self.0;
        z.atan2((x * x + y * y).sqrt())
    }

    /// The angle from x towards y, in radians.
    pub(crate) fn longitude(self) -> f64 {
        self.0[1].atan2(self.0[0])
    }
}

impl Add for Vector {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self::of(|axis| self.0[axis] + other.0[axis])
    }
}

impl Sub for Vector {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::of(|axis| self.0[axis] - other.0[axis])
    }
}

impl Neg for Vector {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        self * -1.0
    }
}

impl Mul<f64> for Vector {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f64) -> Self {
        Self::of(|axis| self.0[axis] * factor)
    }
}

/// The axes of a frame, as rows, in the coordinates of another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Axes(pub(crate) [Vector; 3]);

impl Axes {
    pub(crate) const SAME: Self = Self([Vector::X, Vector([0.0, 1.0, 0.0]), Vector::Z]);

    /// These axes, turned about one of themselves by an angle in radians. The x axis is 0.
    pub(crate) fn turned(mut self, axis: usize, angle: f64) -> Self {
        let ((sin, cos), next, last) = (angle.sin_cos(), (axis + 1) % 3, (axis + 2) % 3);
        let (one, other) = (self.0[next], self.0[last]);
        self.0[next] = one * cos + other * sin;
        self.0[last] = other * cos - one * sin;
        self
    }

    /// A vector's coordinates along these axes.
    #[inline]
    pub(crate) fn inward(&self, vector: Vector) -> Vector {
        Vector::of(|axis| self.0[axis].dot(vector))
    }

    /// The vector that has these coordinates along the axes.
    #[inline]
    pub(crate) fn outward(&self, Vector([x, y, z]): Vector) -> Vector {
        self.0[0] * x + self.0[1] * y + self.0[2] * z
    }

    /// These axes, whose coordinates are along `base`, in the coordinates that `base` itself has.
    pub(crate) fn on(&self, base: &Self) -> Self {
        Self(self.0.map(|axis| base.outward(axis)))
    }

    pub(crate) fn inverse(&self) -> Self {
        Self([0, 1, 2].map(|row| Vector::of(|column| self.0[column].0[row])))
    }
}
