//! A mission with every kind of parameter, for the editor's forms.

use merlin_core::prelude::*;

struct Arm {
    points: Counter<u64>,
}

#[mission_model]
impl Arm {
    fn new(model: &mut Builder) -> Self {
        Self { points: model.counter("points", 0) }
    }
}

#[auto_value_mapper]
struct Point {
    /// How far it lies from the base.
    #[value(unit = "m")]
    reach: f64,
    gentle: bool,
}

#[auto_value_mapper]
enum Tool {
    Bare,
    Brush { strokes: u32 },
}

/// Moves the arm through some points.
#[activity_type]
struct Sweep {
    /// Which sample it is for.
    #[parameter]
    sample: u64,
    #[parameter(default = Vec::new())]
    route: Vec<Point>,
    #[parameter(default = Point { reach: 0.5, gentle: true })]
    rest: Point,
    #[parameter(default = Tool::Bare)]
    tool: Tool,
    #[parameter(default = Some(1.hours()))]
    hold: Option<Duration>,
}

#[effect_model]
impl Sweep {
    async fn run(&self, arm: &Arm) {
        arm.points.add(self.route.len() as u64);
        delay(self.hold.unwrap_or(1.minutes())).await;
    }
}

fn main() -> std::process::ExitCode {
    merlin_runtime::main::<Arm>()
}
