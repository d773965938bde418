//! A small mission with constraints, for the tests of `check`, `explain` and the report.

use merlin_core::prelude::*;
use merlin_core::value::Value;
use merlin_runtime::Simulation;
use merlin_runtime::plan::{Directive, Plan};
use serde_json::json;

pub(crate) struct Motor {
    current: Counter<f64>,
}

#[mission_model]
impl Motor {
    fn new(model: &mut Builder) -> Self {
        Self { current: model.counter("current", 0.0).unit("A") }
    }
}

#[activity_type]
struct Spin;

#[effect_model]
impl Spin {
    async fn run(&self, motor: &Motor) {
        motor.current.using(2.0, delay(10.seconds())).await;
    }
}

#[constraint]
fn one_spin_at_a_time(_: &Motor, run: &Run) -> Windows {
    run.activities::<Spin>().count().at_most(1.0)
}

#[auto_value_mapper]
enum Mode {
    Parked,
    Driving,
    Drilling,
}

pub(crate) struct Rover {
    left: Motor,
    right: Motor,
    mode: Register<Mode>,
    load: Counter<f64>,
    charge: Integral,
    arm: Pool,
}

#[mission_model(subsystems(left: Motor as "Left", right: Motor as "Right"))]
impl Rover {
    fn new(model: &mut Builder) -> Self {
        let (left, right): (Motor, Motor) =
            (model.subsystem("left", &()), model.subsystem("right", &()));
        let mode = model.register("mode", Mode::Parked);
        let load = model.counter("load", 0.0).unit("W");
        let net = model.record("net", 1.0 - load).unit("W");
        let charge = model.clamped_integral("charge", 100.0, net, 0.0..=100.0).unit("J");
        model
            .record("gauge", Discrete::choose(mode.is(Mode::Driving), left.current, right.current));
        let beats = model.counter("beats", 0_i64);
        model.every("heart", 400.seconds(), async move || beats.add(1));
        Self { left, right, mode, load, charge, arm: model.pool("arm", 1) }
    }
}

#[activity_type]
struct Drive {
    #[parameter(default = 60.0, unit = "s")]
    seconds: f64,
    #[parameter(default = 0.0, unit = "J")]
    reserve: f64,
    #[parameter(default)]
    label: String,
}

#[effect_model]
impl Drive {
    async fn run(&self, rover: &Rover) {
        rover.mode.set(Mode::Driving);
        call(Draw { power: 2.0, time: self.seconds.seconds() }).await;
        rover.mode.set(Mode::Parked);
    }
}

#[activity_type]
struct Draw {
    #[parameter]
    power: f64,
    #[parameter(default = 10.seconds())]
    time: Duration,
}

pub(crate) const DRAW_LINE: u32 = line!() + 4;
#[effect_model]
impl Draw {
    async fn run(&self, rover: &Rover) {
        rover.load.using(self.power, delay(self.time)).await;
    }
}

#[activity_type]
struct Drill;

#[effect_model]
impl Drill {
    async fn run(&self, rover: &Rover) {
        // A round later, so that one drill may start as another ends.
        delay(Duration::ZERO).await;
        rover.mode.set(Mode::Drilling);
        delay(20.seconds()).await;
        rover.mode.set(Mode::Parked);
    }
}

#[activity_type]
struct Grab;

#[effect_model]
impl Grab {
    async fn run(&self, rover: &Rover) {
        rover.arm.using(1, delay(10.seconds())).await;
    }
}

#[activity_type]
struct Photo;

#[effect_model]
impl Photo {
    fn run(&self, _: &Rover) {}
}

#[activity_type]
struct Crash;

#[effect_model]
impl Crash {
    fn run(&self, _: &Rover) -> Result<(), &'static str> {
        Err("into a rock")
    }
}

/// Some charge is always left.
#[constraint("PWR-1")]
fn reserve(rover: &Rover, run: &Run) -> Windows {
    run.real(rover.charge).at_least(30.0)
}

#[constraint]
fn own_reserve(rover: &Rover, run: &Run) -> impl Verdict {
    let charge = run.real(rover.charge);
    let drives = run.activities::<Drive>();
    drives.each(|drive| charge.during(drive.interval).at_least(drive.arguments.reserve))
}

#[constraint]
fn balanced(rover: &Rover, run: &Run) -> Windows {
    (run.real(rover.left.current) - run.real(rover.right.current)).between(-4.0, 4.0)
}

#[constraint]
fn still_while_drilling(_: &Rover, run: &Run) -> impl Verdict {
    let drills = run.activities::<Drill>();
    [drills.never_overlap(&run.activities::<Drive>()), drills.never_overlap(&drills)]
}

#[constraint]
fn parked_for_spins(rover: &Rover, run: &Run) -> Windows {
    run.activities::<Spin>().windows().implies(run.discrete(rover.mode).is(Mode::Parked))
}

#[constraint]
fn photos(_: &Rover, run: &Run) -> impl Verdict {
    let (photos, drives) = (run.activities::<Photo>(), run.activities::<Drive>());
    [photos.each_within(&drives), drives.each_contains(&photos, ..=1)]
}

#[constraint]
fn drill_duty(_: &Rover, run: &Run) -> Windows {
    run.activities::<Drill>().windows().rolling(100.seconds()).at_most(40.seconds())
}

/// A plan of 1,000 s. Each entry is a type, a start in seconds and arguments; ids count from 1.
pub(crate) fn plan(entries: serde_json::Value) -> Plan {
    let mut plan = Plan::new("2031-03-04T00:00:00Z".parse().unwrap(), 1000.seconds());
    for (id, entry) in (1..).zip(entries.as_array().unwrap()) {
        let start = entry[1].as_f64().unwrap().seconds();
        let mut directive = Directive::new(id, entry[0].as_str().unwrap(), start);
        directive.arguments =
            serde_json::from_value::<Value>(entry.get(2).unwrap_or(&json!({})).clone()).unwrap();
        plan.directives.push(directive);
    }
    plan
}

pub(crate) fn simulation(entries: serde_json::Value) -> Simulation {
    Simulation::new::<Rover>(&plan(entries)).unwrap()
}
