//! An ellipse whose plane and axis turn steadily.

use std::cell::Cell;
use std::f64::consts::{PI, TAU};

use crate::motion::{Motion, Tempo};
use crate::vector::{Axes, Vector};

/// An angle in radians at an epoch, and its rate.
pub(crate) type Turning = (f64, f64);

#[derive(Clone, Debug)]
pub(crate) struct Conic {
    /// The frame of the angles, in J2000.
    pub(crate) reference: Axes,
    pub(crate) epoch: f64,
    pub(crate) semi_major_axis: f64,
    pub(crate) eccentricity: f64,
    /// The sine and cosine of the inclination.
    pub(crate) tilt: (f64, f64),
    pub(crate) node: Turning,
    pub(crate) periapsis: Turning,
    pub(crate) mean_anomaly: Turning,
    pub(crate) node_direction: SlowAngle,
}

/// Gives the sine and cosine of an angle that changes little between calls, from those of a
/// nearby angle on a fixed grid. The answer does not depend on what was asked before.
#[derive(Clone, Debug, Default)]
pub(crate) struct SlowAngle(Cell<Option<(i64, (f64, f64))>>);

impl SlowAngle {
    const GRID: f64 = 1.0 / 1024.0;

    #[inline(always)]
    fn sin_cos(&self, angle: f64) -> (f64, f64) {
        let step = (angle / Self::GRID) as i64;
        let (sin, cos) = match self.0.get() {
            Some((known, pair)) if known == step => pair,
            _ => self.move_to(step),
        };
        let rest = angle - step as f64 * Self::GRID;
        let square = rest * rest;
        let (rise, run) =
            (rest * (1.0 - square * (1.0 / 6.0)), 1.0 - square * (0.5 - square * (1.0 / 24.0)));
        (sin * run + cos * rise, cos * run - sin * rise)
    }

    #[cold]
    fn move_to(&self, step: i64) -> (f64, f64) {
        let pair = (step as f64 * Self::GRID).sin_cos();
        self.0.set(Some((step, pair)));
        pair
    }
}

impl Conic {
    #[inline]
    fn angle(&self, (angle, rate): Turning, time: f64) -> f64 {
        angle + rate * (time - self.epoch)
    }

    /// The direction of the ascending node, that of a quarter turn on, and the normal.
    #[inline(always)]
    pub(crate) fn plane(&self, time: f64) -> Axes {
        let (sin, cos) = self.node_direction.sin_cos(self.angle(self.node, time));
        let Axes([x, y, z]) = self.reference;
        let (node, level) = (x * cos + y * sin, y * cos - x * sin);
        let (rise, run) = self.tilt;
        Axes([node, level * run + z * rise, z * run - level * rise])
    }

    #[inline(always)]
    pub(crate) fn at(&self, time: f64) -> Motion {
        let Self { semi_major_axis: size, eccentricity, .. } = *self;
        let Axes([node, ahead, normal]) = self.plane(time);
        let (mean, periapsis) =
            (self.angle(self.mean_anomaly, time), self.angle(self.periapsis, time));
        let pole = self.reference.0[2];
        if eccentricity == 0.0 {
            let ((sin, cos), rate) =
                ((mean + periapsis).sin_cos(), self.mean_anomaly.1 + self.periapsis.1);
            let position = node * (size * cos) + ahead * (size * sin);
            let velocity = (normal * rate + pole * self.node.1).cross(position);
            let motion = Motion::new([position, velocity, position * -(rate * rate)]);
            return Motion { tempo: Tempo::turning(rate * rate), ..motion };
        }
        self.on_ellipse(Axes([node, ahead, normal]), mean, periapsis)
    }

    #[inline(never)]
    fn on_ellipse(&self, Axes([node, ahead, normal]): Axes, mean: f64, periapsis: f64) -> Motion {
        let (size, eccentricity, pole) =
            (self.semi_major_axis, self.eccentricity, self.reference.0[2]);
        let (sin, cos) = periapsis.sin_cos();
        let major = (node * cos + ahead * sin) * size;
        let minor = (ahead * cos - node * sin) * (size * (1.0 - eccentricity.powi(2)).sqrt());
        let (sin, cos) = eccentric_anomaly(mean, eccentricity).sin_cos();
        let closeness = (1.0 - eccentricity * cos).recip();
        let rate = self.mean_anomaly.1 * closeness;
        let position = major * (cos - eccentricity) + minor * sin;
        let drift = (normal * self.periapsis.1 + pole * self.node.1).cross(position);
        let velocity = (minor * cos - major * sin) * rate + drift;
        Motion::new([position, velocity, position * -(rate * rate * closeness)]).paced()
    }
}

/// Solves Kepler's equation by Newton's method, from Danby's first guess.
fn eccentric_anomaly(mean: f64, eccentricity: f64) -> f64 {
    let mean = (mean + PI).rem_euclid(TAU) - PI;
    let mut anomaly = mean + 0.85 * eccentricity * mean.signum();
    for _ in 0..50 {
        let (sin, cos) = anomaly.sin_cos();
        let step = (anomaly - eccentricity * sin - mean) / (1.0 - eccentricity * cos);
        anomaly -= step;
        if step.abs() < 1e-9 {
            break;
        }
    }
    anomaly
}

/// The axes of an equator whose pole is given. The x axis is where it rises through that of J2000.
pub(crate) fn equator(pole: Vector) -> Axes {
    let node = Vector::Z.cross(pole);
    // The Earth's equator is that of J2000 but for a little precession, so the two have no clear node.
    let x = if node.length() < 0.02 { Vector::X.across(pole) } else { node }.unit();
    Axes([x, pole.cross(x), pole])
}
