//! A heater that draws on a battery, which a solar array charges.

use std::process::ExitCode;

use merlin_core::prelude::*;

#[configuration]
struct Config {
    /// What the array delivers.
    #[parameter(default = 25.0, unit = "W")]
    solar_power: f64,
    /// What the battery holds. It starts full.
    #[parameter(default = 200_000.0, unit = "J")]
    capacity: f64,
}

struct Mission {
    heater_on: Register<bool>,
    load: Counter<f64>,
    charge: Integral,
}

#[mission_model]
impl Mission {
    fn new(model: &mut Builder, config: &Config) -> Self {
        let heater_on = model.register("heater/on", false);
        let load = model.counter("power/load", 0.0).unit("W");
        let net = config.solar_power - load;
        let charge = model
            .clamped_integral("power/charge", config.capacity, net, 0.0..=config.capacity)
            .unit("J");
        Self { heater_on, load, charge }
    }
}

/// Warms the bus, once the battery can spare the energy.
#[activity_type]
struct RunHeater {
    #[parameter(default = 30.minutes())]
    duration: Duration,
    #[parameter(default = 40.0, unit = "W", range = 0.0..=100.0)]
    power: f64,
}

#[auto_value_mapper]
struct HeaterReport {
    #[value(unit = "J")]
    energy_used: f64,
}

#[effect_model]
impl RunHeater {
    async fn run(&self, mission: &Mission) -> HeaterReport {
        wait_until(mission.charge.at_least(1e5)).await;
        spawn(PowerOnHeater);
        mission.load.add(self.power);
        delay(self.duration).await;
        mission.load.add(-self.power);
        call(PowerOffHeater).await;
        HeaterReport { energy_used: self.power * self.duration.as_secs_f64() }
    }
}

/// Closes the heater's switch.
#[activity_type]
struct PowerOnHeater;

#[effect_model]
impl PowerOnHeater {
    fn run(&self, mission: &Mission) {
        mission.heater_on.set(true);
    }
}

/// Opens the heater's switch.
#[activity_type]
struct PowerOffHeater;

#[effect_model]
impl PowerOffHeater {
    fn run(&self, mission: &Mission) {
        mission.heater_on.set(false);
    }
}

fn main() -> ExitCode {
    merlin_runtime::main::<Mission>()
}
