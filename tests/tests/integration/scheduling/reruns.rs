//! Scheduling again: after nothing, after an edit, and in the next plan.

use merlin_core::prelude::*;
use merlin_runtime::plan::{Anchor, Plan};
use merlin_runtime::scheduler::{Goals, Schedule};
use merlin_runtime::{Outputs, RunOptions};
use merlin_tests::imager::{Calibrate, Observe, Pass, SetMode};
use serde_json::json;

use super::{empty, goals, imager, limits, schedule, starts};

fn calibrations() -> Goals {
    let each = json!({"name": "a", "place": "Calibrate", "for_each": {"activity": "Pass"}, "starts": ["end", "end + 10m"]});
    goals(json!([{"activities": "Calibrate", "apart_from": "Observe"}]), json!([each]))
}

/// Two passes, with the ids 1 and 2, and their calibrations, 3 and 4.
fn scheduled() -> Plan {
    let mut plan = empty(6);
    plan.add(1.hours(), Pass::default());
    plan.add(3.hours(), Pass::default());
    schedule(&calibrations(), plan).plan().clone()
}

fn ids(schedule: &Schedule) -> Vec<i64> {
    schedule.plan().directives.iter().map(|directive| directive.id).collect()
}

#[test]
fn its_own_output_follows_an_edit_and_keeps_its_ids_and_notes() {
    let mut plan = scheduled();
    plan.directive_mut(1).unwrap().offset = 2.hours();
    plan.directive_mut(3).unwrap().name = "the first".into();
    plan.add(5.hours(), Pass::default());
    let again = schedule(&calibrations(), plan);
    assert_eq!(starts(&again, "Calibrate"), [9000, 12_600, 19_800]);
    assert_eq!(ids(&again), [1, 2, 3, 4, 5, 6]);
    assert_eq!(again.plan().directive(3).unwrap().name, "the first");
    assert!(again.to_string().ends_with("1 directive added, 1 directive changed\n"));
    assert_eq!(schedule(&calibrations(), again.plan().clone()).plan(), again.plan());
}

#[test]
fn what_has_lost_its_source_or_its_room_goes() {
    let mut plan = scheduled();
    plan.remove(1);
    plan.directive_mut(3).unwrap().anchor = Anchor::EndOf(1);
    plan.add(12_300.seconds(), Observe::default());
    assert_eq!(starts(&schedule(&calibrations(), plan), "Calibrate"), [12_900]);
}

#[test]
fn a_directive_that_the_planner_has_moved_becomes_theirs_if_it_does_its_job() {
    let mut plan = scheduled();
    plan.directive_mut(3).unwrap().offset += 5.minutes();
    plan.directive_mut(4).unwrap().offset += 1.hours();
    let again = schedule(&calibrations(), plan);
    assert_eq!(starts(&again, "Calibrate"), [5700, 12_600]);
    assert_eq!(again.goals()[0].placed, [4]);
    assert_eq!(schedule(&calibrations(), again.plan().clone()).plan(), again.plan());
}

#[test]
fn a_directive_that_the_planner_hangs_on_stays() {
    let mut plan = scheduled();
    plan.add(1.minutes(), SetMode::default()).anchored(Anchor::EndOf(3));
    plan.directive_mut(1).unwrap().offset = 2.hours();
    let again = schedule(&calibrations(), plan);
    assert_eq!(starts(&again, "Calibrate"), [5400, 9000, 12_600]);
    assert_eq!(starts(&again, "SetMode"), [5760]);
}

#[test]
fn output_that_an_edit_has_made_fault_is_repaired() {
    let mut plan = scheduled();
    plan.add(2.hours(), SetMode { mode: "SAFE".into() });
    let again = schedule(&calibrations(), plan);
    assert_eq!(starts(&again, "Calibrate"), [5400]);
    assert!(!again.is_satisfied());
}

#[test]
fn output_that_a_rule_relies_on_is_kept() {
    let dumps = |count| goals(json!([]), json!([{"name": "a", "place": "Dump", "count": count}]));
    let mut plan = schedule(&dumps(2), empty(6)).plan().clone();
    plan.add(1.hours(), Observe { size: 50, ..Observe::default() });
    let again = dumps(1).schedule(&imager(), plan, &limits(&["most_stored=30"])).unwrap();
    assert_eq!(starts(&again, "Dump"), [0, 0]);
    assert!(
        again
            .to_string()
            .contains("has been kept, since the plan would be worse without it (rule `storage`")
    );
}

#[test]
fn judging_finds_a_condition_that_an_edit_has_broken() {
    let mut plan = scheduled();
    plan.add(5500.seconds(), Observe::default());
    let verdict = calibrations().judge(&imager(), plan.clone(), &RunOptions::default()).unwrap();
    assert_eq!(verdict.goals()[0].unmet[0].need, "directive 3 to keep its conditions");
    assert_eq!(verdict.plan(), &plan);
}

