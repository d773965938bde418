//! A plan that continues from a saved state does not run without one.

use serde_json::json;

use super::{Desk, vents};

const REFUSAL: &str = "the plan continues from a saved state; give `--resume STATE`, or remove";

/// It has the state at the end of `plan.json`, goals, and the next plan in both formats.
fn desk() -> Desk {
    let desk = vents();
    desk.run("simulate plan.json --save state -o first.json", 0);
    desk.write("empty.json", r#"{"start_time": "2031-03-04T10:00", "duration": "10h"}"#);
    desk.write("empty.csv", "plan start,2031-03-04T10:00\nplan duration,10h\ntype,start\n");
    let goal = json!({"name": "labels", "place": {"type": "Label", "arguments": {"text": "x"}}, "every": "5h"});
    desk.write("goals.json", json!({"version": 1, "goals": [goal]}));
    desk
}

#[test]
fn a_plan_that_was_scheduled_from_a_state_is_checked_only_with_one() {
    let desk = desk();
    for (from, to) in [("json", "json"), ("json", "csv"), ("csv", "json"), ("csv", "csv")] {
        desk.run(&format!("schedule empty.{from} -g goals.json --resume state -o next.{to}"), 0);
        let (_, errors) = desk.run(&format!("check next.{to}"), 2);
        assert!(errors.contains(&format!("next.{to}: {REFUSAL}")), "{errors}");
        desk.run(&format!("check next.{to} --resume state"), 0);
    }
}

#[test]
fn a_plan_that_was_scheduled_from_no_state_or_from_its_own_middle_needs_none() {
    let desk = desk();
    desk.run("simulate empty.json --until 1h --save middle -o half.json", 0);
    for flags in ["", " --resume middle"] {
        desk.run(&format!("schedule empty.json -g goals.json -o next.json{flags}"), 0);
        assert!(!desk.read("next.json").contains("needs_state"));
        desk.run("check next.json", 0);
    }
}

#[test]
fn every_command_that_simulates_refuses_and_the_others_keep_the_field() {
    let desk = desk();
    let next = json!({"start_time": "2031-03-04T10:00", "duration": "10h", "needs_state": true});
    desk.write("next.json", next);
    let metric = json!({"name": "left", "resource": "tank/level", "measure": "final"});
    desk.write("spec.json", json!({"version": 1, "samples": 2, "metrics": [metric]}));
    let files = desk.files();
    for line in [
        "simulate next.json -o out.json --save out.state",
        "check next.json --json",
        "explain next.json --resource tank/level --at 1h",
        "diff empty.json next.json",
        "schedule next.json -g goals.json -o out.json",
        "schedule next.json -g goals.json --judge",
        "sweep next.json spec.json",
        "edit next.json --no-open",
    ] {
        let (answer, errors) = desk.run(line, 2);
        assert!(answer.is_empty() && errors.contains(REFUSAL), "{line}: {errors}");
        assert_eq!(desk.files(), files);
    }

    desk.run("validate next.json", 0);
    assert_eq!(desk.run("describe next.json", 0), desk.run("describe empty.json", 0));
    desk.run("convert next.json -o next.csv", 0);
    assert!(desk.read("next.csv").contains("needs state,yes"));
    let (plan, note) = desk.run("convert next.csv", 0);
    assert!(plan.contains(r#""needs_state":true"#) && note.contains("PlanDev has no"), "{note}");

    desk.write("next.csv", desk.read("next.csv").replace("state,yes", "state,no"));
    desk.run("check next.csv", 0);
}

#[test]
fn a_mistyped_field_is_refused() {
    let desk = desk();
    for (name, text, words) in [
        ("a.json", r#""need_state": true"#, "did you mean `needs_state`?"),
        ("a.json", r#""needs_state": "week-1.state""#, "needs_state: expected true or false"),
        ("a.csv", "needs state", "cell B1: needs_state: missing; give yes or no"),
        ("a.csv", "needs state,maybe", "cell B1: needs_state"),
    ] {
        let plan = match name {
            "a.json" => desk.read("empty.json").replace('{', &format!("{{{text},")),
            _ => format!("{text}\n{}", desk.read("empty.csv")),
        };
        desk.write(name, plan);
        let (_, errors) = desk.run(&format!("check {name}"), 1);
        assert!(errors.contains(words), "{errors}");
    }
}

#[test]
fn results_for_plandev_leave_out_the_fields_that_it_would_refuse() {
    let desk = desk();
    let rows = "needs state,yes\nwaiver,short_vents,2031-03-04,2031-03-05,Agreed\n";
    desk.write("next.csv", rows.to_owned() + &desk.read("empty.csv"));
    let file = desk.json("simulate next.csv --resume state --format plandev");
    assert_eq!(file["version"], "3");
    assert_eq!([file.get("needs_state"), file.get("waivers")], [None, None]);
}
