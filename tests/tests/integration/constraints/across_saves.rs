//! A resumed run gets the verdicts of an unbroken one.

use merlin_core::constraints::Interval;
use merlin_core::prelude::*;
use merlin_runtime::check::Finding;
use merlin_runtime::plan::Plan;
use merlin_runtime::{OutputFile, Outputs, Results, RunOptions, SavedState, Simulator};
use proptest::prelude::*;

use crate::support::probe_plans::seeded;
use crate::support::rulebook::{Lab, air, any_plan, bake, described, plan_of};

/// Runs up to a time, and gives the results and the state as its file holds it.
fn leg(plan: &Plan, from: Option<&str>, until: Duration) -> (Results, String) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state");
    let mut options = RunOptions::default();
    options.resume = from.map(|text| {
        std::fs::write(&path, text).unwrap();
        SavedState::read(&path).unwrap()
    });
    let mut outputs = Outputs::default();
    (outputs.state, outputs.results) = (true, true);
    let simulation = Simulator::new::<Lab>().unwrap().simulation(plan.clone(), &options).unwrap();
    let streamed = simulation.until(until).stream(outputs).unwrap();
    let mut file = OutputFile::create(&path).unwrap();
    streamed.state.unwrap().write(&mut file).unwrap();
    file.commit().unwrap();
    (streamed.results.unwrap(), std::fs::read_to_string(&path).unwrap())
}

fn finding(results: &Results, name: &str) -> Finding {
    results.check_rules(&[name]).unwrap().findings()[0].clone()
}

fn windows(results: &Results, name: &str) -> Vec<Interval> {
    finding(results, name).violations.iter().map(|violation| violation.window).collect()
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn every_leg_of_a_chain_agrees_with_an_unbroken_run(
        plan in any_plan(),
        saves in prop::collection::btree_set(1..60_i64, 1..5),
    ) {
        let (mut state, mut from) = (None, Duration::ZERO);
        for until in saves.into_iter().chain([60]).map(TimeUnits::seconds) {
            let (resumed, next) = leg(&plan, state.as_deref(), until);
            let unbroken = leg(&plan, None, until).0;
            let earlier = leg(&plan, None, (from - Duration::MICROSECOND).max(Duration::ZERO)).0;
            for (own, right) in resumed.check().findings().iter().zip(unbroken.check().findings()) {
                let (mut right, known) = (right.clone(), windows(&earlier, &own.name));
                let (before, seen) = (Interval::from(Duration::ZERO..from), Interval::from(earlier.window()));
                let is_known = |window: Interval| {
                    let part = Windows::new(seen, [window]) & !Windows::new(seen, known.clone());
                    window.intersection(before) == window && part.iter().next().is_none()
                };
                right.violations.retain(|violation| !is_known(violation.window));
                prop_assert_eq!(&own.error, &None, "{} from {}", own.name, from);
                prop_assert_eq!(described(&resumed, own), described(&unbroken, &right), "{} from {}", own.name, from);
            }
            (state, from) = (Some(next), until);
        }
    }
}

#[test]
fn a_violation_that_the_next_leg_brings_about_in_the_past_counts() {
    // No baking within five seconds before the door opens.
    let plan = plan_of(60, [bake(1, 26, 2), air(2, 31, 1)]);
    let (first, state) = leg(&plan, None, 30.seconds());
    assert_eq!(windows(&first, "near_notice"), []);
    let (second, state) = leg(&plan, Some(&state), 32.seconds());
    assert_eq!(windows(&second, "near_notice"), [(26.seconds()..28.seconds()).into()]);
    assert_eq!(windows(&leg(&plan, Some(&state), 60.seconds()).0, "near_notice"), []);
}

#[test]
fn a_state_keeps_only_what_the_rules_read() {
    let plan = plan_of(1000, (0..100).map(|id| air(id, id * 10, 1)));
    let state: serde_json::Value =
        serde_json::from_str(&leg(&plan, None, 995.seconds()).1).unwrap();
    let past = &state["state"]["past"];
    // The furthest that a rule looks back at the door is nine seconds, and one counts every airing.
    let is_open =
        serde_json::json!([[981_000_000, false], [990_000_000, true], [991_000_000, false]]);
    assert_eq!(past["profiles"]["is_open"], is_open);
    assert_eq!(past["spans"].as_array().unwrap().len(), 100);
}

#[test]
fn without_its_past_a_state_is_judged_wherever_it_can_be() {
    let plan = plan_of(60, [bake(1, 18, 4), bake(2, 23, 3), bake(3, 40, 7)]);
    let mut file: serde_json::Value =
        serde_json::from_str(&leg(&plan, None, 20.seconds()).1).unwrap();
    file["state"].as_object_mut().unwrap().remove("past");
    file["checksum"] = crc32fast::hash(file["state"].to_string().as_bytes()).into();
    let (state, checksum) = (&file["state"], &file["checksum"]);
    let old =
        format!(r#"{{"format":"merlin-state","version":1,"checksum":{checksum},"state":{state}}}"#);
    let results = leg(&plan, Some(&old), 60.seconds()).0;

    // At most five seconds of baking in any nine. The running activity tells of its own two seconds.
    let duty = finding(&results, "near_duty");
    let bounds = |all: Vec<Interval>| Vec::from_iter(all.iter().map(|it| (it.start(), it.end())));
    let found = [(24.seconds(), 29.seconds()), (45.seconds(), 51.seconds())];
    assert_eq!(bounds(windows(&results, "near_duty")), found);
    assert_eq!(bounds(duty.unchecked), [(20.seconds(), 24.seconds())]);
    assert!(duty.error.unwrap().ends_with("the saved state may hold too little of the past"));
    assert_eq!(finding(&results, "near_reserve").error, None);
    assert_eq!(finding(&results, "whole_total").unchecked, [(Duration::ZERO..18.seconds()).into()]);
}

#[test]
fn a_state_of_version_2_gives_its_past_and_its_values() {
    let plan = plan_of(60, [bake(1, 12, 4), air(2, 15, 2), bake(3, 18, 4), air(4, 24, 6)]);
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/state-v2-past.json");
    let resumed = leg(&plan, Some(&std::fs::read_to_string(path).unwrap()), 60.seconds()).0;
    let unbroken = leg(&plan, None, 60.seconds()).0;
    for name in ["near_duty", "near_wear", "whole_list", "whole_lowest"] {
        let (own, right) = (finding(&resumed, name), finding(&unbroken, name));
        assert_eq!((described(&resumed, &own), own.error), (described(&unbroken, &right), None));
    }
    let contents =
        Simulator::new::<Lab>().unwrap().state_contents(&SavedState::read(path).unwrap());
    assert!(contents.unwrap().to_string().contains("  charge   6\n"));
}
