//! Goals that are functions.

use merlin_core::prelude::*;
use merlin_runtime::RunOptions;
use merlin_runtime::scheduler::{Draft, Goal, Goals, Obstacle, goal};
use merlin_tests::imager::{Calibrate, Dump, Imager, Observe, Pass, Slew};
use serde_json::json;

use super::{empty, goals, imager, limits, obstacle, schedule, starts};

fn call(function: &str) -> Goals {
    goals(json!([]), json!([{"name": "a", "function": function}]))
}

/// Observes each hour for as long as the rules allow, and ends a little later.
#[goal]
fn while_allowed(plan: &mut Draft<Imager>) -> Result<bool, Obstacle> {
    let mut last = None;
    for hour in 0..5 {
        let before = plan.mark();
        let id = plan.add(hour.hours(), &Observe::default())?;
        match plan.check() {
            Ok(()) => last = Some(id),
            Err(_) => plan.take_back(&before),
        }
    }
    let spare = plan.add(5.hours(), &Calibrate)?;
    plan.remove(spare)?;
    last.map(|id| plan.move_to(id, 4.hours())).transpose()?;
    Ok(last.is_some())
}

#[goal]
fn reckless(plan: &mut Draft<Imager>) {
    plan.add(0.hours(), &Calibrate).unwrap();
    plan.add(1.hours(), &Observe { size: 100, ..Observe::default() }).unwrap();
}

#[goal]
fn meddling(plan: &mut Draft<Imager>) -> Result<(), Obstacle> {
    plan.add(0.hours(), &Calibrate)?;
    plan.remove(1)
}

#[goal]
fn prepare_passes(plan: &mut Draft<Imager>) -> Result<(), Obstacle> {
    let results = plan.results(plan.window())?;
    let turns = results
        .activities::<Pass>()
        .map(|it| (Slew { target: it.arguments.station }, it.span.start()..=it.span.start()));
    let turns = Goal::ending(Vec::from_iter(turns));
    plan.pursue(turns)?;
    plan.pursue(Goal::every(2.hours()..=2.hours(), &Observe::default()).then(&Dump::default()))?;
    Ok(())
}

#[goal]
fn follow_the_store(plan: &mut Draft<Imager>) -> Result<(), Box<dyn std::error::Error>> {
    let stored: i64 = plan.results(5.hours()..=5.hours())?.value("stored", 5.hours())?;
    plan.add(5.hours() + stored.seconds(), &Pass::default())?;
    Ok(())
}

#[test]
fn a_function_tries_edits_and_takes_them_back() {
    let options = limits(&["most_stored=25"]);
    let first = call("while_allowed").schedule(&imager(), empty(6), &options).unwrap();
    assert_eq!((starts(&first, "Observe"), starts(&first, "Calibrate")), (vec![0, 14_400], vec![]));
    let again = call("while_allowed").schedule(&imager(), first.plan().clone(), &options).unwrap();
    assert_eq!(again.plan(), first.plan());
    assert!(
        call("while_allowed")
            .judge(&imager(), first.plan().clone(), &options)
            .unwrap()
            .is_satisfied()
    );
    assert!(!call("while_allowed").judge(&imager(), empty(6), &options).unwrap().is_satisfied());
}

#[test]
fn edits_that_break_a_rule_are_all_refused() {
    let schedule =
        call("reckless").schedule(&imager(), empty(6), &limits(&["most_stored=25"])).unwrap();
    assert!(schedule.plan().directives.is_empty() && !schedule.is_satisfied());
    assert!(obstacle(&schedule, 0).starts_with("rule `storage`"));
}

#[test]
fn a_function_cannot_touch_the_planners_directives() {
    let mut plan = empty(6);
    plan.add(1.hours(), Pass::default());
    let schedule = schedule(&call("meddling"), plan.clone());
    assert_eq!(schedule.plan(), &plan);
    assert_eq!(obstacle(&schedule, 0), "goal: directive 1 is not this goal's own");
}

