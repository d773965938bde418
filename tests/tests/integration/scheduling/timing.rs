//! A placement whose end only a simulation can show must end in time, whatever is placed later.

use merlin_core::prelude::*;
use merlin_runtime::scheduler::Schedule;
use merlin_tests::imager::{Pass, Slew};
use serde_json::{Value, json};

use super::{empty, goals, schedule, starts};

/// The plan has a pass from minute 30 to minute 60. A slew takes ten seconds for each degree.
fn around_a_pass(list: Value) -> Schedule {
    let mut plan = empty(3);
    plan.add(30.minutes(), Pass::default());
    schedule(&goals(json!([]), list), plan)
}

/// A goal whose slew must fill the pass.
fn slew(target: i64) -> Value {
    let place = json!({"type": "Slew", "arguments": {"target": target}});
    json!({"name": "slew", "place": place, "for_each": {"activity": "Pass"}, "starts": "start", "ends": "end"})
}

fn obstacles(schedule: &Schedule, goal: usize) -> Vec<String> {
    let attempts = schedule.goals()[goal].unmet.iter().flat_map(|unmet| &unmet.attempts);
    attempts.map(|it| it.obstacle.to_string().replace("2031-03-04T", "")).collect()
}

#[test]
fn the_account_says_how_it_would_miss_its_end() {
    for (target, words) in [
        (60, "would end at 00:40:00Z, before 01:00:00Z"),
        (0, "would end at 00:30:00Z, before 01:00:00Z"),
        (186, "would end at 01:01:00Z, after 01:00:00Z"),
        (6000, "would not have ended by 01:00:00Z"),
    ] {
        let schedule = around_a_pass(json!([slew(target)]));
        assert!(obstacles(&schedule, 0).contains(&format!("timing: Slew {words}")), "{schedule}");
        assert_eq!(starts(&schedule, "Slew"), [0; 0]);
    }
}

#[test]
fn a_later_goal_may_not_move_that_end() {
    let turn = json!({"type": "Slew", "arguments": {"target": -6}});
    let later = json!({"name": "turn", "place": turn, "for_each": {"activity": "Pass"}, "starts": "start - 10m"});
    let schedule = around_a_pass(json!([slew(180), later]));
    assert_eq!(starts(&schedule, "Slew"), [1800]);
    assert!(obstacles(&schedule, 1)[0].starts_with("goal `slew`: Slew would"), "{schedule}");
}

#[test]
fn nor_that_of_the_planners_activity_which_meets_a_need() {
    let mut plan = empty(3);
    plan.add(30.minutes(), Pass::default());
    plan.add(30.minutes(), Slew { target: 180 });
    let turn = json!({"type": "Slew", "arguments": {"target": -6}});
    let later = json!({"name": "turn", "place": turn, "for_each": {"activity": "Pass"}, "starts": "start - 10m"});
    let goals = goals(json!([]), json!([slew(180), later]));
    let schedule = schedule(&goals, plan);
    assert_eq!(starts(&schedule, "Slew"), [1800]);
    assert!(obstacles(&schedule, 1)[0].starts_with("goal `slew`: it would lose its"), "{schedule}");
}

#[test]
fn a_later_goal_may_not_deepen_what_an_amount_lacks() {
    // The planner's slew lasts half an hour, unless one before it has gone part of the way.
    let mut plan = empty(3);
    plan.add(30.minutes(), Slew { target: 180 });
    let (long, short) = (
        json!({"type": "Slew", "arguments": {"target": 180}}),
        json!({"type": "Slew", "arguments": {"target": 6}}),
    );
    let goals = goals(
        json!([{"activities": "Slew", "only_when": {"between": ["0m", "2m"]}}]),
        json!([{"name": "long", "place": long, "total": "1h"}, {"name": "short", "place": short, "count": 1}]),
    );
    assert_eq!(starts(&schedule(&goals, plan), "Slew"), [1800]);
}
