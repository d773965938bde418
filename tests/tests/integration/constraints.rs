//! Constraints on a simulated mission.

mod across_saves;
mod in_windows;
mod involvement;
mod reviews;
mod unknown;

use std::ops::Bound::Excluded;

use merlin_core::constraints::Interval;
use merlin_core::prelude::*;
use merlin_core::protocol::MerlinPlugin;
use merlin_runtime::plan::{Directive, Plan};
use merlin_runtime::{Description, Results, Simulation};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::support::rover::{plan, simulation};

/// Each violation of one constraint, with the types of its activities.
fn violations(name: &str, entries: serde_json::Value) -> Vec<(Interval, String)> {
    let results = simulation(entries).run().unwrap();
    let check = results.check();
    let finding = check.findings().iter().find(|finding| finding.name == name).unwrap();
    assert_eq!(finding.error, None);
    let types = |ids: &[usize]| {
        ids.iter()
            .map(|&id| results.span(id).unwrap().activity_type())
            .collect::<Vec<_>>()
            .join(" ")
    };
    finding.violations.iter().map(|each| (each.window, types(&each.activities))).collect()
}

fn during(start: i64, end: i64, activities: &str) -> (Interval, String) {
    ((start.seconds()..end.seconds()).into(), activities.into())
}

fn at(time: i64, activities: &str) -> (Interval, String) {
    ((time.seconds()..=time.seconds()).into(), activities.into())
}

#[test]
fn a_good_plan_passes_the_rules_of_the_mission_and_each_subsystem() {
    let results = simulation(json!([["Drive", 0], ["Photo", 5], ["Drill", 100]])).run().unwrap();
    let check = results.check();
    assert!(check.passed());
    let text = "Constraints by crate: 9 from integration\npassed: 9 constraints, no violations\n";
    assert_eq!(check.to_string(), text);
    let names: Vec<_> = check.findings().iter().map(|finding| &finding.name[..]).collect();
    assert!(names.is_sorted() && names.contains(&"left/one_spin_at_a_time"));
}

#[test]
fn a_violation_gives_its_window_worst_value_and_activities() {
    let results = simulation(json!([["Drive", 10, { "seconds": 80.0 }]])).run().unwrap();
    let check = results.check();
    let source = &check.findings()[0].source;
    assert!(!check.passed() && source.file.ends_with("rover.rs"));
    let expected = format!(
        "PWR-1: 1 violation ({source})
  Some charge is always left.
  (2031-03-04T00:01:20Z, 2031-03-04T00:01:40Z) for 00:00:20
    charge is 20 J (limit 30 J) at 2031-03-04T00:01:30Z
    running: Drive, directive 1, started 2031-03-04T00:00:10Z

Constraints by crate: 9 from integration
failed: 1 violation of 1 of 9 constraints
"
    );
    assert_eq!(check.to_string(), expected);

    let mut bytes = Vec::new();
    check.write_json(&mut bytes).unwrap();
    let written: serde_json::Value = serde_json::from_slice(&bytes).unwrap();
    assert_eq!([&written["passed"], &written["complete"]], [false, true]);
    let (start, lowest) = ("2031-03-04T00:00:10Z", "2031-03-04T00:01:30Z");
    assert_eq!(
        written["constraints"][0]["violations"],
        json!([{
            "start": "2031-03-04T00:01:20Z", "end": "2031-03-04T00:01:40Z",
            "includes_start": false, "includes_end": false, "duration_us": 20_000_000,
            "message": null,
            "worst": { "quantity": "charge", "value": 20.0, "limit": 30.0, "unit": "J", "time": lowest },
            "activities": [],
            "running": [{ "type": "Drive", "directive": 1, "start": start, "end": lowest }],
        }])
    );
}

#[test]
fn touching_a_limit_is_allowed() {
    assert_eq!(violations("PWR-1", json!([["Drive", 0, { "seconds": 70.0 }]])), []);
}

#[test]
fn each_activity_is_held_to_its_own_arguments() {
    let entries = json!([["Drive", 0, { "reserve": 40.0 }], ["Drive", 200, { "reserve": 50.0 }]]);
    let window = Interval::new(Excluded(250.seconds()), Excluded(260.seconds()));
    assert_eq!(violations("own_reserve", entries), [(window, "Drive".into())]);
}

#[test]
fn a_subsystem_sees_its_own_activities_and_the_mission_sees_all() {
    let entries = json!([["LeftSpin", 0], ["RightSpin", 0], ["LeftSpin", 6], ["Drill", 8]]);
    let twice = [during(6, 10, "LeftSpin LeftSpin")];
    assert_eq!(violations("left/one_spin_at_a_time", entries.clone()), twice);
    assert_eq!(violations("right/one_spin_at_a_time", entries.clone()), []);
    assert_eq!(
        violations("parked_for_spins", entries),
        [during(8, 16, "LeftSpin RightSpin LeftSpin")]
    );
}