#[test]
fn a_function_builds_on_stock_goals() {
    let mut plan = empty(4);
    plan.add(1.hours(), Pass { station: 30, ..Pass::default() });
    plan.add(3.hours(), Pass { station: 20, ..Pass::default() });
    let schedule = schedule(&call("prepare_passes"), plan);
    assert_eq!(
        (starts(&schedule, "Slew"), starts(&schedule, "Dump")),
        (vec![3300, 10_700], vec![600, 7800])
    );
    assert!(schedule.is_satisfied());
}

#[test]
fn a_function_sees_what_later_goals_place_and_takes_their_followers_along() {
    let goals = goals(
        json!([]),
        json!([
            {"name": "a", "function": "follow_the_store"},
            {"name": "b", "place": "Calibrate", "for_each": {"activity": "Pass"}, "starts": "end", "anchor": "end"},
            {"name": "c", "place": "Observe", "count": 1},
        ]),
    );
    let first = goals.schedule(&imager(), empty(6), &RunOptions::default()).unwrap();
    assert_eq!((starts(&first, "Pass"), starts(&first, "Calibrate")), (vec![18_010], vec![19_810]));
    assert_eq!(schedule(&goals, first.plan().clone()).plan(), first.plan());
}

/// Prepares each pass with a slew that is too long for the first, or else with a calibration.
#[goal]
fn slew_or_calibrate(plan: &mut Draft<Imager>) -> Result<bool, Obstacle> {
    let results = plan.results(plan.window())?;
    let passes = Vec::from_iter(results.activities::<Pass>().map(|it| it.span.start()));
    let before = plan.mark();
    if plan.pursue(Goal::ending(passes.iter().map(|&it| (Slew { target: 90 }, it..=it))))? {
        return Ok(true);
    }
    plan.take_back(&before);
    plan.pursue(Goal::starting(passes.iter().map(|&it| (Calibrate, it..=it))))
}

#[test]
fn a_function_can_say_what_for_each_and_any_of_say() {
    let slew = json!({"type": "Slew", "arguments": {"target": 90}});
    let each = json!({"activity": "Pass"});
    let any_of = json!([
        {"place": slew, "for_each": each, "ends": "start", "all_or_nothing": true},
        {"place": "Calibrate", "for_each": each, "starts": "start"},
    ]);
    let in_file = goals(json!([]), json!([{"name": "a", "any_of": any_of}]));
    for (pass, slews, calibrations) in [(60, vec![], vec![60]), (3600, vec![2700], vec![])] {
        let mut plan = empty(4);
        plan.add(pass.seconds(), Pass::default());
        for goals in [&in_file, &call("slew_or_calibrate")] {
            let schedule = schedule(goals, plan.clone());
            assert_eq!(starts(&schedule, "Slew"), slews);
            assert_eq!(starts(&schedule, "Calibrate"), calibrations);
            assert!(schedule.is_satisfied());
        }
    }
}

/// Both requests want the first window, and only the more valuable has a second.
#[goal]
fn two_requests(plan: &mut Draft<Imager>) -> Result<bool, Obstacle> {
    let [early, late] = [1, 3].map(|hour| hour.hours()..=hour.hours() + 10.minutes());
    plan.pursue(Goal::requests([
        (Observe::default(), vec![late, early.clone()], 2.0),
        (Observe::default(), vec![early], 1.0),
    ]))
}

#[test]
fn a_function_gives_a_request_several_windows() {
    let apart = json!([{"activities": ["Observe"], "apart_from": ["Observe"]}]);
    let goals = goals(apart, json!([{"name": "a", "function": "two_requests"}]));
    let schedule = schedule(&goals, empty(4));
    assert_eq!(starts(&schedule, "Observe"), [3600, 10_800]);
    assert!(schedule.is_satisfied());
}
