//! The line with which a schedule's text sums up each goal.

use merlin_core::prelude::*;
use merlin_tests::imager::Pass;
use serde_json::{Value, json};

use super::{empty, goals, schedule};

/// The plan lasts an hour and has one pass.
fn verdict(goal: Value) -> String {
    let mut plan = empty(1);
    plan.add(10.minutes(), Pass::default());
    let text = schedule(&goals(json!([]), json!([goal])), plan).to_string();
    text.lines().next().unwrap().to_owned()
}

#[test]
fn a_goal_that_places_nothing_says_why() {
    let without_source =
        json!({"name": "a", "place": "Observe", "for_each": {"activity": "Dump"}, "starts": "end"});
    assert_eq!(
        verdict(without_source),
        "a: needs nothing, since it has no source or window in this plan"
    );

    let met_already = json!({"name": "a", "place": "Pass", "count": 1});
    assert_eq!(verdict(met_already), "a: satisfied, 1 of 1 need met, 0 directives placed");

    let too_long = json!({"type": "Observe", "arguments": {"duration": "2h"}});
    assert_eq!(
        verdict(json!({"name": "a", "place": too_long, "count": 1})),
        "a: not satisfied, 0 of 1 need met, 0 directives placed"
    );
}

#[test]
fn a_goal_counts_its_needs_and_its_directives() {
    assert_eq!(
        verdict(json!({"name": "a", "place": "Observe", "every": "20m"})),
        "a: satisfied, 3 of 3 needs met, 3 directives placed"
    );
}
