//! After a resume, goals count the children of earlier plans as an unbroken plan would.

use merlin_core::prelude::*;
use merlin_runtime::RunOptions;
use merlin_runtime::plan::{Anchor, Plan};
use merlin_tests::imager::{Observe, Survey};
use serde_json::{Value, json};

use super::{empty, goals, imager, schedule, starts};
use crate::support::final_state;

/// Runs `first`, and then empty plans of an hour each. Gives what the goal places in the six hours after.
fn placed_after(first: Plan, idle_hours: i64, goal: &Value, activity_type: &str) -> Vec<i64> {
    let (mut plan, mut options) = (first, RunOptions::default());
    for _ in 0..=idle_hours {
        let next = Plan::new(plan.start + plan.duration, 1.hours());
        options.resume = Some(final_state(imager().simulation(plan, &options).unwrap()));
        plan = next;
    }
    plan.duration = 6.hours();
    starts(
        &goals(json!([]), json!([goal])).schedule(&imager(), plan, &options).unwrap(),
        activity_type,
    )
}

/// Its two observations end at 1 h 10 m and at 1 h 30 m.
fn survey(hours: i64) -> Plan {
    let mut plan = empty(hours);
    plan.add(1.hours(), Survey);
    plan
}

#[test]
fn they_make_needs_and_set_the_rhythm() {
    let each = json!({"name": "a", "place": "Calibrate", "for_each": {"activity": "Observe"}, "starts": "end + 4h"});
    let every = json!({"name": "a", "place": "Observe", "every": ["1h", "4h"]});
    for (goal, activity_type, count) in [(each, "Calibrate", 2), (every, "Observe", 1)] {
        let whole = starts(&schedule(&goals(json!([]), json!([goal])), survey(8)), activity_type);
        assert_eq!(whole.len(), count);
        for idle_hours in [0, 1] {
            assert_eq!(placed_after(survey(2), idle_hours, &goal, activity_type), whole, "{goal}");
        }
    }
}

#[test]
fn an_inherited_directive_is_remembered_once() {
    let mut plan = empty(1);
    let first = plan.add(45.minutes(), Survey).id();
    plan.add(1.minutes(), Observe::default()).anchored(Anchor::EndOf(first));
    let mut options = RunOptions::default();
    for hour in 1..=3 {
        let next = Plan::new(plan.start + 1.hours(), 1.hours());
        options.resume = Some(final_state(imager().simulation(plan, &options).unwrap()));
        let started = options.resume.as_ref().unwrap().started();
        let observations = started.filter(|it| it.activity_type == "Observe").count();
        assert_eq!(observations, if hour == 1 { 1 } else { 3 });
        plan = next;
    }
}
