//! Activities that exercise parameters, validations and computed attributes.

use std::collections::BTreeMap;
use std::path::PathBuf;

use merlin_core::prelude::*;

use crate::Probe;

/// Has parameters with no default.
#[activity_type]
struct Required {
    #[parameter]
    label: String,
    #[parameter]
    count: i32,
    #[parameter(default = 1.5)]
    scale: f64,
}

#[effect_model]
impl Required {
    fn run(&self, _: &Probe) -> f64 {
        f64::from(self.count) * self.scale
    }
}

/// Has validations.
#[activity_type]
struct Validated {
    #[parameter(default = 0)]
    low: i32,
    #[parameter(default = 10)]
    high: i32,
}

#[validations]
impl Validated {
    #[validation("low must not be negative", subjects(low))]
    fn not_negative(&self) -> bool {
        self.low >= 0
    }

    #[validation("low must not exceed high", subjects(low, high))]
    fn ordered(&self) -> bool {
        self.low <= self.high
    }
}

#[effect_model]
impl Validated {
    fn run(&self, _: &Probe) {}
}

#[auto_value_mapper(rename_all = "SCREAMING_SNAKE_CASE")]
enum Mode {
    Off,
    Idle,
    Active,
}

#[auto_value_mapper]
struct Position {
    x: f64,
    y: f64,
}

#[auto_value_mapper]
struct Target {
    label: String,
    position: Position,
    modes: Vec<Mode>,
    priority: Option<i32>,
}

impl Target {
    fn origin() -> Self {
        Self {
            label: "origin".into(),
            position: Position { x: 0.0, y: 0.0 },
            modes: vec![Mode::Off],
            priority: None,
        }
    }
}

/// Has a parameter of each kind.
#[activity_type]
struct AllKinds {
    #[parameter(default = -8)]
    tiny: i8,
    #[parameter(default = 16)]
    small: i16,
    #[parameter(default = 32)]
    medium: i32,
    #[parameter(default = 64)]
    large: i64,
    #[parameter(default = 0.5)]
    single: f32,
    #[parameter(default = 0.1)]
    precise: f64,
    #[parameter(default = true)]
    flag: bool,
    #[parameter(default = "hello")]
    text: String,
    #[parameter(default = 'x')]
    letter: char,
    #[parameter(default = 2.seconds())]
    pause: Duration,
    #[parameter(default = "/probe/table.csv")]
    file: PathBuf,
    #[parameter(default = Mode::Idle)]
    mode: Mode,
    #[parameter(default = vec!["a".into(), "b".into()])]
    names: Vec<String>,
    #[parameter(default = vec![1.0, 2.0, 3.0])]
    vector: Vec<f64>,
    #[parameter(default = vec![vec![1, 2], vec![3]])]
    grid: Vec<Vec<i32>>,
    #[parameter(default = [("one".into(), 1)].into())]
    table: BTreeMap<String, i32>,
    #[parameter(default)]
    schedule: BTreeMap<Mode, Vec<Duration>>,
    #[parameter(default = Target::origin())]
    target: Target,
}

#[auto_value_mapper]
struct Summary {
    mode: Mode,
    waited: Duration,
    entries: usize,
    target: Target,
}

#[effect_model]
impl AllKinds {
    async fn run(&self, _: &Probe) -> Summary {
        delay(self.pause).await;
        Summary {
            mode: self.mode,
            waited: self.pause,
            entries: self.table.len(),
            target: self.target.clone(),
        }
    }
}
