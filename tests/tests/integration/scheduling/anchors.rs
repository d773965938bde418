//! A placed directive that the planner anchors to another, at the same offset, has been changed.

use merlin_core::prelude::*;
use merlin_runtime::plan::{Anchor, Plan};
use merlin_runtime::scheduler::Goals;
use merlin_tests::imager::{Observe, Pass};
use serde_json::json;

use super::{empty, goals, schedule, starts};

fn calibrations() -> Goals {
    let each = json!({
        "name": "a", "place": "Calibrate", "for_each": {"activity": "Pass"},
        "starts": ["end", "end + 1h"], "anchor": "end",
    });
    goals(json!([]), json!([each]))
}

/// The pass 1 has the calibration 4. The observation 2 ends within the hour, and 3 much later.
fn anchored_to(id: i64) -> Plan {
    let mut plan = empty(6);
    plan.add(30.minutes(), Pass::default());
    plan.add(70.minutes(), Observe::default());
    plan.add(4.hours(), Observe::default());
    let mut plan = schedule(&calibrations(), plan).plan().clone();
    assert_eq!(plan.directive(4).unwrap().anchor, Anchor::EndOf(1));
    plan.directive_mut(4).unwrap().anchor = Anchor::EndOf(id);
    plan
}

#[test]
fn it_becomes_theirs_if_it_still_does_its_job() {
    let again = schedule(&calibrations(), anchored_to(2));
    assert_eq!(starts(&again, "Calibrate"), [80 * 60]);
    assert!(again.to_string().contains("are now yours: 4."), "{again}");
    assert_eq!(again.plan().directive(4).unwrap().metadata.to_string(), "{}");
}

#[test]
fn otherwise_it_is_put_back_with_a_note() {
    let again = schedule(&calibrations(), anchored_to(3));
    assert_eq!(again.plan(), &anchored_to(1));
    assert!(again.to_string().contains("Your change to directive 4 has been undone"), "{again}");
}

#[test]
fn new_ids_all_round_are_no_change() {
    let mut plan = anchored_to(101);
    plan.directives.iter_mut().for_each(|directive| directive.id += 100);
    let again = schedule(&calibrations(), plan);
    assert_eq!(again.goals()[0].placed, [104]);
    assert!(again.to_string().ends_with("\n\n1 of 1 goal satisfied; the plan is unchanged\n"));
}
