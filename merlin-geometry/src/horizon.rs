//! Places on a surface, and the sky above them.

use std::f64::consts::{FRAC_PI_2, TAU};
use std::rc::Rc;

use crate::body::{Attachment, Body};
use crate::error::{GeometryError, fail};
use crate::frames::Frame;
use crate::motion::{Motion, Tempo};
use crate::search::{Level, Reading};
use crate::vector::{Axes, Vector};

/// No ground is further than this from its ellipsoid, in km. A greater height is surely in metres.
const HIGHEST_SITE: f64 = 100.0;

impl Body {
    /// A place on this body, such as a station or a lander.
    ///
    /// The latitude is geodetic, as on a map of the Earth. The longitude counts eastwards, and the
    /// height is in km above the ellipsoid.
    ///
    /// # Errors
    /// If the latitude is beyond a pole, the height is over 100 km either way, or the body's size or
    /// rotation is unknown.
    pub fn site(&self, latitude: f64, longitude: f64, height: f64) -> Result<Self, GeometryError> {
        if !(-90.0..=90.0).contains(&latitude) || !(longitude + height).is_finite() {
            fail!(
                "{self} has no place at latitude {latitude}, longitude {longitude} and height {height} km"
            );
        }
        if height.abs() > HIGHEST_SITE {
            fail!("a site on {self} cannot have a height of {height} km; is that in metres?");
        }
        let (radii, frame) = (self.radii()?, self.frame()?);
        let level = Axes::SAME
            .turned(2, longitude.to_radians())
            .turned(1, FRAC_PI_2 - latitude.to_radians());
        let Axes([south, east, up]) = level;
        let Vector(direction) = Vector::of(|axis| radii[axis] * up.0[axis]).unit();
        let position = Vector::of(|axis| radii[axis] * direction[axis]) + up * height;
        let horizon = Frame::Offset(Axes([-south, -east, up]), Rc::new(frame.clone()));
        Ok(self.attach(Attachment::Site { position, frame, horizon }))
    }

    /// The frame whose axes point north, west and up.
    pub(crate) fn horizon(&self) -> Result<Frame, GeometryError> {
        let (catalog, code) = (&self.catalog, self.code);
        match self.attachment.as_deref() {
            Some(Attachment::Site { horizon, .. }) => return Ok(horizon.clone()),
            Some(Attachment::Orbit(_)) => fail!("{self} has no horizon"),
            None => {}
        }
        let names = [
            catalog.names.name(code).map(|name| format!("{name}_TOPO")),
            catalog.pool.word(&format!("OBJECT_{code}_FRAME")).ok(),
        ];
        let is_defined =
            |name: &String| name.ends_with("_TOPO") && catalog.pool.has(&format!("FRAME_{name}"));
        match names.into_iter().flatten().find(is_defined) {
            Some(name) => Frame::named(catalog, &name),
            None => fail!(
                "{self} has no horizon, since it has no `_TOPO` frame in {}",
                catalog.pool.source
            ),
        }
    }
}

/// The lowest elevation at which a station can work, in each direction.
///
/// A plain number of degrees converts to a mask that is the same all round.
#[derive(Clone, Debug, PartialEq)]
pub struct Mask(Vec<(f64, f64)>);

impl From<f64> for Mask {
    fn from(elevation: f64) -> Self {
        Self(vec![(0.0, elevation)])
    }
}

impl Mask {
    /// Lines through points of azimuth and elevation in degrees, and from the last round to the first.
    /// The azimuths must rise, from 0 up to 360.
    pub fn by_azimuth(points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self(points.into_iter().collect())
    }

    pub(crate) fn skyline(self) -> Result<Skyline, GeometryError> {
        let Self(points) = self;
        let is_sound = |&(azimuth, elevation): &(f64, f64)| {
            (0.0..=360.0).contains(&azimuth) && (-90.0..=90.0).contains(&elevation)
        };
        if let Some((azimuth, elevation)) = points.iter().find(|point| !is_sound(point)) {
            fail!(
                "a mask cannot have an elevation of {elevation} degrees at an azimuth of {azimuth}"
            );
        }
        if let Some([one, next]) = points.array_windows().find(|[one, next]| one.0 >= next.0) {
            fail!("the azimuths of a mask must rise, but {} follows {}", next.0, one.0);
        }
        let (Some(&first), Some(&last)) = (points.first(), points.last()) else {
            fail!("a mask needs at least one point");
        };
        let round = [(last.0 - 360.0, last.1)]
            .into_iter()
            .chain(points)
            .chain([(first.0 + 360.0, first.1)]);
        let corners: Vec<_> = round.map(|it| (it.0.to_radians(), it.1.to_radians())).collect();
        let heights = || corners.iter().map(|corner| corner.1);
        let band = [heights().fold(FRAC_PI_2, f64::min), heights().fold(-FRAC_PI_2, f64::max)];
        Ok(Skyline { corners, band })
    }
}

/// A mask in radians, with one more corner beyond each end of the circle.
pub(crate) struct Skyline {
    corners: Vec<(f64, f64)>,
    /// Its lowest and highest elevations.
    band: [f64; 2],
}

/// The angle from north through east of a vector in a horizon's frame, in radians.
pub(crate) fn azimuth(local: Vector) -> f64 {
    (-local.longitude()).rem_euclid(TAU)
}

impl Skyline {
    /// Its level is below zero while a target, which is given in the horizon's frame, is above the mask.
    pub(crate) fn reading(&self, target: Motion) -> Reading<1> {
        let (direction, Vector(rates), bend) = target.bearing();
        let (Vector([north, west, up]), [lowest, highest]) = (direction, self.band);
        if lowest == highest {
            return Reading::new(
                [Level { value: lowest.sin() - up, rate: -rates[2] }],
                bend,
                target.tempo,
            );
        }

        let azimuth = azimuth(direction);
        let next =
            self.corners.partition_point(|it| it.0 <= azimuth).clamp(1, self.corners.len() - 1);
        let (before, after) = (self.corners[next - 1], self.corners[next]);
        let slope = (after.1 - before.1) / (after.0 - before.0).max(1e-12);
        let (sin, cos) = (before.1 + slope * (azimuth - before.0)).sin_cos();
        let level_squared = (north * north + west * west).max(1e-12);
        let swing = (west * rates[0] - north * rates[1]) / level_squared;
        let level = Level { value: sin - up, rate: cos * slope * swing - rates[2] };

        // The mask bends without bound at a corner. So a step must end before the target can reach
        // one, or else before it can reach the mask's range of elevations at all.
        let (speed, closeness) = (Vector(rates).length(), level_squared.sqrt().recip());
        let time_to_move = |angle: f64| {
            let angle = angle.max(0.0);
            2.0 * angle
                / (speed + (speed * speed + 4.0 * bend * angle).sqrt()).max(f64::MIN_POSITIVE)
        };
        let to_corner = (azimuth - before.0).min(after.0 - azimuth).min(1.0).sin() / closeness;
        let to_band = (direction.latitude() - highest).max(lowest - direction.latitude());
        let clear = time_to_move(to_corner.max(to_band));
        let sideways = (slope * speed * closeness).powi(2)
            + slope.abs() * closeness * (bend + 2.0 * speed * speed * closeness);
        Reading::new([level], bend + sideways, target.tempo.and(Tempo::turning(clear.powi(-2))))
    }
}
