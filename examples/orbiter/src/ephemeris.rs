//! Where the Sun and the Earth stand as seen from a circular, sun-synchronous orbit of Mars.
//!
//! The planets move on fixed ellipses in one plane, which is good to about two degrees. Directions
//! are angles in that plane from Mars's northern spring equinox, so the Sun's is the season, Ls.

use std::f64::consts::{PI, TAU};
use std::ops::Range;

use merlin_core::prelude::*;

const MARS_RADIUS_KM: f64 = 3396.2;
const MARS_GM_KM3_S2: f64 = 42_828.37;
const OBLIQUITY: f64 = 25.19_f64.to_radians();
/// The ecliptic longitude of the direction in which Mars sees the Sun at its spring equinox.
const EQUINOX: f64 = 265.06_f64.to_radians();
/// At about this inclination, Mars's bulge turns a low orbit once a year.
const INCLINATION: f64 = 92.65_f64.to_radians();
const SUN_RADIUS_AU: f64 = 0.004_65;
const J2000: Timestamp = Timestamp::constant(946_728_000, 0);

/// The orbit. The defaults resemble that of the Mars Reconnaissance Orbiter in January 2024.
#[configuration(rename_all = "camelCase")]
pub struct OrbitConfig {
    /// The height above the equator.
    #[parameter(default = 267.5, unit = "km")]
    pub altitude: f64,
    /// The mean solar time below the spacecraft as it crosses the equator northwards, by day.
    #[parameter(default = 15.25, unit = "h")]
    pub local_time: f64,
    /// The date of any such crossing.
    #[parameter(default = Timestamp::constant(1_704_155_700, 0))]
    pub node_crossing: Timestamp,
}

/// Mean elements at J2000, in AU, degrees and days.
struct Planet {
    semi_major_axis: f64,
    eccentricity: f64,
    perihelion: f64,
    mean_anomaly: f64,
    mean_motion: f64,
}

const EARTH: Planet = Planet {
    semi_major_axis: 1.0,
    eccentricity: 0.016_71,
    perihelion: 102.94,
    mean_anomaly: 357.53,
    mean_motion: 0.985_600_3,
};

const MARS: Planet = Planet {
    semi_major_axis: 1.523_68,
    eccentricity: 0.093_4,
    perihelion: 336.06,
    mean_anomaly: 19.39,
    mean_motion: 0.524_020_7,
};

impl Planet {
    fn mean_anomaly(&self, days: f64) -> f64 {
        (self.mean_anomaly + self.mean_motion * days).to_radians()
    }

    /// The direction of the Sun when the planet is this far past its perihelion.
    fn sunward(&self, anomaly: f64) -> f64 {
        anomaly + self.perihelion.to_radians() + PI - EQUINOX
    }

    /// The Sun as the planet sees it, by the equation of the centre to the third order.
    fn sun(&self, days: f64) -> Sighting {
        let (mean, e) = (self.mean_anomaly(days), self.eccentricity);
        let (sin, cos) = mean.sin_cos();
        let centre = e * (2.0 + e * (2.5 * cos + e * (3.0 - 13.0 / 3.0 * sin * sin))) * sin;
        let distance = self.semi_major_axis * (1.0 - e * e) / (1.0 + e * (mean + centre).cos());
        Sighting { direction: self.sunward(mean + centre), distance }
    }
}

/// A body as seen from Mars.
#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    direction: f64,
    /// How far away it is, in AU.
    pub distance: f64,
}

impl Sighting {
    fn position(self) -> (f64, f64) {
        let (sin, cos) = self.direction.sin_cos();
        (self.distance * cos, self.distance * sin)
    }
}

/// The spacecraft's orbit. Times count from the start of the simulation.
#[derive(Clone, Copy, Debug)]
pub struct Orbit {
    /// The time for one revolution.
    pub period: Duration,
    start_since_j2000: Duration,
    node_crossing: Duration,
    /// The angle from the mean Sun to the ascending node.
    node_offset: f64,
    /// Half the angle that Mars fills in the sky.
    limb: f64,
}

