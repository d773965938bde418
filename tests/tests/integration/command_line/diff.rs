//! `diff`.

use serde_json::{Value, json};

use super::Desk;

/// The vent of `long.json` breaks the rule, and that of `plan.json` does not.
fn desk() -> Desk {
    let desk = Desk::new(json!([{"type": "Vent", "start_offset": "3h"}]));
    let long = json!([{"type": "Vent", "start_offset": "3h", "arguments": {"hold": "6h"}}]);
    desk.write(
        "long.json",
        json!({"start_time": "2031-03-04", "duration": "10h", "activities": long}),
    );
    desk
}

#[test]
fn the_status_says_whether_the_second_plan_is_worse() {
    let desk = desk();
    let expected = "Directives
  changed  1 Vent at 2031-03-04T03:00:00Z
             arguments.hold: 01:00:00 -> 06:00:00

Resources
  tank/open  first at 2031-03-04T04:00:00Z: false -> true

Constraint short_vents
  gained  [2031-03-04T03:00:00Z, 2031-03-04T09:00:00Z) for 06:00:00
";
    let text = desk.run("diff plan.json long.json", 1).0;
    assert!(text.starts_with(expected), "{text}");
    assert!(text.ends_with("worse: 1 violation gained, 1 directive differs, 1 resource differs\n"));
    assert!(desk.run("diff long.json plan.json", 0).0.contains("\nno worse: 1 violation lost"));
    assert_eq!(desk.run("diff long.json long.json", 0).0, "no differences\n");
}

#[test]
fn json_and_a_report_are_written_together() {
    let desk = desk();
    desk.run("diff plan.json long.json -o diff.json --report diff.html --resource ticks", 1);
    let answer = desk.read_json("diff.json");
    assert_eq!(
        (&answer["version"], &answer["worse"], &answer["resources"]),
        (&json!(1), &json!(true), &json!([]))
    );
    let hold = json!([{"field": "arguments.hold", "before": 3_600_000_000_i64, "after": 21_600_000_000_i64}]);
    assert_eq!(answer["directives"][0]["fields"], hold);
    assert_eq!(answer["constraints"][0]["gained"][0]["times"][0]["end"], "2031-03-04T09:00:00Z");
    assert!(desk.read("diff.html").contains(r#""name":"gained","rule":"short_vents""#));
}

#[test]
fn both_plans_can_go_on_from_one_state() {
    let desk = desk();
    desk.run("simulate plan.json --until 2h --save state.json", 0);
    let answer = |flags: &str| -> Value {
        serde_json::from_str(&desk.run(&format!("diff plan.json long.json --json{flags}"), 1).0)
            .unwrap()
    };
    let (resumed, unbroken) = (answer(" --resume state.json"), answer(""));
    assert_eq!(resumed["after"]["start"], "2031-03-04T02:00:00Z");
    for part in ["settings", "directives", "resources", "constraints"] {
        assert_eq!(resumed[part], unbroken[part]);
    }
}

#[test]
fn a_failed_validation_is_worse() {
    let desk = desk();
    let vent = json!([{"type": "Vent", "start_offset": "9h", "arguments": {"hold": "2d"}}]);
    desk.write(
        "bad.json",
        json!({"start_time": "2031-03-04", "duration": "10h", "activities": vent}),
    );
    assert!(desk.run("diff plan.json bad.json", 1).0.contains("worse: 1 more validation fails"));
    desk.run("diff bad.json bad.json", 0);
}

#[test]
fn mistakes_name_their_cause_and_no_plan_is_replaced() {
    let desk = desk();
    desk.write("bad.json", json!({"start_time": "2031-03-04"}));
    assert!(desk.run("diff plan.json", 2).1.contains("<SECOND>"));
    assert!(desk.run("diff plan.json bad.json", 1).1.contains("bad.json"));
    assert!(desk.run("diff plan.json long.json --rule shrot_vents", 2).1.contains("short_vents"));
    let plan = desk.read("long.json");
    desk.run("diff plan.json long.json -o long.json", 2);
    assert_eq!(desk.read("long.json"), plan);
}
