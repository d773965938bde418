//! A spacecraft whose camera draws on a battery, which a solar array charges.

use std::process::ExitCode;

use merlin_core::prelude::*;

const SECONDS_PER_HOUR: f64 = 3600.0;

#[configuration]
struct Config {
    /// What the array delivers.
    #[parameter(default = 10.0, unit = "W")]
    solar_power: f64,
    /// What the battery holds. It starts full.
    #[parameter(default = 100.0, unit = "Wh")]
    capacity: f64,
}

struct Mission {
    load: Counter<f64>,
    charge: Integral,
}

#[mission_model]
impl Mission {
    fn new(model: &mut Builder, config: &Config) -> Self {
        let load = model.counter("power/load", 0.0).unit("W");
        let per_second = (config.solar_power - load) / SECONDS_PER_HOUR;
        let charge = model
            .clamped_integral("power/charge", config.capacity, per_second, 0.0..=config.capacity)
            .unit("Wh");
        Self { load, charge }
    }
}

/// Runs the camera.
#[activity_type(duration = self.duration)]
struct Observe {
    #[parameter(default = 1.hours())]
    duration: Duration,
    #[parameter(default = 40.0, unit = "W", range = 0.0..=100.0)]
    power: f64,
}

#[effect_model]
impl Observe {
    async fn run(&self, mission: &Mission) {
        mission.load.using(self.power, delay(self.duration)).await;
    }
}

/// The battery keeps a reserve for safe mode.
#[constraint("power/reserve")]
fn reserve(mission: &Mission, run: &Run) -> Windows {
    run.real(mission.charge).at_least(30.0)
}

fn main() -> ExitCode {
    merlin_runtime::main::<Mission>()
}

#[cfg(test)]
mod tests {
    use merlin_runtime::testing::Harness;

    use super::*;

    #[test]
    fn an_observation_drains_the_battery() {
        Harness::<Mission>::new().run(async |mission| {
            call(Observe::default()).await;
            assert!((mission.charge.get() - 70.0).abs() < 1e-9);
        });
    }
}
