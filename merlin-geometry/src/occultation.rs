//! Whether a body stands between two others.
//!
//! Space is stretched until the body is a sphere of radius R. Two points at `a` and `b` from its
//! centre, whose tangents to it have the lengths `A` and `B`, are then hidden from each other when
//! `a·b + A B < R²`. For the edges of a disc of radius ρ at `b`, its R becomes R + ρ or R - ρ.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use merlin_core::prelude::auto_value_mapper;

use crate::body::Body;
use crate::error::{Result, fail};
use crate::light::{LIGHT_SPEED, Signal};
use crate::motion::{Motion, Tempo, greater};
use crate::search::{Level, Reading};
use crate::shape::{Shape, Stretch};
use crate::track::Track;
use crate::vector::Vector;

/// How much of the Sun, or of another disc, is hidden.
#[auto_value_mapper(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Shadow {
    /// None of it.
    None,
    /// Some of it: the penumbra, or a ring of light around a small body.
    Partial,
    /// All of it: the umbra.
    Full,
}

pub(crate) struct Occultation {
    shape: Shape,
    /// Both are barycentric if light time counts, and otherwise from the body in the way.
    observer: Track,
    target: Track,
    delay: Option<(Signal, Track)>,
    /// Zero for a point.
    target_radius: f64,
}

/// The observer and the target from the centre of the body, in stretched space.
struct Scene {
    stretch: Stretch,
    observer: Motion,
    target: Motion,
}

/// The length of the tangent from a moving point to a sphere.
#[derive(Clone, Copy, Default)]
struct Tangent {
    length: f64,
    rate: f64,
    /// A bound on the second derivative.
    bend: f64,
    /// The square of the rate at which it may change by its own size.
    quickness: f64,
    /// How far the square of its distance is below that of the radius, and the rate of that.
    sunk: (f64, f64),
}

impl Tangent {
    #[inline(always)]
    fn new(point: &Motion, radius: f64) -> Self {
        let squared = point.position.squared() - radius * radius;
        // A point on the surface, or below it, has a plain horizon.
        if squared < 1e-8 * radius * radius {
            let sunk = (-squared, -2.0 * point.position.dot(point.velocity));
            return Self { length: squared.max(0.0).sqrt(), sunk, ..Self::default() };
        }
        let length = squared.sqrt();
        let inverse = length.recip();
        let rate = point.position.dot(point.velocity) * inverse;
        let outward = point.velocity.squared() + point.position.dot(point.acceleration);
        let bend = (outward.abs() + rate * rate) * inverse;
        Self { length, rate, bend, quickness: bend * inverse, sunk: (0.0, 0.0) }
    }
}

impl Occultation {
    pub(crate) fn of_point(
        observer: &Body,
        target: &Body,
        signal: Option<Signal>,
        body: &Body,
    ) -> Result<Self> {
        if let Some(end) =
            [observer, target].iter().find(|it| it.code == body.code && it.attachment.is_none())
        {
            fail!("{end} is at one end of the line of sight, so it cannot be in the way");
        }
        let (shape, from_body) =
            (Shape::of(body)?, (Track::new(observer, body)?, Track::new(target, body)?));
        let delay = signal.map(|signal| (signal, Track::barycentric(body)));
        let (observer, target) = match delay {
            Some(_) => (Track::barycentric(observer), Track::barycentric(target)),
            None => from_body,
        };
        Ok(Self { shape, observer, target, delay, target_radius: 0.0 })
    }

    pub(crate) fn of_disc(
        observer: &Body,
        target: &Body,
        signal: Option<Signal>,
        body: &Body,
    ) -> Result<Self> {
        let radii = target.radii()?;
        if radii != [radii[0]; 3] {
            fail!("{target} is no sphere, so only its centre can be searched for: use `hidden_by`");
        }
        Ok(Self { target_radius: radii[0], ..Self::of_point(observer, target, signal, body)? })
    }

    #[inline(always)]
    fn scene(&self, time: f64) -> Result<Scene> {
        if let Some((signal, body)) = &self.delay {
            return self.delayed_scene(*signal, body, time);
        }
        let stretch = self.shape.stretch(time)?;
        let (observer, target) =
            (stretch.motion(self.observer.at(time)?), stretch.motion(self.target.at(time)?));
        Ok(Scene { stretch, observer, target })
    }

