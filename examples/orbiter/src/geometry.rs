//! Sunlight and the view of the Earth, as predicted from the orbit and as reported in a plan.
//!
//! A plan may carry the navigation team's events. Each report replaces the prediction of its kind
//! for one revolution, so the prediction rules wherever the plan is silent.

use std::ops::Range;

use merlin_core::prelude::*;
use merlin_core::value::ValueMapper;
use power::SOLAR_CONSTANT;

use crate::Orbiter;
use crate::ephemeris::{Orbit, OrbitConfig};

/// How much of the Sun is hidden.
#[auto_value_mapper(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Shadow {
    /// None of it.
    None,
    /// Some of it, taken to be half.
    Partial,
    /// All of it.
    Full,
}

/// The orbit's effects on the spacecraft.
#[derive(Clone, Copy, Debug)]
pub struct Geometry {
    /// How much of the Sun is hidden.
    pub shadow: Discrete<Shadow>,
    /// Whether the line to the Earth clears Mars.
    pub earth_in_view: Discrete<bool>,
    /// The sunlight that reaches the spacecraft, in W/m².
    pub irradiance: Real,
    /// The distance to the Earth, in AU.
    pub earth_distance: Real,
    shadow_reports: Reports<Shadow>,
    view_reports: Reports<bool>,
    apsides: Counter<u32>,
}

impl Geometry {
    pub(crate) fn new(model: &mut Builder, config: &OrbitConfig) -> Result<Self, String> {
        let orbit = Orbit::new(config, model.start())?;
        let apsides =
            model.counter("apsides", 0).description("The apsides that the plan has marked");

        let depths = [Shadow::None, Shadow::Partial, Shadow::Full];
        let predicted = windows_open(orbit, Orbit::eclipse).map(move |open| depths[open]);
        let (shadow, shadow_reports) = Reports::over(model, "shadow", predicted, orbit);
        let predicted = windows_open(orbit, Orbit::occultation).map(|open| open == 0);
        let (earth_in_view, view_reports) = Reports::over(model, "earth_in_view", predicted, orbit);

        let season = 30.days();
        let beta_angle = Real::of_time(0.01, season, move |time| orbit.beta_angle(time));
        model.record("beta_angle", beta_angle).unit("deg");
        let earth_distance = Real::of_time(1e-4, season, move |time| orbit.earth(time).distance);
        let earth_distance = model.record("earth_distance", earth_distance).unit("AU");
        let sunlight = Real::of_time(0.01, season, move |time| {
            SOLAR_CONSTANT / orbit.sun(time).distance.powi(2)
        });
        let irradiance = sunlight * shadow.map(|shadow| [1.0, 0.5, 0.0][shadow as usize]);

        Ok(Self {
            shadow,
            earth_in_view,
            irradiance,
            earth_distance,
            shadow_reports,
            view_reports,
            apsides,
        })
    }
}

/// What a plan last said about something that is also predicted.
#[derive(Clone, Copy, Debug)]
struct Reports<T: ValueMapper> {
    latest: Register<T>,
    validity: Stopwatch,
    period: Duration,
}

impl<T: ValueMapper + PartialEq> Reports<T> {
    /// Records the prediction, as corrected by the reports, under `name`.
    fn over(
        model: &mut Builder,
        name: &str,
        predicted: Discrete<T>,
        orbit: Orbit,
    ) -> (Discrete<T>, Self) {
        let latest = model.register(format!("{name}/report"), predicted.get()).unrecorded();
        let validity = model.stopwatch(format!("{name}/validity")).unrecorded();
        let known = Discrete::choose(validity.above(Duration::ZERO), latest, predicted);
        (model.record(name, known), Self { latest, validity, period: orbit.period })
    }

    fn file(self, report: T) {
        self.latest.set(report);
        self.validity.count_down(self.period);
    }
}

/// How many of each revolution's windows are open.
fn windows_open<const N: usize>(
    orbit: Orbit,
    windows: fn(&Orbit, Duration) -> [Range<Duration>; N],
) -> Discrete<usize> {
    Discrete::of_time(move |time| {
        let revolution = orbit.revolution(time);
        let windows = windows(&orbit, revolution.start);
        let edges = windows.iter().flat_map(|window| [window.start, window.end]);
        let next = edges.filter(|&edge| edge > time).fold(revolution.end, Duration::min);
        (windows.iter().filter(|window| window.contains(&time)).count(), next)
    })
}

/// Reports that a body begins to hide the Sun, or to hide more or less of it.
#[activity_type(subsystem = "geometry", duration = self.duration)]
pub struct SpacecraftEnterEclipse {
    /// The body in the way.
    #[parameter(default = "MARS")]
    pub body: String,
    /// How much of the Sun it hides, until the next report.
    #[parameter(default = Shadow::Full, rename = "type")]
    pub shadow: Shadow,
    /// How long this part of the eclipse lasts.
    #[parameter(default = 30.minutes())]
    pub duration: Duration,
}

#[effect_model]
impl SpacecraftEnterEclipse {
    async fn run(&self, orbiter: &Orbiter) {
        orbiter.geometry.shadow_reports.file(self.shadow);
        delay(self.duration).await;
    }
}

/// Reports that an eclipse is over.
#[activity_type(subsystem = "geometry")]
pub struct SpacecraftExitEclipse {
    /// The body that was in the way.
    #[parameter(default = "MARS")]
    pub body: String,
}

#[effect_model]
impl SpacecraftExitEclipse {
    fn run(&self, orbiter: &Orbiter) {
        orbiter.geometry.shadow_reports.file(Shadow::None);
    }
}

/// Reports that a body begins to hide the ground station.
#[activity_type(subsystem = "geometry")]
pub struct EnterOccultation {
    /// The body in the way.
    #[parameter(default = "MARS")]
    pub body: String,
    /// The station that it hides.
    #[parameter(default = "DSS-24")]
    pub station: String,
}

#[effect_model]
impl EnterOccultation {
    fn run(&self, orbiter: &Orbiter) {
        orbiter.geometry.view_reports.file(false);
    }
}

/// Reports that an occultation is over.
#[activity_type(subsystem = "geometry")]
pub struct ExitOccultation {
    /// The body that was in the way.
    #[parameter(default = "MARS")]
    pub body: String,
    /// The station that it hid.
    #[parameter(default = "DSS-24")]
    pub station: String,
}

#[effect_model]
impl ExitOccultation {
    fn run(&self, orbiter: &Orbiter) {
        orbiter.geometry.view_reports.file(true);
    }
}

/// Marks the lowest point of the real orbit, for other activities to anchor to.
#[activity_type(subsystem = "geometry")]
pub struct Periapsis {
    /// The body that is orbited.
    #[parameter(default = "MARS")]
    pub body: String,
}

#[effect_model]
impl Periapsis {
    fn run(&self, orbiter: &Orbiter) {
        orbiter.geometry.apsides.add(1);
    }
}

/// Marks the highest point of the real orbit, for other activities to anchor to.
#[activity_type(subsystem = "geometry")]
pub struct Apoapsis {
    /// The body that is orbited.
    #[parameter(default = "MARS")]
    pub body: String,
}

#[effect_model]
impl Apoapsis {
    fn run(&self, orbiter: &Orbiter) {
        orbiter.geometry.apsides.add(1);
    }
}