impl Orbit {
    /// The orbit in a simulation that begins at `start`.
    ///
    /// # Errors
    /// If it is too low or high to be sun-synchronous, or does not cross the equator well into the day.
    pub fn new(config: &OrbitConfig, start: Timestamp) -> Result<Self, String> {
        let OrbitConfig { altitude, local_time, node_crossing } = *config;
        if !(200.0..=1000.0).contains(&altitude) || !(9.0..=15.5).contains(&local_time) {
            return Err(format!(
                "the orbit needs an altitude of 200 to 1000 km and a local time of 9 to 15.5 h, not {altitude} km and {local_time} h"
            ));
        }
        let since = |date: Timestamp, then: Timestamp| {
            (date.as_microsecond() - then.as_microsecond()).microseconds()
        };
        let radius = MARS_RADIUS_KM + altitude;
        Ok(Self {
            period: (TAU * (radius.powi(3) / MARS_GM_KM3_S2).sqrt()).seconds(),
            start_since_j2000: since(start, J2000),
            node_crossing: since(node_crossing, start),
            node_offset: (local_time - 12.0) / 24.0 * TAU,
            limb: (MARS_RADIUS_KM / radius).asin(),
        })
    }

    fn days(&self, time: Duration) -> f64 {
        (self.start_since_j2000 + time) / 1.days()
    }

    /// Where the Sun is.
    pub fn sun(&self, time: Duration) -> Sighting {
        MARS.sun(self.days(time))
    }

    /// Where the Earth is.
    pub fn earth(&self, time: Duration) -> Sighting {
        let (sun, beyond) = (self.sun(time).position(), EARTH.sun(self.days(time)).position());
        let (x, y) = (sun.0 - beyond.0, sun.1 - beyond.1);
        Sighting { direction: y.atan2(x), distance: x.hypot(y) }
    }

    /// The part of a body's direction that lies in the orbit's plane: towards the node, and a quarter turn on.
    fn in_plane(&self, time: Duration, body: Sighting) -> (f64, f64) {
        let node = MARS.sunward(MARS.mean_anomaly(self.days(time))) + self.node_offset;
        let ((sin_node, cos_node), (sin, x)) = (node.sin_cos(), body.direction.sin_cos());
        let (y, z) = (sin * OBLIQUITY.cos(), sin * OBLIQUITY.sin());
        (
            x * cos_node + y * sin_node,
            (y * cos_node - x * sin_node) * INCLINATION.cos() + z * INCLINATION.sin(),
        )
    }

    /// The angle between the Sun and the orbit's plane, in degrees. The smaller, the longer the eclipses.
    pub fn beta_angle(&self, time: Duration) -> f64 {
        let (x, y) = self.in_plane(time, self.sun(time));
        x.hypot(y).min(1.0).acos().to_degrees()
    }

    /// The revolution that includes `time`, from node to node. Nothing is hidden at either end.
    pub fn revolution(&self, time: Duration) -> Range<Duration> {
        let start = time - (time - self.node_crossing) % self.period;
        start..start + self.period
    }

    /// When Mars hides some of the Sun in the revolution that begins at `start`, and when it hides all.
    pub fn eclipse(&self, start: Duration) -> [Range<Duration>; 2] {
        let sun = self.sun(start);
        let disc = SUN_RADIUS_AU / sun.distance;
        self.hidden(start, sun, [disc, -disc])
    }

    /// When Mars hides the Earth in the revolution that begins at `start`.
    pub fn occultation(&self, start: Duration) -> [Range<Duration>; 1] {
        self.hidden(start, self.earth(start), [0.0])
    }

    /// When a body is behind Mars, with each margin added to the planet's size. A range may be empty.
    fn hidden<const N: usize>(
        &self,
        start: Duration,
        body: Sighting,
        margins: [f64; N],
    ) -> [Range<Duration>; N] {
        let (x, y) = self.in_plane(start, body);
        let (opposite, reach) = (y.atan2(x) + PI, x.hypot(y));
        let time = |angle: f64| start + self.period * (angle / TAU);
        margins.map(|margin| {
            let half = ((self.limb + margin).cos() / reach).min(1.0).acos();
            time(opposite - half)..time(opposite + half)
        })
    }
}
