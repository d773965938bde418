//! What a run says of the directives that earlier runs have placed.

use merlin_core::value::Value;
use merlin_runtime::plan::Plan;
use merlin_runtime::scheduler::Goals;
use merlin_tests::imager::{Dump, Observe};
use serde_json::json;

use super::{empty, goals, schedule};

fn observations(name: &str) -> Goals {
    let place = json!({"type": "Observe", "arguments": {"size": 5}});
    goals(json!([]), json!([{"name": name, "place": place, "count": 1}]))
}

fn scheduled() -> Plan {
    schedule(&observations("a"), empty(3)).plan().clone()
}

#[test]
fn a_new_argument_is_a_change() {
    let mut plan = scheduled();
    plan.directives[0].edit(|it: &mut Observe| it.size = 6).unwrap();
    let again = schedule(&observations("a"), plan);
    assert!(again.to_string().contains("Your change to directive 1 has been undone"), "{again}");
    assert_eq!(again.plan(), &scheduled());
}

#[test]
fn a_directive_of_another_type_becomes_the_planners() {
    let mut plan = scheduled();
    plan.directives[0].activity_type = "Pass".into();
    plan.directives[0].arguments = Value::Struct(Vec::new());
    let again = schedule(&observations("a"), plan);
    assert!(again.plan().directives.iter().map(|it| &it.activity_type).eq(["Pass", "Observe"]));
    assert!(again.to_string().contains("are now yours: 1."), "{again}");
}

#[test]
fn each_part_of_a_goal_knows_its_own() {
    let part = |place| json!({"place": place, "count": 1});
    let mut first = part("Pass");
    first["name"] = "a".into();
    let goals =
        goals(json!([]), json!([first, {"name": "b", "all_of": [part("Observe"), part("Dump")]}]));
    let mut plan = schedule(&goals, empty(3)).plan().clone();
    let parts = plan.directives.iter().map(|it| it.metadata.get("part").and_then(Value::as_f64));
    assert!(parts.eq([None, Some(0.0), Some(1.0)]));
    plan.directives[2].edit(|it: &mut Dump| it.amount = 3).unwrap();
    let again = schedule(&goals, plan);
    assert!(again.to_string().contains("are now yours: 3."), "{again}");
}

#[test]
fn one_that_is_switched_off_stays_and_does_not_count() {
    let mut plan = scheduled();
    plan.directives[0].enabled = false;
    let again = schedule(&observations("a"), plan);
    assert!(again.plan().directives.iter().map(|it| it.enabled).eq([false, true]));
    assert!(again.to_string().contains("switched off does not count for `a`: 1 directive."));
}

#[test]
fn that_of_a_goal_which_has_gone_is_left_alone() {
    let again = schedule(&observations("b"), scheduled());
    assert_eq!(again.plan(), &scheduled());
    assert!(again.to_string().contains("no goal `a`, so what that has placed is left alone"));
}

#[test]
fn the_planners_own_metadata_outlasts_a_rerun() {
    let mut plan = scheduled();
    let Value::Struct(fields) = &mut plan.directives[0].metadata else { panic!("it is stamped") };
    fields.insert(0, ("reviewer".into(), Value::String("ops".into())));
    assert_eq!(schedule(&observations("a"), plan.clone()).plan(), &plan);
}

#[test]
fn requests_of_equal_value_keep_the_earlier_choice() {
    let request = |size: i64| {
        let place = json!({"type": "Observe", "arguments": {"size": size}});
        json!({"place": place, "within": ["0m", "10m"], "value": 1})
    };
    let contest = |sizes: &[i64]| {
        let requests = Vec::from_iter(sizes.iter().copied().map(request));
        let apart = json!([{"activities": "Observe", "apart_from": "Observe"}]);
        goals(apart, json!([{"name": "a", "requests": requests}]))
    };
    for size in [1, 2] {
        let plan = schedule(&contest(&[size]), empty(1)).plan().clone();
        assert_eq!(schedule(&contest(&[1, 2]), plan.clone()).plan(), &plan);
    }
}
