//! One body as seen from another.

use merlin_core::time::Timestamp;

use crate::body::Body;
use crate::error::GeometryError;
use crate::horizon::{Mask, azimuth};
use crate::light::{LIGHT_SPEED, Line, Signal};
use crate::measure::Measure;
use crate::motion::Motion;
use crate::occultation::{Occultation, Shadow};
use crate::search::{Level, Reading, Search};
use crate::vector::Vector;

/// The line from an observer to a target.
///
/// **Every date is the observer's.** So `station.receiving_from(&craft)` is in ground time, and
/// `craft.sending_to(&station)` describes the same signals in spacecraft time, a light time earlier.
#[derive(Clone, Debug)]
pub struct Sight {
    observer: Body,
    target: Body,
    signal: Option<Signal>,
    is_apparent: bool,
}

/// A position and a velocity in J2000.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct State {
    /// In km.
    pub position: [f64; 3],
    /// In km/s.
    pub velocity: [f64; 3],
}

impl Body {
    /// The target where it is at the same instant. SPICE calls this `NONE`.
    pub fn toward(&self, target: &Self) -> Sight {
        Sight { observer: self.clone(), target: target.clone(), signal: None, is_apparent: false }
    }

    /// The target where it was when the light or the signal that arrives here left it. SPICE calls this `CN`.
    pub fn receiving_from(&self, target: &Self) -> Sight {
        Sight { signal: Some(Signal::Received), ..self.toward(target) }
    }

    /// The target where it will be when a signal that leaves here reaches it. SPICE calls this `XCN`.
    pub fn sending_to(&self, target: &Self) -> Sight {
        Sight { signal: Some(Signal::Sent), ..self.toward(target) }
    }
}

impl Sight {
    /// The direction in which to point, which the observer's own velocity shifts. SPICE calls this `+S`.
    ///
    /// It makes a sight [`toward`](Body::toward) a target one that receives from it.
    pub fn apparent(self) -> Self {
        Self { signal: self.signal.or(Some(Signal::Received)), is_apparent: true, ..self }
    }

    fn line_to(&self, target: &Body) -> Result<Line, GeometryError> {
        Line::new(&self.observer, target, self.signal, self.is_apparent)
    }

    /// Where the target is from the observer.
    pub fn state(&self, date: Timestamp) -> Result<State, GeometryError> {
        let motion =
            self.line_to(&self.target)?.at(self.observer.catalog.scale.ephemeris_time(date))?;
        Ok(State { position: motion.position.0, velocity: motion.velocity.0 })
    }

    fn measure(&self, value: fn(Motion) -> f64) -> Measure {
        Measure::new(&self.observer, || {
            let line = self.line_to(&self.target)?;
            Ok(move |time| line.at(time).map(|motion| (value(motion), motion.tempo)))
        })
    }

    /// The distance, in km.
    pub fn range(&self) -> Measure {
        self.measure(|it| it.position.length())
    }

    /// How fast the distance grows, in km/s.
    pub fn range_rate(&self) -> Measure {
        self.measure(|it| it.position.unit().dot(it.velocity))
    }

    /// The target's speed relative to the observer, in km/s.
    pub fn speed(&self) -> Measure {
        self.measure(|it| it.velocity.length())
    }

    /// The time that light takes one way, in seconds.
    pub fn light_time(&self) -> Measure {
        self.measure(|it| it.position.length() / LIGHT_SPEED)
    }

    /// The target's right ascension in J2000, from 0 to 360 degrees.
    pub fn right_ascension(&self) -> Measure {
        self.measure(|it| it.position.longitude().to_degrees()).cycling(0.0..360.0)
    }

    /// The target's declination in J2000, in degrees.
    pub fn declination(&self) -> Measure {
        self.measure(|it| it.position.latitude().to_degrees())
    }

    /// The angle at the observer between the target and another body, in degrees.
    pub fn angle_from(&self, other: &Body) -> Measure {
        Measure::new(&self.observer, || {
            let lines = (self.line_to(&self.target)?, self.line_to(other)?);
            Ok(move |time| {
                let (one, other) = (lines.0.at(time)?, lines.1.at(time)?);
                Ok((one.position.angle(other.position).to_degrees(), one.tempo.and(other.tempo)))
            })
        })
    }

