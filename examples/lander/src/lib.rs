//! A solar-powered Mars lander with a camera, an arm and a seismometer, whose data goes home through
//! passing orbiters.

mod activities;
mod flight_rules;

use std::path::PathBuf;

use merlin_core::activity::Failure;
use merlin_core::clock::MarsClock;
use merlin_core::prelude::*;

const SECONDS_PER_HOUR: f64 = 3600.0;
const IDLE_WATTS: f64 = 28.0;
const HEATER_WATTS: f64 = 22.0;
const RADIO_WATTS: f64 = 45.0;
const STORAGE_MEGABITS: f64 = 4000.0;

/// Where the lander stands, and what is predicted for it.
#[configuration]
pub struct Config {
    /// The date of the landing, which falls on sol 0.
    #[parameter]
    landing: Timestamp,
    /// Degrees east.
    #[parameter(default = 135.6)]
    longitude: f64,
    /// What the battery holds when it is full, as it is at first.
    #[parameter(default = 1400.0, unit = "Wh", range = 1.0..)]
    capacity: f64,
    /// What the solar array will deliver, in watts.
    #[parameter(default = "solar.csv".into())]
    solar: PathBuf,
    /// When orbiters will pass overhead.
    #[parameter(default = "passes.csv".into())]
    passes: PathBuf,
}

/// A row of the file of passes.
#[auto_value_mapper]
struct Pass {
    orbiter: String,
    /// In megabits per second.
    rate: f64,
}

/// The mission.
#[derive(Debug)]
pub struct Lander {
    load: Counter<f64>,
    charge: Integral,
    data_rate: Counter<f64>,
    stored: Integral,
    passes: Events<Pass>,
    arm: Pool,
}

#[mission_model(clock = |config| MarsClock::new(config.landing, config.longitude))]
impl Lander {
    fn new(model: &mut Builder, config: &Config) -> Result<Self, Failure> {
        let solar = model.csv_series::<f64>(&config.solar)?;
        let solar = solar.lines("power/solar", |watts| *watts).unit("W");
        let load = model.counter("power/load", IDLE_WATTS).unit("W");
        let (flow, full) = ((solar - load) / SECONDS_PER_HOUR, config.capacity);
        let charge = model.clamped_integral("power/charge", full, flow, 0.0..=full).unit("Wh");

        model.background("thermal/night_heater", async move || {
            repeat((), async |()| {
                delay_until(clock().next(2.hours())).await;
                load.using(HEATER_WATTS, delay_until(clock().next(7.hours()))).await;
                Some(())
            })
            .await
        });

        let passes = model.csv_events::<Pass>("relay/passes", &config.passes)?;
        model.on_each("relay/radio", &passes, async move |pass| {
            load.using(RADIO_WATTS, delay_until(pass.end)).await;
        });
        // The radio talks to the fastest of the orbiters in view.
        let relay = passes.map(|all| all.iter().map(|pass| pass.data.rate).fold(0.0, f64::max));
        let relay = model.record("relay/rate", relay).unit("Mbit/s");
        let data_rate = model.counter("data/rate", 0.0).unit("Mbit/s");
        let room = 0.0..=STORAGE_MEGABITS;
        let stored =
            model.clamped_integral("data/stored", 0.0, data_rate - relay, room).unit("Mbit");

        Ok(Self { load, charge, data_rate, stored, passes, arm: model.pool("arm", 1) })
    }
}