#[test]
fn the_worst_value_comes_from_the_comparison_that_failed() {
    let entries = json!([["RightSpin", 0], ["RightSpin", 1], ["RightSpin", 2], ["Drill", 5]]);
    let text = simulation(entries).run().unwrap().check().to_string();
    assert!(text.contains("(left/current - right/current) is -6 A (limit -4 A)"), "{text}");
    assert!(text.contains("Spin running is 3 (limit 1)"), "{text}");
    assert!(text.contains("mode is Drilling at 2031-03-04T00:00:05Z"), "{text}");
}

#[test]
fn containment_counts_instants_and_unfinished_activities() {
    let entries = json!([
        ["Drive", 0],
        ["Photo", 0],
        ["Photo", 59],
        ["Photo", 60],
        ["Drive", 990],
        ["Photo", 1000]
    ]);
    assert_eq!(
        violations("photos", entries),
        [during(0, 60, "Drive Photo Photo"), at(60, "Photo")]
    );
}

#[test]
fn a_rolling_total_may_reach_its_limit() {
    assert_eq!(violations("drill_duty", json!([["Drill", 0], ["Drill", 30], ["Drill", 100]])), []);
    let entries = json!([["Drill", 0], ["Drill", 30], ["Drill", 95]]);
    let window = Interval::new(Excluded(95.seconds()), Excluded(120.seconds()));
    assert_eq!(violations("drill_duty", entries.clone()), [(window, "Drill Drill Drill".into())]);
    let text = simulation(entries).run().unwrap().check().to_string();
    assert!(text.contains("time in the last 00:01:40 is 00:00:45 (limit 00:00:40)"), "{text}");
}

#[test]
fn an_incomplete_run_never_passes() {
    for (time, clock) in [(0, "00:00:00"), (500, "00:08:20")] {
        let results = simulation(json!([["Crash", time]])).run_partial().unwrap();
        let check = results.check();
        assert!(!check.passed() && check.violation_count() == 0);
        let text = check.to_string();
        assert!(text.contains("into a rock"), "{text}");
        assert!(
            text.contains(&format!("failed: the run stopped at 2031-03-04T{clock}Z")),
            "{text}"
        );
    }
}

#[test]
fn the_orbiter_loses_data_without_downlinks_and_drains_under_a_heavy_load() {
    let mut plan =
        Plan::from_json(include_str!("../../../examples/orbiter/plans/week.json")).unwrap();
    plan.directives.retain(|directive| directive.activity_type != "Downlink");
    let mut load = Directive::new(99, "DrawPower", 30.hours());
    load.arguments = serde_json::from_value(json!({ "power": 3000 })).unwrap();
    plan.directives.push(load);
    let results = Simulation::new::<orbiter::Orbiter>(&plan).unwrap().run().unwrap();
    let text = results.check().to_string();
    assert!(text.contains("no_data_lost: ") && text.contains("power/never_empty: "), "{text}");
}