#[test]
fn a_chain_of_plans_gets_what_one_long_plan_would() {
    let visible = json!({"window": {"resource": "visible", "is": true}});
    let goals = goals(
        json!([]),
        json!([
            {"name": "rare", "place": "Calibrate", "every": "4h"},
            {"name": "loose", "place": "Dump", "every": ["20m", "50m"]},
            {"name": "entry", "place": "SetMode", "for_each": visible, "starts": "start + 1m"},
        ]),
    );
    let (mut options, mut all) = (RunOptions::default(), Vec::new());
    for part in 0..6 {
        // Some of these end while the target is in sight.
        let plan = Plan::new(empty(0).start + 90.minutes() * part, 90.minutes());
        let schedule = goals.schedule(&imager(), plan, &options).unwrap();
        all.extend(
            ["Calibrate", "Dump", "SetMode"]
                .into_iter()
                .flat_map(|name| starts(&schedule, name).into_iter().map(move |it| (it, name))),
        );
        let simulation = imager().simulation(schedule.plan().clone(), &options).unwrap();
        let mut outputs = Outputs::default();
        outputs.state = true;
        options.resume = simulation.stream(outputs).unwrap().state;
    }
    all.sort_unstable();
    all.dedup();
    let whole = schedule(&goals, empty(9));
    for name in ["Calibrate", "Dump", "SetMode"] {
        assert_eq!(
            Vec::from_iter(all.iter().filter(|it| it.1 == name).map(|it| it.0)),
            starts(&whole, name),
            "{name}"
        );
    }
}

#[test]
fn the_planners_own_rhythm_is_as_good_as_any() {
    let mut plan = empty(3);
    plan.add(20.minutes(), Calibrate);
    let goals = goals(json!([]), json!([{"name": "a", "place": "Calibrate", "every": "1h"}]));
    let schedule = schedule(&goals, plan);
    assert_eq!(
        (starts(&schedule, "Calibrate"), schedule.is_satisfied()),
        (vec![1200, 4800, 8400], true)
    );
}

fn resuming(plan: Plan) -> RunOptions {
    let (mut options, mut outputs) = (RunOptions::default(), Outputs::default());
    outputs.state = true;
    options.resume = imager().simulation(plan, &options).unwrap().stream(outputs).unwrap().state;
    options
}

#[test]
fn the_last_plan_still_makes_needs_and_holds_conditions() {
    let mut last = empty(6);
    last.add(5.hours(), Pass::default());
    let not_lately = json!({"not": {"running": "Pass", "shift": ["0h", "2h"]}});
    let goals = goals(
        json!([{"activities": "Observe", "only_when": not_lately}]),
        json!([
            {"name": "a", "place": "Calibrate", "for_each": {"activity": "Pass"}, "starts": "end + 1h"},
            {"name": "b", "place": "Observe", "count": 1},
        ]),
    );
    let next = Plan::new(last.start + 6.hours(), 6.hours());
    let schedule = goals.schedule(&imager(), next, &resuming(last)).unwrap();
    assert_eq!(starts(&schedule, "Calibrate"), [6 * 3600 + 1800]);
    assert!(starts(&schedule, "Observe")[0] >= 7 * 3600 + 1800);
}

#[test]
fn a_window_of_the_run_does_not_excuse_the_rest_of_the_plan() {
    let goals = goals(
        json!([]),
        json!([{"name": "a", "place": {"type": "Observe", "arguments": {"size": 5}}, "every": "1h"}]),
    );
    let mut plan = empty(12);
    plan.add(1.minutes(), Observe::default());
    plan.add(11.hours(), Observe::default());
    let mut early = limits(&["most_stored=30"]);
    early.simulation.duration = Some(6.hours());
    assert_eq!(goals.schedule(&imager(), plan.clone(), &early).unwrap().goals()[0].placed.len(), 2);
    let mut late = limits(&["most_stored=30"]);
    late.simulation.start = Some(plan.start + 6.hours());
    let refusal = goals.schedule(&imager(), plan, &late).unwrap_err().to_string();
    assert!(refusal.contains("would make the whole plan worse (rule `storage`"), "{refusal}");
}

#[test]
fn a_copy_of_a_placed_directive_is_the_planners() {
    let mut plan = scheduled();
    let mut copy = plan.directive(3).unwrap().clone();
    (copy.id, copy.offset) = (9, 5.hours());
    plan.directives.push(copy);
    plan.directive_mut(4).unwrap().offset += 1.hours();
    let again = schedule(&calibrations(), plan);
    assert_eq!(starts(&again, "Calibrate"), [5400, 12_600, 18_000]);
    assert!(again.to_string().contains("Your change to directive 4 has been undone"));
}
