//! Directives that do not run, and those that must although their anchors do not.

use merlin_core::prelude::*;
use merlin_runtime::plan::{Anchor, Directive, Plan};
use merlin_runtime::results::SkipReason;
use merlin_runtime::{Error, FaultKind, Outputs, Results, RunOptions, Simulator};
use proptest::prelude::*;

use crate::support::probe_plans::seeded;
use crate::support::station::{Job, Station, any_plan, plan_of, work};

fn after(anchor: i64, mut directive: Directive) -> Directive {
    directive.anchor = Anchor::EndOf(anchor);
    directive
}

fn from(seconds: u64) -> RunOptions {
    let mut options = RunOptions::default();
    options.simulation.start = Some(plan_of([]).start + std::time::Duration::from_secs(seconds));
    options
}

fn run(plan: &Plan, options: &RunOptions) -> Result<Results, Error> {
    Simulator::new::<Station>()?.simulation(plan.clone(), options)?.run_partial()
}

fn reasons(results: &Results) -> Vec<(i64, SkipReason)> {
    results.skipped().iter().map(|skipped| (skipped.directive, skipped.reason)).collect()
}

/// Each directive that ran, with its date.
fn starts(results: &Results) -> Vec<(i64, Timestamp)> {
    let own = results.spans().filter_map(|it| Some((it.directive()?, results.date(it.start()))));
    let mut starts: Vec<_> = own.collect();
    starts.sort();
    starts
}

fn date(seconds: u64) -> Timestamp {
    plan_of([]).start + std::time::Duration::from_secs(seconds)
}

#[test]
fn each_directive_that_does_not_run_has_its_true_reason() {
    let mut off = work(5, 1, Job::Burn, 1);
    off.enabled = false;
    let mut beside_it = work(7, 2, Job::Burn, 1);
    beside_it.anchor = Anchor::StartOf(5);
    let plan = plan_of([
        work(1, 50, Job::Burn, 4),
        after(1, work(2, 10, Job::Burn, 1)),
        work(3, 1, Job::Send, 0),
        after(3, work(4, 0, Job::Burn, 1)),
        off,
        after(5, work(6, 1, Job::Burn, 1)),
        beside_it,
        after(2, work(8, 1, Job::Burn, 1)),
    ]);
    let results = run(&plan, &RunOptions::default()).unwrap();
    assert_eq!(starts(&results), [(1, date(50)), (3, date(1)), (7, date(3))]);
    let expected = [
        (2, SkipReason::AfterWindow(date(64))),
        (4, SkipReason::AnchorUnfinished(3)),
        (5, SkipReason::Disabled),
        (6, SkipReason::AnchorSkipped(5)),
        (8, SkipReason::AnchorSkipped(2)),
    ];
    assert_eq!(reasons(&results), expected);
}

#[test]
fn a_fault_leaves_the_later_directives_unreached() {
    let plan = plan_of([work(1, 5, Job::Divide, 0), work(2, 9, Job::Burn, 1)]);
    let results = run(&plan, &RunOptions::default()).unwrap();
    assert_eq!(reasons(&results), [(2, SkipReason::NotReached(date(9)))]);
}