    /// Whether the target is within so many degrees of another body. With the Sun, that is a conjunction.
    pub fn within(&self, degrees: f64, other: &Body) -> Search<bool> {
        Search::below_zero(&self.observer, || {
            if !(0.0..=180.0).contains(&degrees) {
                return Err(GeometryError::new(format_args!(
                    "an angle between two bodies is 0 to 180 degrees, not {degrees}"
                )));
            }
            let lines = (self.line_to(&self.target)?, self.line_to(other)?);
            // The chord between the directions is smooth where they meet, and exact for small angles.
            let limit = 2.0 * (degrees / 2.0).to_radians().sin();
            Ok(move |time| {
                let (one, other) = (lines.0.at(time)?, lines.1.at(time)?);
                let (first, second) = (one.bearing(), other.bearing());
                let (chord, rate) = (first.0 - second.0, first.1 - second.1);
                let level =
                    Level { value: chord.squared() - limit * limit, rate: 2.0 * chord.dot(rate) };
                let speed = first.1.length() + second.1.length();
                let bend = 2.0 * (speed * speed + chord.length().max(limit) * (first.2 + second.2));
                Ok(Reading::new([level], bend, one.tempo.and(other.tempo)))
            })
        })
    }

    /// The target's motion along the north, west and up of the observer.
    fn local(
        &self,
    ) -> Result<impl Fn(f64) -> Result<Motion, GeometryError> + use<>, GeometryError> {
        let (line, horizon) = (self.line_to(&self.target)?, self.observer.horizon()?);
        Ok(move |time| Ok(horizon.at(time)?.inward(line.at(time)?)))
    }

    fn local_angle(&self, angle: fn(Vector) -> f64) -> Measure {
        Measure::new(&self.observer, || {
            let local = self.local()?;
            Ok(move |time| local(time).map(|it| (angle(it.position).to_degrees(), it.tempo)))
        })
    }

    /// For a station or a site, the target's direction from north through east, from 0 to 360 degrees.
    pub fn azimuth(&self) -> Measure {
        self.local_angle(azimuth).cycling(0.0..360.0)
    }

    /// For a station or a site, the target's angle above the horizon in degrees, without refraction.
    pub fn elevation(&self) -> Measure {
        self.local_angle(Vector::latitude)
    }

    /// For a station or a site, whether the target is above a mask. Each such stretch is a pass.
    pub fn above(&self, mask: impl Into<Mask>) -> Search<bool> {
        Search::below_zero(&self.observer, || {
            let (local, skyline) = (self.local()?, mask.into().skyline()?);
            Ok(move |time| Ok(skyline.reading(local(time)?)))
        })
    }

    /// Whether a body's ellipsoid hides the target's centre.
    pub fn hidden_by(&self, body: &Body) -> Search<bool> {
        Search::below_zero(&self.observer, || {
            let occultation =
                Occultation::of_point(&self.observer, &self.target, self.signal, body)?;
            Ok(move |time| occultation.point(time))
        })
    }

    /// How much of the target a body's ellipsoid hides. The target must be a sphere, such as the Sun.
    pub fn eclipsed_by(&self, body: &Body) -> Search<Shadow> {
        Search::new(&self.observer, &[Shadow::None, Shadow::Partial, Shadow::Full], || {
            let occultation =
                Occultation::of_disc(&self.observer, &self.target, self.signal, body)?;
            Ok(move |time| occultation.disc(time))
        })
    }

    /// The share of the target's disc that a body leaves visible, from 0 to 1.
    pub fn visible_fraction(&self, body: &Body) -> Measure {
        let fraction = Measure::new(&self.observer, || {
            let occultation =
                Occultation::of_disc(&self.observer, &self.target, self.signal, body)?;
            Ok(move |time| occultation.visible_fraction(time))
        });
        fraction.with_corners(self.eclipsed_by(body).depths.ok())
    }
}