    /// The body is taken where it is as the light passes its limb. For a disc it is taken as the
    /// light passes its centre, which is what SPICE does.
    #[inline(never)]
    fn delayed_scene(&self, signal: Signal, body: &Track, time: f64) -> Result<Scene> {
        let observer = self.observer.at(time)?;
        let target = signal.far_end(observer.position, &self.target, time)?;
        let mut body = signal.far_end(observer.position, body, time)?;
        let light_time =
            |to: Vector| signal.sign() * (to - observer.position).length() / LIGHT_SPEED;
        let to_centre = light_time(body.position);
        let stretch = self.shape.stretch(time + to_centre)?;
        if self.target_radius == 0.0 {
            let [near, far] = [observer, target]
                .map(|end| Tangent::new(&stretch.motion(end - body), self.shape.radius).length);
            let to_limb = light_time(target.position) * near / (near + far).max(f64::MIN_POSITIVE);
            body.position = body.position + body.velocity * (to_limb - to_centre);
        }
        Ok(Scene {
            observer: stretch.motion(observer - body),
            target: stretch.motion(target - body),
            stretch,
        })
    }

    /// Its level is below zero while the target's centre is hidden.
    pub(crate) fn point(&self, time: f64) -> Result<Reading<1>> {
        let (scene, radius) = (self.scene(time)?, self.shape.radius);
        let (near, far) =
            (Tangent::new(&scene.observer, radius), Tangent::new(&scene.target, radius));
        Ok(scene.reading([scene.level(near, far, radius * radius)], near, far))
    }

    /// Its first level is below zero while some of the target is hidden, and its second while all is.
    pub(crate) fn disc(&self, time: f64) -> Result<Reading<2>> {
        let (scene, radius) = (self.scene(time)?, self.shape.radius);
        let near = Tangent::new(&scene.observer, radius);
        let (some, far) = self.edge(&scene, near, self.target_radius);
        let (all, _) = self.edge(&scene, near, -self.target_radius);
        let mut reading = scene.reading([some, all], near, far);

        // Stretching has made the target an ellipsoid. That matters only close to an edge.
        let margin = (self.target_radius * (0.5 + 2.0 * self.shape.flattening)).powi(2)
            * scene.observer.position.squared();
        for (level, side) in reading.levels.iter_mut().zip([1.0, -1.0]) {
            if level.value.powi(2) < greater(margin, 4.0 * level.rate.powi(2)) {
                let size = if self.is_lopsided(&scene) {
                    reading.doubt = 0.5;
                    self.size_all_round(&scene, near, side)
                } else {
                    self.size_at_nearest(&scene, side)
                };
                level.value = self.edge(&scene, near, side * size).0.value;
            }
        }
        Ok(reading)
    }

    /// The level for the near edge of a disc, or with a negative size for the far edge.
    #[inline(always)]
    fn edge(&self, scene: &Scene, near: Tangent, size: f64) -> (Level, Tangent) {
        let (radius, reach) = (self.shape.radius, self.shape.radius + size);
        let (from, to) = (scene.observer.position.squared(), scene.target.position.squared());
        if reach < 0.0 && reach * reach * from >= radius * radius * to {
            // Beyond the tip of the umbra, nothing hides the whole disc.
            let reach = -radius * (to / from).sqrt();
            let far = Tangent::new(&scene.target, reach);
            let level = scene.level(near, far, radius * reach);
            return (Level { value: level.value.max(0.0), ..level }, far);
        }
        let far = Tangent::new(&scene.target, reach);
        (scene.level(near, far, radius * reach), far)
    }

    /// Whether the stretched target may touch the limb elsewhere than where its centre is nearest.
    /// That is so of a body that is far from round, and does not look much larger than the target.
    fn is_lopsided(&self, scene: &Scene) -> bool {
        let (from, to) = (scene.observer.position.squared(), scene.target.position.squared());
        (self.shape.flattening * self.target_radius).powi(2) * from
            > (1e-4 * self.shape.radius).powi(2) * to
    }

    /// How far the stretched target reaches from its centre, towards the nearest part of the limb.
    fn size_at_nearest(&self, scene: &Scene, side: f64) -> f64 {
        let closeness = scene.target.position.length().recip();
        let toward = scene.target.position * closeness;
        let cos = (self.shape.radius + side * self.target_radius) * closeness;
        let sideways = scene.observer.position.across(toward).unit();
        let normal = toward * cos + sideways * (1.0 - cos * cos).max(0.0).sqrt();
        self.target_radius * scene.stretch.vector(normal).length()
    }

