//! One body above another.

use std::f64::consts::TAU;

use crate::body::{Attachment, Body};
use crate::conic::Conic;
use crate::error::{GeometryError, fail};
use crate::light::{Line, Signal};
use crate::measure::Measure;
use crate::motion::{Motion, Tempo};
use crate::search::{Level, Reading, Search};
use crate::shape::height_and_normal;
use crate::track::Track;
use crate::vector::Vector;

/// A spacecraft above a planet or a moon, both at the same instant.
///
/// The Sun can stand in for the spacecraft: `sun.over(&mars).latitude()` is that of the point below it.
#[derive(Clone, Debug)]
pub struct Overflight {
    craft: Body,
    ground: Body,
}

/// A vector at an ephemeris time, and how soon it may change.
type Direction = Box<dyn Fn(f64) -> Result<(Vector, Tempo), GeometryError>>;

impl Body {
    /// This body above another.
    pub fn over(&self, ground: &Self) -> Overflight {
        Overflight { craft: self.clone(), ground: ground.clone() }
    }
}

impl Overflight {
    fn track(&self) -> Result<Track, GeometryError> {
        Track::new(&self.craft, &self.ground)
    }

    /// A function of the position in the frame that turns with the ground.
    fn below<F>(&self, prepare: impl FnOnce() -> Result<F, GeometryError>) -> Measure
    where
        F: Fn(Vector) -> f64 + 'static,
    {
        Measure::new(&self.craft, || {
            let (track, frame, value) = (self.track()?, self.ground.frame()?, prepare()?);
            Ok(move |time| {
                let motion = frame.at(time)?.inward(track.at(time)?).paced();
                Ok((value(motion.position), motion.tempo))
            })
        })
    }

    /// The height above the nearest point of the ellipsoid, in km.
    pub fn altitude(&self) -> Measure {
        self.below(|| self.ground.radii().map(|radii| move |it| height_and_normal(radii, it).0))
    }

    /// The angle from the equator as seen from the centre, in degrees.
    pub fn latitude(&self) -> Measure {
        self.below(|| Ok(|position: Vector| position.latitude().to_degrees()))
    }

    /// The latitude that a map gives the nearest point of the ellipsoid, in degrees.
    pub fn geodetic_latitude(&self) -> Measure {
        self.below(|| {
            let radii = self.ground.radii()?;
            Ok(move |position| height_and_normal(radii, position).1.latitude().to_degrees())
        })
    }

    /// The longitude eastwards, from -180 to 180 degrees.
    pub fn longitude(&self) -> Measure {
        self.below(|| Ok(|position: Vector| position.longitude().to_degrees()))
            .cycling(-180.0..180.0)
    }

    /// The Sun as it appears from the centre of the ground.
    fn sunlight(&self) -> Result<Line, GeometryError> {
        Line::new(&self.ground, &self.ground.sun(), Some(Signal::Received), true)
    }

    /// The time that a sundial shows below, from 0 to 24 hours of the body's own day.
    pub fn local_solar_time(&self) -> Measure {
        let hours = Measure::new(&self.craft, || {
            let (track, frame, sunlight) = (self.track()?, self.ground.frame()?, self.sunlight()?);
            Ok(move |time| {
                let (craft, sun, attitude) =
                    (track.at(time)?.paced(), sunlight.at(time)?, frame.at(time)?);
                let longitude = |motion: Motion| attitude.axes.inward(motion.position).longitude();
                let eastwards = attitude.spin.dot(attitude.axes.0[2]).signum();
                let hours = 12.0 + eastwards * (longitude(craft) - longitude(sun)) / TAU * 24.0;
                Ok((hours, craft.tempo.and(sun.tempo).and(attitude.tempo)))
            })
        });
        hours.cycling(0.0..24.0)
    }

    /// The Sun's angle from the zenith at the nearest point of the ellipsoid, in degrees.
    pub fn solar_zenith_angle(&self) -> Measure {
        Measure::new(&self.craft, || {
            let (track, frame, sunlight) = (self.track()?, self.ground.frame()?, self.sunlight()?);
            let radii = self.ground.radii()?;
            Ok(move |time| {
                let (craft, sun, attitude) =
                    (track.at(time)?.paced(), sunlight.at(time)?, frame.at(time)?);
                let (height, up) = height_and_normal(radii, attitude.axes.inward(craft.position));
                let up = attitude.axes.outward(up);
                let angle = up.angle(sun.position - (craft.position - up * height));
                Ok((angle.to_degrees(), craft.tempo.and(sun.tempo).and(attitude.tempo)))
            })
        })
    }

