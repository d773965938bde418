//! A solar array and a battery, as a subsystem that any mission can include.
//!
//! ```text
//! irradiance ──► array ──► generation ──┐
//!                                       ├──► net ──► battery ──► state of charge
//! demand + what activities draw ► load ─┘               └──► shunted, unserved
//! ```
//!
//! It depends on `merlin-core` alone. On its own it is a model of a spacecraft in full sun at 1 AU.

use merlin_core::prelude::*;

/// The Sun's irradiance at 1 AU, in W/m².
pub const SOLAR_CONSTANT: f64 = 1361.0;

const SECONDS_PER_HOUR: f64 = 3600.0;

/// The sizes of the power subsystem.
#[configuration(rename_all = "camelCase")]
pub struct PowerConfig {
    /// The battery.
    #[parameter(default)]
    pub battery_config: BatteryConfig,
    /// The solar array.
    #[parameter(default)]
    pub solar_array_config: SolarArrayConfig,
}

/// The battery's size and starting charge.
#[configuration(rename_all = "camelCase")]
pub struct BatteryConfig {
    /// The charge that it holds when full.
    #[parameter(default = 40.0, unit = "Ah", range = 0.0..)]
    pub battery_capacity: f64,
    /// The voltage at which it delivers that charge.
    #[parameter(default = 28.0, unit = "V", range = 0.0..)]
    pub bus_voltage: f64,
    /// How full it is at the start.
    #[parameter(default = 100.0, rename = "initialSOC", unit = "%", range = 0.0..=100.0)]
    pub initial_soc: f64,
}

/// The array's size and losses.
#[configuration(rename_all = "camelCase")]
pub struct SolarArrayConfig {
    /// The area of its panels.
    #[parameter(default = 12.0, unit = "m^2", range = 0.0..)]
    pub array_mech_area: f64,
    /// The part of that area that cells cover.
    #[parameter(default = 0.9, range = 0.0..=1.0)]
    pub packing_factor: f64,
    /// The part of the sunlight that the cells turn into power.
    #[parameter(default = 0.295, range = 0.0..=1.0)]
    pub cell_efficiency: f64,
    /// The part of that power that the converters pass on.
    #[parameter(default = 0.9, range = 0.0..=1.0)]
    pub conversion_efficiency: f64,
    /// The part that is left after heat, age and wiring.
    #[parameter(default = 0.9, range = 0.0..=1.0)]
    pub other_losses: f64,
    /// Whether it is open at the start.
    #[parameter(default = Deployment::Deployed)]
    pub deployment_state: Deployment,
}

impl SolarArrayConfig {
    /// The watts that it delivers for each W/m² of sunlight.
    pub fn effective_area(&self) -> f64 {
        let efficiency = self.cell_efficiency * self.conversion_efficiency * self.other_losses;
        self.array_mech_area * self.packing_factor * efficiency
    }
}

/// How far the array has opened. Only an open one makes power.
#[auto_value_mapper(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Deployment {
    /// Folded for launch.
    Undeployed,
    /// Opening.
    Deploying,
    /// Open, and tracking the Sun.
    Deployed,
}

/// The power subsystem.
#[derive(Clone, Copy, Debug)]
pub struct Power {
    /// The state of the array.
    pub deployment: Register<Deployment>,
    /// What activities draw, in W, besides the mission's own demand.
    pub draw: Counter<f64>,
    /// All that is drawn, in W.
    pub load: Discrete<f64>,
    /// What the array delivers, in W.
    pub generation: Real,
    /// The energy in the battery, in Wh.
    pub charge: Integral,
    /// How full the battery is, in percent.
    pub state_of_charge: Real,
}

#[mission_model]
impl Power {
    fn new(model: &mut Builder, config: &PowerConfig) -> Result<Self, String> {
        Self::connected(model, config, SOLAR_CONSTANT, 0.0)
    }
}

impl Power {
    /// The subsystem under an `irradiance` in W/m², serving a `demand` in W.
    ///
    /// # Errors
    /// If the battery can hold no energy.
    pub fn connected(
        model: &mut Builder,
        config: &PowerConfig,
        irradiance: impl IntoReal<Quantity = f64>,
        demand: impl IntoDiscrete<Value = f64>,
    ) -> Result<Self, String> {
        let PowerConfig { battery_config: battery, solar_array_config: array } = config;
        let capacity = battery.battery_capacity * battery.bus_voltage;
        if capacity <= 0.0 {
            return Err(format!("the battery must hold some energy, not {capacity} Wh"));
        }

        let deployment = model.register("array/deployment", array.deployment_state);
        let area =
            Discrete::choose(deployment.is(Deployment::Deployed), array.effective_area(), 0.0);
        let generation = irradiance.into_real() * area;
        let generation = model.record("array/generation", generation).unit("W");
        let draw = model.counter("draw", 0.0).unrecorded();
        let load = model.record("load", draw + demand).unit("W");

        let (initial, net) = (capacity * (battery.initial_soc / 100.0), generation - load);
        let charge = model
            .clamped_integral("battery/charge", initial, net / SECONDS_PER_HOUR, 0.0..=capacity)
            .unit("Wh");
        let state_of_charge =
            model.record("battery/state_of_charge", charge / capacity * 100.0).unit("%");
        model
            .record("shunted", charge.spilled())
            .unit("Wh")
            .description("Energy so far for which the battery had no room");
        model
            .record("unserved", charge.shortfall())
            .unit("Wh")
            .description("Energy so far that loads asked of an empty battery");
        Ok(Self { deployment, draw, load, generation, charge, state_of_charge })
    }
}

/// Opens the solar array, unless it is open or opening already.
#[activity_type(subsystem = "power", max_duration = self.duration)]
pub struct DeployArray {
    /// How long the hinges take.
    #[parameter(default = 10.minutes())]
    pub duration: Duration,
}

#[effect_model]
impl DeployArray {
    async fn run(&self, power: &Power) {
        if power.deployment.get() == Deployment::Undeployed {
            power.deployment.set(Deployment::Deploying);
            delay(self.duration).await;
            power.deployment.set(Deployment::Deployed);
        }
    }
}

/// Draws power for something that has no model of its own.
#[activity_type(subsystem = "power", duration = self.duration)]
pub struct DrawPower {
    /// How much.
    #[parameter(default = 100.0, unit = "W", range = 0.0..)]
    pub power: f64,
    /// For how long.
    #[parameter(default = 1.hours())]
    pub duration: Duration,
}

#[effect_model]
impl DrawPower {
    async fn run(&self, power: &Power) {
        power.draw.using(self.power, delay(self.duration)).await;
    }
}

/// The battery never runs flat.
#[constraint]
fn never_empty(power: &Power, run: &Run) -> Windows {
    run.real(power.charge).above(0.0)
}
