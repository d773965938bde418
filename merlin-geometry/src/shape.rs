//! The ellipsoid that stands for a body.

use std::cell::Cell;

use crate::body::Body;
use crate::error::Result;
use crate::frames::Frame;
use crate::motion::{Attitude, Motion};
use crate::time::DAY;
use crate::vector::Vector;

/// The height of a point above an ellipsoid, and the upward direction at the nearest point on it.
pub(crate) fn height_and_normal(radii: [f64; 3], Vector(point): Vector) -> (f64, Vector) {
    // The nearest point is `radius² point / (radius² + λ)` on each axis, for the λ that puts it on the
    // surface. Newton's method reaches that without fail from below.
    let [least, most] = [f64::min, f64::max].map(|pick| pick(pick(radii[0], radii[1]), radii[2]));
    let floors = [0, 1, 2].map(|axis| radii[axis] * (point[axis].abs() - radii[axis]));
    let mut lambda =
        floors.into_iter().fold(least * Vector(point).length() - most * most, f64::max);
    let normal = |lambda: f64| Vector::of(|axis| point[axis] / (radii[axis].powi(2) + lambda));
    for _ in 0..50 {
        let Vector(normal) = normal(lambda);
        let shares = Vector::of(|axis| (radii[axis] * normal[axis]).powi(2));
        let slope = 2.0 * shares.dot(Vector::of(|axis| (radii[axis].powi(2) + lambda).recip()));
        let excess = shares.0.iter().sum::<f64>() - 1.0;
        lambda += excess / slope;
        if excess < 1e-12 {
            break;
        }
    }
    (lambda * normal(lambda).length(), normal(lambda).unit())
}

/// A body's ellipsoid as it lies in space.
pub(crate) struct Shape {
    /// The longest of the radii.
    pub(crate) radius: f64,
    /// How much longer that is than the shortest, as a share of it.
    pub(crate) flattening: f64,
    factors: Vector,
    /// A sphere needs none.
    frame: Option<Frame>,
    /// The day for which the pole was last worked out, and the pole.
    pole: Cell<(f64, Vector)>,
}

/// A linear map that makes an ellipsoid a sphere. Straight lines and tangents stay so.
pub(crate) enum Stretch {
    /// It adds this share of a vector's part along the pole.
    AlongPole(Vector, f64),
    /// It goes into the body's frame, and multiplies each axis by a factor.
    AlongAxes(Attitude, Vector),
}

impl Shape {
    pub(crate) fn of(body: &Body) -> Result<Self> {
        let radii = body.radii()?;
        let radius = radii.into_iter().fold(0.0, f64::max);
        let factors = Vector(radii.map(|it| radius / it));
        let flattening = factors.0.into_iter().fold(1.0, f64::max) - 1.0;
        let frame = (flattening > 0.0).then(|| body.frame()).transpose()?;
        Ok(Self { radius, flattening, factors, frame, pole: Cell::new((f64::NAN, Vector::Z)) })
    }

    #[inline(always)]
    pub(crate) fn stretch(&self, time: f64) -> Result<Stretch> {
        let is_round = self.factors.0[..2] == [1.0, 1.0];
        Ok(match &self.frame {
            None => Stretch::AlongPole(Vector::Z, 0.0),
            // In a day, the drift of a planet's pole moves its outline by millimetres.
            Some(Frame::Modelled(rotation)) if is_round => {
                if !(0.0..DAY).contains(&(time - self.pole.get().0)) {
                    let day = (time / DAY).floor() * DAY;
                    self.pole.set((day, rotation.at(day + DAY / 2.0).axes.0[2]));
                }
                Stretch::AlongPole(self.pole.get().1, self.flattening)
            }
            Some(frame) => Stretch::AlongAxes(frame.at(time)?, self.factors),
        })
    }
}

impl Stretch {
    /// Stretches a vector that is already along the axes in which [`Self::motion`] answers.
    #[inline]
    pub(crate) fn vector(&self, vector: Vector) -> Vector {
        match self {
            Self::AlongPole(pole, share) => vector + *pole * (share * pole.dot(vector)),
            Self::AlongAxes(_, factors) => Vector::of(|axis| vector.0[axis] * factors.0[axis]),
        }
    }

    /// Stretches a motion in J2000.
    #[inline(always)]
    pub(crate) fn motion(&self, motion: Motion) -> Motion {
        match self {
            Self::AlongPole(..) => motion.map(|vector| self.vector(vector)),
            Self::AlongAxes(attitude, _) => {
                attitude.inward(motion).map(|vector| self.vector(vector))
            }
        }
    }
}