#[test]
fn the_orbiter_keeps_its_rules_in_one_week_and_breaks_them_in_the_other() {
    let broken = |plan: &str| {
        let plan = Plan::from_json(plan).unwrap();
        let results = Simulation::new::<orbiter::Orbiter>(&plan).unwrap().run().unwrap();
        let check = results.check();
        assert!(
            check.findings().len() >= 6 && check.findings().iter().all(|each| each.error.is_none())
        );
        let broken = check.findings().iter().filter(|finding| !finding.violations.is_empty());
        broken.map(|finding| finding.name.clone()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(broken(include_str!("../../../examples/orbiter/plans/week.json")), "");
    assert_eq!(
        broken(include_str!("../../../examples/orbiter/plans/overbooked.json")),
        "battery_reserve daily_contact eclipse_load link_margin no_safe_mode steady_camera"
    );
}

struct Careless {
    hidden: Counter<f64>,
}

#[mission_model]
impl Careless {
    fn new(model: &mut Builder) -> Self {
        Self { hidden: model.counter("hidden", 0.0).unrecorded() }
    }
}

#[constraint]
fn on_what_is_not_recorded(model: &Careless, run: &Run) -> Windows {
    run.real(model.hidden).at_least(0.0)
}

#[constraint]
fn reading_the_model(model: &Careless, _: &Run) -> bool {
    model.hidden.get() == 0.0
}

#[constraint]
fn with_a_made_up_activity(_: &Careless, run: &Run) -> Vec<Violation> {
    vec![Violation::new(run.scope(), [7])]
}

#[test]
fn a_constraint_that_cannot_be_checked_fails_the_plan() {
    let results = Simulation::new::<Careless>(&plan(json!([]))).unwrap().run().unwrap();
    let check = results.check();
    let errors: Vec<_> =
        check.findings().iter().map(|each| each.error.as_deref().unwrap()).collect();
    assert!(errors[0].contains("not in the results") && errors[0].contains(file!()), "{errors:?}");
    assert!(errors[2].contains("activity 7"), "{errors:?}");
    assert!(!check.passed());
    assert!(check.to_string().ends_with("failed: 3 of 3 constraints could not be checked\n"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), cases: 48, ..ProptestConfig::default() })]

    /// Drills often follow each other with no gap, which is no overlap. Fractions keep mode changes apart.
    #[test]
    fn overlaps_are_those_of_every_pair(
        drills in prop::collection::btree_set(0..40_i64, 0..20),
        drives in prop::collection::vec((0..40_i64, 1..30_i64), 0..20),
    ) {
        let drills = drills.iter().map(|start| ("Drill", (start * 20) as f64, 20.0));
        let drives = drives.iter().map(|(start, length)| ("Drive", (start * 20) as f64 + 0.5, *length as f64 * 7.0 + 0.25));
        let all: Vec<_> = drills.chain(drives).collect();
        let mut expected = Vec::new();
        for drill in all.iter().filter(|each| each.0 == "Drill") {
            for drive in all.iter().filter(|each| each.0 == "Drive") {
                let (start, end) = (drill.1.max(drive.1), (drill.1 + drill.2).min(drive.1 + drive.2));
                expected.extend((start < end).then(|| (start.seconds(), end.seconds())));
            }
        }
        let entries = all.iter().map(|&(name, start, seconds)| match name {
            "Drive" => json!([name, start, { "seconds": seconds }]),
            _ => json!([name, start]),
        });
        let found = violations("still_while_drilling", entries.collect());
        let mut found: Vec<_> = found.iter().map(|(window, _)| (window.start(), window.end())).collect();
        found.sort();
        expected.sort();
        prop_assert_eq!(found, expected);
    }
}

#[test]
fn a_constraint_that_uses_a_handle_directly_is_pointed_to_the_run() {
    struct Meter(Counter<f64>);

    #[mission_model]
    impl Meter {
        fn new(model: &mut Builder) -> Self {
            Self(model.counter("load", 0.0))
        }
    }

    #[constraint]
    fn reads(meter: &Meter, _: &Run) -> bool {
        meter.0.get() > 0.0
    }

    #[constraint]
    fn derives(meter: &Meter, run: &Run) -> Windows {
        run.discrete(meter.0 * 2.0).is(0.0)
    }

    let plan = Plan::new(Timestamp::UNIX_EPOCH, 1.hours());
    let results = Simulation::new::<Meter>(&plan).unwrap().run().unwrap();
    let text = results.check().to_string();
    assert_eq!(text.matches("`run.real(x)` or `run.discrete(x)`").count(), 2, "{text}");
}

fn json_of(results: &Results) -> serde_json::Value {
    let mut bytes = Vec::new();
    results.check().write_json(&mut bytes).unwrap();
    serde_json::from_slice(&bytes).unwrap()
}

#[test]
fn a_check_of_no_rules_does_not_pass() {
    struct Lawless;

    #[mission_model]
    impl Lawless {
        fn new(_: &mut Builder) -> Self {
            Self
        }
    }

    let results = Simulation::new::<Lawless>(&plan(json!([]))).unwrap().run().unwrap();
    let text = results.check().to_string();
    assert!(text.contains("is not linked"), "{text}");
    assert!(text.ends_with("failed: the model has no constraints\n"), "{text}");
    let written = json_of(&results);
    assert_eq!((&written["passed"], &written["crates"]), (&json!(false), &json!({})));
    assert!(written["error"].as_str().unwrap().contains("is not linked"));
}

#[test]
fn rules_are_listed_and_counted_by_crate_without_a_run() {
    let model = orbiter::Orbiter::model_types().unwrap().remove(0);
    let rule = model.constraints().iter().find(|rule| rule.name == "power/never_empty").unwrap();
    assert!(rule.crate_name == "power" && rule.source.file().ends_with("lib.rs"), "{rule:?}");

    let described = Description::new::<orbiter::Orbiter>().unwrap().to_string();
    assert!(described.contains("by crate: 7 from orbiter, 1 from power\n"), "{described}");
    let plan = Plan::from_json(include_str!("../../../examples/orbiter/plans/week.json")).unwrap();
    let results = Simulation::new::<orbiter::Orbiter>(&plan).unwrap().run().unwrap();
    assert_eq!(json_of(&results)["crates"], json!({ "orbiter": 7, "power": 1 }));
}
