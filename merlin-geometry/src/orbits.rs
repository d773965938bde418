//! Spacecraft that are given by their orbits.

use std::f64::consts::{PI, TAU};

use merlin_core::prelude::*;

use crate::body::{Attachment, Body};
use crate::conic::{Conic, SlowAngle, equator};
use crate::error::GeometryError;
use crate::error::fail;
use crate::planets::Planet;

/// The mean elements of an orbit, relative to the equator that the central body has at the epoch.
#[configuration(rename_all = "camelCase")]
pub struct Elements {
    /// The date at which the other elements hold.
    #[parameter]
    pub epoch: Timestamp,
    /// Half the long axis of the ellipse.
    #[parameter(unit = "km")]
    pub semi_major_axis: f64,
    /// From 0 for a circle up to, but not including, 1.
    #[parameter(default = 0.0)]
    pub eccentricity: f64,
    /// The tilt of the orbit from the equator.
    #[parameter(default = 0.0, unit = "deg")]
    pub inclination: f64,
    /// Where the orbit crosses the equator northwards. At the Earth it counts from the equinox, and
    /// elsewhere from where the equator crosses the Earth's northwards.
    #[parameter(default = 0.0, unit = "deg")]
    pub ascending_node: f64,
    /// The angle from that crossing to the lowest point.
    #[parameter(default = 0.0, unit = "deg")]
    pub argument_of_periapsis: f64,
    /// The share of a revolution since the lowest point, of 360.
    #[parameter(default = 0.0, unit = "deg")]
    pub mean_anomaly: f64,
}

impl Body {
    /// A spacecraft that orbits this body. The bulge of a planet (J2) turns the orbit steadily.
    ///
    /// # Errors
    /// If the orbit is no ellipse or dips below the surface, if it reaches further than a planet can
    /// hold it against the Sun, or if the body's constants are unknown.
    pub fn orbiter(&self, elements: &Elements) -> Result<Self, GeometryError> {
        let &Elements { semi_major_axis, eccentricity, inclination, .. } = elements;
        let angles =
            [elements.ascending_node, elements.argument_of_periapsis, elements.mean_anomaly];
        if !(0.0..1.0).contains(&eccentricity) {
            fail!("an orbit needs an eccentricity from 0 up to 1, not {eccentricity}");
        }
        if ![semi_major_axis, inclination].iter().chain(&angles).all(|it| it.is_finite()) {
            fail!("the elements of an orbit must be finite");
        }
        let radius = self.radius_below(semi_major_axis * (1.0 - eccentricity))?;
        let epoch = self.catalog.scale.ephemeris_time(elements.epoch);
        self.require_hold(semi_major_axis * (1.0 + eccentricity), epoch)?;
        let (sin, cos) = inclination.to_radians().sin_cos();
        let (motion, roundness) =
            ((self.gm()? / semi_major_axis.powi(3)).sqrt(), 1.0 - eccentricity.powi(2));
        let j2 = Planet::with_code(self.code).map_or(0.0, |planet| planet.j2);
        let pull = 0.75 * j2 * motion * (radius / (semi_major_axis * roundness)).powi(2);
        let [node, periapsis, anomaly] = angles.map(f64::to_radians);
        Ok(self.attach(Attachment::Orbit(Conic {
            reference: equator(self.frame()?.at(epoch)?.axes.0[2]),
            epoch,
            semi_major_axis,
            eccentricity,
            tilt: (sin, cos),
            node: (node, -2.0 * pull * cos),
            periapsis: (periapsis, pull * (5.0 * cos * cos - 1.0)),
            mean_anomaly: (anomaly, motion + pull * roundness.sqrt() * (3.0 * cos * cos - 1.0)),
            node_direction: SlowAngle::default(),
        })))
    }

    /// A spacecraft on a circle about this planet, whose plane keeps pace with the Sun.
    ///
    /// It crosses the equator northwards at `node_crossing` and once in every `period`. The mean
    /// solar time below it is then `local_time`, in hours.
    ///
    /// # Errors
    /// If this is no planet, or no orbit of that period can be sun-synchronous.
    pub fn sun_synchronous_orbiter(
        &self,
        period: Duration,
        local_time: f64,
        node_crossing: Timestamp,
    ) -> Result<Self, GeometryError> {
        let Some(planet) = Planet::with_code(self.own_code()?) else {
            fail!("{self} is no planet, so it has no sun-synchronous orbits");
        };
        if !(0.0..=24.0).contains(&local_time) || period <= Duration::ZERO {
            fail!(
                "an orbit needs a period above zero and a local time of 0 to 24 h, not {period} and {local_time} h"
            );
        }
        let motion = TAU / period.as_secs_f64();
        let size = (self.gm()? / motion.powi(2)).cbrt();
        let radius = self.radius_below(size)?;
        let epoch = self.catalog.scale.ephemeris_time(node_crossing);
        let year = planet.orbit(epoch);
        let yearly = year.node.1 + year.periapsis.1 + year.mean_anomaly.1;
        let cos = -yearly / (1.5 * planet.j2 * motion * (radius / size).powi(2));
        if cos < -1.0 {
            fail!("an orbit of {self} that takes {period} is too high to be sun-synchronous");
        }

        // The mean Sun is as far round the equator from the equinox as it is round the planet's orbit.
        let (plane, attitude) = (year.plane(epoch), self.frame()?.at(epoch)?);
        let reference = equator(attitude.axes.0[2]);
        let equinox = reference.0[2].cross(plane.0[2]);
        let season =
            year.periapsis.0 + year.mean_anomaly.0 + PI - plane.inward(equinox).longitude();
        let mean_sun = reference.inward(equinox).longitude() + season;
        let hour_angle =
            (local_time - 12.0) / 24.0 * TAU * attitude.spin.dot(reference.0[2]).signum();
        Ok(self.attach(Attachment::Orbit(Conic {
            reference,
            epoch,
            semi_major_axis: size,
            eccentricity: 0.0,
            tilt: ((1.0 - cos * cos).sqrt(), cos),
            node: (mean_sun + hour_angle, yearly),
            periapsis: (0.0, 0.0),
            mean_anomaly: (0.0, motion),
            node_direction: SlowAngle::default(),
        })))
    }

    /// Fails if an orbit goes beyond a planet's Hill sphere, as any does whose size is in metres.
    fn require_hold(&self, furthest: f64, epoch: f64) -> Result<(), GeometryError> {
        let Some(planet) = Planet::with_code(self.code) else { return Ok(()) };
        let reach = (self.gm()? / (3.0 * planet.orbit(epoch).mean_anomaly.1.powi(2))).cbrt();
        if furthest > reach {
            fail!(
                "the orbit goes {furthest:.0} km from {self}, which holds nothing beyond {reach:.0} km; is its size in metres?"
            );
        }
        Ok(())
    }

    /// The equatorial radius, which an orbit that comes this close to the centre must clear.
    fn radius_below(&self, closest: f64) -> Result<f64, GeometryError> {
        let [radius, ..] = self.radii()?;
        if closest <= radius {
            fail!(
                "the orbit comes within {closest:.1} km of the centre of {self}, whose radius is {radius} km"
            );
        }
        Ok(radius)
    }
}