    /// The orbit, if the spacecraft was given by its elements about this ground.
    fn conic(&self) -> Option<Conic> {
        let is_center = self.craft.code == self.ground.code && self.ground.attachment.is_none();
        match self.craft.attachment.as_deref() {
            Some(Attachment::Orbit(conic)) if is_center => Some(conic.clone()),
            _ => None,
        }
    }

    /// The normal of the orbit's plane.
    fn normal(&self) -> Result<Direction, GeometryError> {
        let track = self.track()?;
        if let Some(conic) = self.conic() {
            // A mean plane does not wobble, so it need not be sampled in every revolution.
            let tempo = Tempo::turning(conic.node.1.powi(2));
            return Ok(Box::new(move |time| Ok((conic.plane(time).0[2], tempo))));
        }
        Ok(Box::new(move |time| {
            track.at(time).map(|it| (it.position.cross(it.velocity), it.paced().tempo))
        }))
    }

    /// The angle of the Sun above the orbit's plane, in degrees. It is positive on the side from
    /// which the spacecraft is seen to go anticlockwise.
    pub fn beta_angle(&self) -> Measure {
        Measure::new(&self.craft, || {
            let (normal, sun) = (self.normal()?, Track::new(&self.ground.sun(), &self.ground)?);
            Ok(move |time| {
                let ((normal, tempo), sun) = (normal(time)?, sun.at(time)?);
                Ok((90.0 - normal.angle(sun.position).to_degrees(), tempo.and(sun.tempo)))
            })
        })
    }

    /// The tilt of the orbit from the equator, in degrees.
    pub fn inclination(&self) -> Measure {
        Measure::new(&self.craft, || {
            let (normal, frame) = (self.normal()?, self.ground.frame()?);
            Ok(move |time| {
                let ((normal, tempo), attitude) = (normal(time)?, frame.at(time)?);
                Ok((normal.angle(attitude.axes.0[2]).to_degrees(), tempo.and(attitude.tempo)))
            })
        })
    }

    /// The period of the ellipse that the present position and velocity lie on, in seconds.
    /// It is an error while the spacecraft is too fast to be in orbit.
    pub fn period(&self) -> Measure {
        Measure::new(&self.craft, || {
            let (track, gm, Self { craft, ground }) =
                (self.track()?, self.ground.gm()?, self.clone());
            Ok(move |time| {
                let motion = track.at(time)?.paced();
                let size =
                    (2.0 / motion.position.length() - motion.velocity.squared() / gm).recip();
                if size <= 0.0 {
                    fail!(
                        "{craft} is not in orbit about {ground} at {}",
                        craft.catalog.scale.date(time)
                    );
                }
                Ok((TAU * (size.powi(3) / gm).sqrt(), motion.tempo))
            })
        })
    }

    /// Whether the distance from the centre is growing. It turns true at each periapsis, and false
    /// at each apoapsis. On a circle it is never true.
    pub fn climbing(&self) -> Search<bool> {
        Search::below_zero(&self.craft, || {
            let track = self.track()?;
            let is_circle = self.conic().is_some_and(|conic| conic.eccentricity == 0.0);
            Ok(move |time| {
                if is_circle {
                    return Ok(Reading::new([Level { value: 1.0, rate: 0.0 }], 0.0, Tempo::STILL));
                }
                let Motion { position, velocity, acceleration, tempo } = track.at(time)?.paced();
                let (radius, speed, pull) =
                    (position.length(), velocity.length(), acceleration.length());
                // Rounding must not make apsides on a circle that comes from a kernel.
                let value = 1e-13 * radius * speed - position.dot(velocity);
                let level = Level { value, rate: -velocity.squared() - position.dot(acceleration) };
                // The second derivative is 3 v·a + r·a', and gravity changes by up to 2 a v / r.
                Ok(Reading { doubt: 0.5, ..Reading::new([level], 5.0 * speed * pull, tempo) })
            })
        })
    }
}