    /// The radius of a sphere that is as far from the edge of the shadow as the stretched target is,
    /// whichever part of the limb decides that.
    #[cold]
    fn size_all_round(&self, scene: &Scene, near: Tangent, side: f64) -> f64 {
        let (distance, up) = (scene.observer.position.length(), scene.observer.position.unit());
        let (offset, sin) = (scene.target.position.across(up), near.length / distance);
        let (first, cos) = (offset.unit(), self.shape.radius / distance);
        // How much further out the target is at the plane that touches the limb at this angle round it,
        // than its centre is at the nearest such plane.
        let beyond = |angle: f64| {
            let normal = up * cos + (first * angle.cos() + up.cross(first) * angle.sin()) * sin;
            let reach = self.target_radius * scene.stretch.vector(normal).length();
            sin * offset.length() * (angle.cos() - 1.0) - side * reach
        };
        -side * highest_round_a_circle(beyond)
    }

    /// The share of the target's disc that is not hidden.
    pub(crate) fn visible_fraction(&self, time: f64) -> Result<(f64, Tempo)> {
        let Reading { levels: [some, all], tempo, .. } = self.disc(time)?;
        if some.value >= 0.0 || all.value < 0.0 {
            return Ok((if all.value < 0.0 { 0.0 } else { 1.0 }, tempo));
        }
        let scene = self.scene(time)?;
        let size = self.size_at_nearest(&scene, 1.0);
        let (to_body, to_target) =
            (-scene.observer.position, scene.target.position - scene.observer.position);
        let disc = (size / to_target.length()).min(1.0).asin();
        let limb = (self.shape.radius / to_body.length()).min(1.0).asin();
        // On a flat picture around the disc, the limb bends like a circle of this radius.
        let circle = limb.min(FRAC_PI_2 - 0.01).tan();
        let apart = circle + to_body.angle(to_target) - limb;
        Ok((1.0 - overlap(circle / disc, apart / disc) / PI, tempo))
    }
}

impl Scene {
    #[inline(always)]
    fn level(&self, near: Tangent, far: Tangent, radii: f64) -> Level {
        let Self { observer, target, .. } = self;
        let turning =
            observer.velocity.dot(target.position) + observer.position.dot(target.velocity);
        let radii = radii - near.sunk.0 - far.sunk.0;
        Level {
            value: observer.position.dot(target.position) + near.length * far.length - radii,
            rate: turning
                + near.rate * far.length
                + near.length * far.rate
                + near.sunk.1
                + far.sunk.1,
        }
    }

    #[inline(always)]
    fn reading<const N: usize>(
        &self,
        levels: [Level; N],
        near: Tangent,
        far: Tangent,
    ) -> Reading<N> {
        let Self { observer, target, .. } = self;
        let product = |one: Vector, other: Vector| (one.squared() * other.squared()).sqrt();
        let of_points = product(observer.acceleration, target.position)
            + 2.0 * product(observer.velocity, target.velocity)
            + product(observer.position, target.acceleration);
        let of_tangents =
            near.bend * far.length + 2.0 * (near.rate * far.rate).abs() + near.length * far.bend;
        let tangents = Tempo::turning(greater(near.quickness, far.quickness));
        Reading::new(
            levels,
            of_points + of_tangents,
            observer.tempo.and(target.tempo).and(tangents),
        )
    }
}

/// The greatest value of a smooth function of an angle that has few peaks.
fn highest_round_a_circle(function: impl Fn(f64) -> f64) -> f64 {
    const STEP: f64 = TAU / 32.0;
    let climb = |mut angle: f64| {
        let (mut step, mut height) = (STEP, function(angle));
        for _ in 0..20 {
            step /= 2.0;
            for other in [angle - step, angle + step] {
                let there = function(other);
                if there > height {
                    (angle, height) = (other, there);
                }
            }
        }
        height
    };
    let is_peak =
        |&angle: &f64| function(angle) >= function(angle - STEP).max(function(angle + STEP));
    (0..32)
        .map(|index| f64::from(index) * STEP)
        .filter(is_peak)
        .map(climb)
        .fold(function(0.0), f64::max)
}

/// The area that a circle covers of another of radius 1, when their centres are this far apart.
fn overlap(radius: f64, apart: f64) -> f64 {
    if apart <= (radius - 1.0).abs() {
        return PI * radius.min(1.0).powi(2);
    }
    // The chord through both crossings is this far from the centre of the second.
    let chord = (((apart - radius) * (apart + radius) + 1.0) / (2.0 * apart)).clamp(-1.0, 1.0);
    let half = (1.0 - chord * chord).sqrt();
    chord.acos() + radius * radius * half.atan2(apart - chord) - apart * half
}
