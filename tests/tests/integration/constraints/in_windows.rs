//! Rules that are checked over a window get the verdicts of the whole plan there.

use merlin_core::constraints::Interval;
use merlin_core::prelude::*;
use merlin_runtime::check::Check;
use merlin_runtime::{Outputs, Resimulation, RunOptions, Simulation, Simulator};
use proptest::prelude::*;

use crate::support::probe_plans::seeded;
use crate::support::rulebook::{Lab, air, any_plan, bake, plan_of};

/// The first finding's violations, cut to a window.
fn within(check: &Check<'_>, window: Interval) -> Vec<String> {
    assert_eq!(check.findings()[0].error, None);
    let cut = check.findings()[0].violations.iter().map(|it| it.window.intersection(window));
    let mut lines: Vec<_> = cut.filter(|it| !it.is_empty()).map(|it| format!("{it:?}")).collect();
    lines.sort();
    lines
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn each_rule_agrees_with_the_whole_plan(
        plan in any_plan(),
        (start, length) in (0..=60_i64, 0..9_i64),
        save in prop::option::of(1..30_i64),
    ) {
        let (simulator, mut options) = (Simulator::new::<Lab>().unwrap(), RunOptions::default());
        let whole = Simulation::new::<Lab>(&plan).unwrap().run().unwrap();
        if let Some(save) = save.filter(|save| *save <= start) {
            let mut outputs = Outputs::default();
            outputs.state = true;
            let first = Simulation::new::<Lab>(&plan).unwrap().until(save.seconds());
            options.resume = first.stream(outputs).unwrap().state;
        }
        let mut session = simulator.resimulation(plan, &options).unwrap();
        let window = start.seconds()..=(start + length).seconds();
        for rule in simulator.model_type().constraints() {
            let right = within(&whole.check_rules(&[&rule.name]).unwrap(), window.clone().into());
            let check = session.check_during(window.clone(), &[&rule.name]).unwrap();
            prop_assert_eq!(within(&check, whole.window().into()), right, "{}", rule.name);
        }
    }
}

#[test]
fn the_worst_value_is_that_within_the_window() {
    let mut session = Resimulation::new::<Lab>(plan_of(60, [bake(1, 10, 9)])).unwrap();
    let check = session.check_during(15.seconds()..=17.seconds(), &["*reserve"]).unwrap();
    let worst = check.findings()[0].violations[0].worst.clone().unwrap();
    assert_eq!((worst.value.as_f64(), worst.time), (Some(3.0), 17.seconds()));
}

#[test]
fn no_more_is_run_than_the_rule_needs() {
    let mut session = Resimulation::new::<Lab>(plan_of(9000, [bake(1, 10, 9)])).unwrap();
    let check = session.check_during(20.seconds()..=22.seconds(), &["near_duty"]).unwrap();
    assert_eq!(check.results().window(), 11.seconds()..=22.seconds());
    assert!(!check.passed());
}

#[test]
fn how_far_a_rule_looks_does_not_grow_with_the_time_of_its_activities() {
    let margins = |start: i64| {
        let plan = plan_of(9000, [bake(1, start, 4), air(2, start + 2, 5)]);
        let results = Simulation::new::<Lab>(&plan).unwrap().run().unwrap();
        let check = results.check_rules(&["near_*"]).unwrap();
        Vec::from_iter(check.findings().iter().map(|it| (it.name.clone(), it.margins)))
    };
    assert_eq!(margins(20), margins(8000));
}
