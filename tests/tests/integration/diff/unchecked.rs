//! A rule that cannot be checked makes a plan worse only if it could be checked before.

use merlin_core::prelude::*;
use merlin_runtime::Simulation;
use merlin_runtime::diff::Diff;
use merlin_runtime::plan::Plan;

struct Gauge(Register<bool>);

#[mission_model]
impl Gauge {
    fn new(model: &mut Builder) -> Self {
        Self(model.register("is_stuck", false))
    }
}

#[activity_type]
struct Jam;

#[effect_model]
impl Jam {
    fn run(&self, gauge: &Gauge) {
        gauge.0.set(true);
    }
}

#[constraint]
fn reads_true(gauge: &Gauge, run: &Run) -> bool {
    assert_eq!(run.discrete(gauge.0).is(true).total(), Duration::ZERO, "the gauge is stuck");
    true
}

#[test]
fn only_a_new_doubt_is_worse() {
    let mut plan = Plan::new("2031-03-04T00:00:00Z".parse().unwrap(), 2.hours());
    let sound = Simulation::new::<Gauge>(&plan).unwrap().run().unwrap();
    plan.add(1.hours(), Jam);
    let stuck = Simulation::new::<Gauge>(&plan).unwrap().run().unwrap();
    let (sound, stuck) = (sound.check(), stuck.check());
    let pairs = [(&sound, &stuck), (&stuck, &stuck), (&stuck, &sound)];
    assert_eq!(
        pairs.map(|(before, after)| Diff::new(before, after).is_worse()),
        [true, false, false]
    );
}
