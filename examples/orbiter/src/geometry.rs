//! Sunlight and the view of the Earth, as predicted from the orbit and as reported in a plan.
//!
//! A plan may carry the navigation team's events. Each report replaces the prediction of its kind
//! for one revolution, so the prediction rules wherever the plan is silent.

use std::f64::consts::TAU;
use std::path::PathBuf;

use merlin_core::activity::Failure;
use merlin_core::prelude::*;
use merlin_core::value::ValueMapper;
pub use merlin_geometry::Shadow;
use merlin_geometry::{Body, Sky};
use power::SOLAR_CONSTANT;

use crate::Orbiter;

const AU_KM: f64 = 149_597_870.7;
const MARS_RADIUS_KM: f64 = 3396.2;
const MARS_GM_KM3_S2: f64 = 42_828.37;

/// The orbit: a sun-synchronous circle, or else a trajectory in SPICE kernels.
///
/// The defaults resemble the orbit of the Mars Reconnaissance Orbiter in January 2024.
#[configuration(rename_all = "camelCase")]
pub struct OrbitConfig {
    /// The height above the equator. Even with kernels, it sets for how long a plan's report holds.
    #[parameter(default = 267.5, unit = "km")]
    pub altitude: f64,
    /// The mean solar time below the spacecraft as it crosses the equator northwards, by day.
    #[parameter(default = 15.25, unit = "h")]
    pub local_time: f64,
    /// The date of any such crossing.
    #[parameter(default = Timestamp::constant(1_704_155_700, 0))]
    pub node_crossing: Timestamp,
    /// SPICE kernels that take the place of the circle, or a meta-kernel that lists them.
    #[parameter(default)]
    pub kernels: Vec<PathBuf>,
    /// The spacecraft's name or NAIF code in those kernels.
    #[parameter(default = "MRO")]
    pub spacecraft: String,
}

impl OrbitConfig {
    fn period(&self) -> Result<Duration, String> {
        if !(200.0..=1000.0).contains(&self.altitude) {
            return Err(format!(
                "the orbit needs an altitude of 200 to 1000 km, not {} km",
                self.altitude
            ));
        }
        Ok((TAU * ((MARS_RADIUS_KM + self.altitude).powi(3) / MARS_GM_KM3_S2).sqrt()).seconds())
    }

    fn sky_and_spacecraft(&self, model: &mut Builder) -> Result<(Sky, Body), Failure> {
        if self.kernels.is_empty() {
            let sky = Sky::approximate();
            let mars = sky.body("Mars")?;
            Ok((
                sky,
                mars.sun_synchronous_orbiter(self.period()?, self.local_time, self.node_crossing)?,
            ))
        } else {
            let sky = Sky::load(model, &self.kernels)?;
            let craft = sky.body(&self.spacecraft)?;
            Ok((sky, craft))
        }
    }
}

/// The orbit's effects on the spacecraft.
#[derive(Clone, Copy, Debug)]
pub struct Geometry {
    /// How much of the Sun is hidden. A partial shadow is taken to hide half.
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
    pub(crate) fn new(model: &mut Builder, config: &OrbitConfig) -> Result<Self, Failure> {
        let ((sky, craft), period) = (config.sky_and_spacecraft(model)?, config.period()?);
        let (mars, sun, earth) = (sky.body("Mars")?, sky.body("Sun")?, sky.body("Earth")?);
        let apsides =
            model.counter("apsides", 0).description("The apsides that the plan has marked");

        let eclipse = craft.toward(&sun).eclipsed_by(&mars);
        let occultation = craft.toward(&earth).hidden_by(&mars);
        // The reports start out as the prediction, but kernels need not reach back to the first plan of a chain.
        let (first_shadow, is_first_hidden) = if config.kernels.is_empty() {
            (eclipse.at(model.start())?, occultation.at(model.start())?)
        } else {
            (Shadow::None, false)
        };
        let shadow_reports = Reports::new(model, "shadow", first_shadow, period);
        let shadow =
            model.record("shadow", shadow_reports.over(eclipse.resource(model)?, |shadow| shadow));
        let view_reports = Reports::new(model, "earth_in_view", !is_first_hidden, period);
        let earth_in_view = view_reports.over(occultation.resource(model)?, |is_hidden| !is_hidden);
        let earth_in_view = model.record("earth_in_view", earth_in_view);

        let beta_angle = craft.over(&mars).beta_angle().resource(model, 0.05)?;
        model.record("beta_angle", beta_angle.abs()).unit("deg");
        let earth_distance = mars.toward(&earth).range().resource(model, 1e-4 * AU_KM)? / AU_KM;
        let earth_distance = model.record("earth_distance", earth_distance).unit("AU");
        let sunlight = mars.toward(&sun).range().map(|km| SOLAR_CONSTANT / (km / AU_KM).powi(2));
        let sunlight = sunlight.resource(model, 0.01)?;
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
    fn new(model: &mut Builder, name: &str, first: T, period: Duration) -> Self {
        let latest = model.register(format!("{name}/report"), first).unrecorded();
        let validity = model.stopwatch(format!("{name}/validity")).unrecorded();
        Self { latest, validity, period }
    }

    /// The latest report while that holds, and otherwise what the prediction means.
    fn over(self, predicted: Discrete<T>, meaning: fn(T) -> T) -> Discrete<T> {
        let holds = Discrete::when(self.validity.above(Duration::ZERO));
        let report = (holds, self.latest).map(|(holds, latest)| holds.then_some(latest));
        (report, predicted).map(move |(report, predicted)| report.unwrap_or(meaning(predicted)))
    }

    fn file(self, report: T) {
        self.latest.set(report);
        self.validity.count_down(self.period);
    }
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