#[test]
fn a_directive_that_is_switched_off_need_not_fit_the_model_and_stays_off_in_a_copy() {
    let json = r#"{"start_time": "2031-03-04", "duration": "1m",
        "activities": [{"type": "Retired", "start_offset": "1s", "enabled": false}]}"#;
    let mut copy = Vec::new();
    Plan::from_json(json).unwrap().write_json(&mut copy).unwrap();
    let plan = Plan::from_json(str::from_utf8(&copy).unwrap()).unwrap();
    assert_eq!(reasons(&run(&plan, &RunOptions::default()).unwrap()), [(1, SkipReason::Disabled)]);

    let other_word = Plan::from_json(&json.replace(r#""enabled": false"#, r#""disabled": true"#));
    assert!(other_word.unwrap_err().to_string().contains("did you mean `enabled`"));
}

#[test]
fn what_follows_an_end_before_the_window_runs_at_its_true_time() {
    let plan = plan_of([
        work(1, 1, Job::Burn, 2),
        after(1, work(2, 1, Job::Burn, 4)),
        after(2, work(3, 30, Job::Burn, 1)),
        work(4, 18, Job::Burn, 4),
        after(4, work(5, 0, Job::Burn, 1)),
        work(6, 2, Job::Send, 0),
        after(6, work(7, 0, Job::Burn, 1)),
    ]);
    let results = run(&plan, &from(20)).unwrap();
    assert_eq!(starts(&results), [(3, date(38)), (5, date(22))]);
    let before = [1, 2, 4, 6].map(|id| (id, SkipReason::BeforeWindow));
    assert_eq!(reasons(&results), [&before[..], &[(7, SkipReason::AnchorUnfinished(6))]].concat());
}

#[test]
fn what_directly_follows_an_end_still_starts_two_rounds_later() {
    let plan = plan_of([
        work(1, 8, Job::Burn, 4),
        after(1, work(2, 0, Job::Divide, 3)),
        work(3, 12, Job::Divide, 2),
    ]);
    assert_eq!(run(&plan, &from(10)).unwrap().value("divisor", 2.seconds()), Ok(3));
}

#[test]
fn a_start_that_cannot_be_learned_is_refused_by_name() {
    let plan = plan_of([
        work(1, 1, Job::Burn, 4),
        after(1, work(2, 30, Job::Burn, 1)),
        work(3, 2, Job::Divide, 0),
    ]);
    let refusal = run(&plan, &from(20)).unwrap_err().to_string();
    assert!(
        refusal.starts_with("directive 2: anchor_id: it counts from the end of directive 1"),
        "{refusal}"
    );
    assert!(refusal.contains("divide by zero"), "{refusal}");
}

#[test]
fn a_resumed_run_does_not_list_what_ran_before_the_save_or_runs_after_it() {
    let plan = plan_of([work(1, 1, Job::Burn, 2), after(1, work(2, 30, Job::Burn, 1))]);
    for first_start in [0, 5] {
        let (simulator, mut outputs) = (Simulator::new::<Station>().unwrap(), Outputs::default());
        outputs.state = true;
        let first = simulator.simulation(plan.clone(), &from(first_start)).unwrap();
        let mut options = from(20);
        options.resume =
            first.until((20 - first_start as i64).seconds()).stream(outputs).unwrap().state;
        let results = run(&plan, &options).unwrap();
        assert_eq!(starts(&results), [(2, date(33))]);
        let never_ran = if first_start == 0 { vec![] } else { vec![(1, SkipReason::BeforeWindow)] };
        assert_eq!(reasons(&results), never_ran);
    }
}

#[test]
fn a_declared_duration_is_a_fault_once_it_has_passed() {
    let mut plan = plan_of([work(1, 10, Job::Overrun, 1000)]);
    for length in [60, 13] {
        plan.duration = length.seconds();
        let results = run(&plan, &RunOptions::default()).unwrap();
        let fault = results.fault().unwrap();
        assert_eq!((fault.kind, fault.time), (FaultKind::Duration, 13.seconds()));
        assert_eq!(fault.culprits[0].directive, Some(1));
    }
    plan.duration = 13.seconds() - Duration::MICROSECOND;
    assert!(run(&plan, &RunOptions::default()).unwrap().is_complete());
    assert!(
        run(&plan_of([work(1, 10, Job::Overrun, 3)]), &RunOptions::default())
            .unwrap()
            .is_complete()
    );
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn every_directive_either_runs_or_is_listed(plan in any_plan(), start in 0..30_u64) {
        let Ok(results) = run(&plan, &from(start)) else { return Ok(()) };
        let ran = starts(&results).into_iter().map(|(id, _)| id);
        let mut all: Vec<_> = ran.chain(reasons(&results).into_iter().map(|(id, _)| id)).collect();
        all.sort_unstable();
        prop_assert_eq!(all, Vec::from_iter(1..=plan.directives.len() as i64));
    }
}
