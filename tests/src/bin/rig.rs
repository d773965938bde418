//! A mission for the tests of the command line.

use std::process::ExitCode;

use merlin_core::prelude::*;

#[auto_value_mapper]
struct Tank {
    level: f64,
    leak: f64,
}

#[configuration]
struct Config {
    #[parameter(default = Tank { level: 8.0, leak: 0.5 })]
    tank: Tank,
    #[parameter(default)]
    label: String,
    #[parameter(default)]
    warm_up: Duration,
}

struct Rig {
    label: Register<String>,
    open: Register<bool>,
    ticks: Counter<i64>,
}

#[mission_model]
impl Rig {
    fn new(model: &mut Builder, config: &Config) -> Self {
        model
            .clamped_integral("tank/level", config.tank.level, -config.tank.leak, -1e6..=1e6)
            .unit("kg");
        Self {
            label: model.register("label", config.label.clone()),
            open: model.register("tank/open", false),
            ticks: model.counter("ticks", 0),
        }
    }
}

/// Holds the valve open, and labels the rig with the date.
#[activity_type]
struct Vent {
    #[parameter(default = 1.hours(), range = ..=1.days())]
    hold: Duration,
}

#[effect_model]
impl Vent {
    async fn run(&self, rig: &Rig) -> f64 {
        spawn(Label { text: date().to_string() });
        rig.open.set(true);
        delay(self.hold).await;
        rig.open.set(false);
        -1.5
    }
}

#[activity_type]
struct Label {
    #[parameter]
    text: String,
}

#[effect_model]
impl Label {
    fn run(&self, rig: &Rig) {
        assert!(!self.text.is_empty(), "no text");
        assert!(!self.text.contains('!'), "do not shout: {}", self.text);
        rig.label.set(self.text.clone());
    }
}

/// Fails within a child.
#[activity_type]
struct Blank;

#[effect_model]
impl Blank {
    fn run(&self, _: &Rig) {
        spawn(Label { text: String::new() });
    }
}

/// Counts microseconds for ever.
#[activity_type]
struct Tick;

#[effect_model]
impl Tick {
    async fn run(&self, rig: &Rig) {
        loop {
            rig.ticks.add(1);
            delay(1.microseconds()).await;
        }
    }
}

/// The valve is never open for long.
#[constraint]
fn short_vents(rig: &Rig, run: &Run) -> Windows {
    !run.discrete(rig.open).is(true).longer_than(5.hours())
}

fn main() -> ExitCode {
    merlin_runtime::main::<Rig>()
}
