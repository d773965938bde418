//! A heater that missions can include. Being public and strictly linted, it also shows that
//! generated code draws no warnings.
#![deny(warnings, clippy::pedantic)]

extern crate modeling as merlin_core;

use modeling::prelude::*;

/// One heater.
#[derive(Debug)]
pub struct Heater {
    /// What it draws now.
    pub load: Counter<u32>,
    /// What it draws when on.
    pub watts: u32,
}

/// How a heater is built.
#[configuration]
pub struct HeaterConfig {
    /// What it draws when on.
    #[parameter(default = 40, unit = "W", range = 1..=100, earlier_names("power"))]
    pub watts: u32,
}

#[mission_model]
impl Heater {
    fn new(model: &mut Builder, config: &HeaterConfig) -> Self {
        Self { load: model.counter("load", 0).unit("W"), watts: config.watts }
    }
}

/// Runs the heater for a while.
#[activity_type(duration = self.hold)]
pub struct Warm {
    /// For how long.
    #[parameter]
    pub hold: Duration,
    /// Why.
    #[parameter(default)]
    pub reason: Reason,
}

/// Why a heater runs.
#[auto_value_mapper]
#[derive(Default)]
pub enum Reason {
    /// To stay above a limit.
    #[default]
    Survival,
    /// To get ready for something.
    Before(String),
}

/// What warming cost.
#[auto_value_mapper]
pub struct Cost {
    /// The energy drawn.
    #[value(unit = "J")]
    pub energy: f64,
}

#[validations]
#[effect_model]
impl Warm {
    async fn run(&self, heater: &Heater) -> Cost {
        heater.load.using(heater.watts, delay(self.hold)).await;
        Cost { energy: f64::from(heater.watts) * self.hold.as_secs_f64() }
    }

    #[validation("a heater must not run for over a day", subjects(hold))]
    fn is_brief(&self) -> bool {
        self.hold <= 1.days()
    }
}

/// Does nothing, and nothing refers to it: only its registration keeps it in a program.
#[activity_type]
struct SelfTest;

#[effect_model]
impl SelfTest {
    async fn run(&self, _: &Heater) {}
}
