//! `schedule`, run as a planner runs it.

use serde_json::{Value, json};

use super::Desk;

fn desk(goals: Value) -> Desk {
    let desk = Desk::of_imager();
    let pass = json!({"id": 7, "type": "Pass", "start_offset": "01:00:00", "_review": "keep this"});
    desk.write(
        "plan.json",
        json!({"start_time": "2031-03-04", "duration": "6h", "activities": [pass]}),
    );
    desk.write("goals.json", json!({"version": 1, "goals": goals}));
    desk
}

fn calibrations() -> Value {
    json!({"name": "calibrations", "place": "Calibrate", "for_each": {"activity": "Pass"}, "starts": "end + 5m"})
}

#[test]
fn a_second_run_writes_the_same_bytes_in_either_format() {
    let desk =
        desk(json!([calibrations(), {"name": "science", "place": "Observe", "every": "2h"}]));
    let (text, _) = desk.run("schedule plan.json --goals goals.json --output one.json", 0);
    assert!(text.ends_with("2 of 2 goals satisfied; 4 directives added\n"), "{text}");
    assert!(desk.read("one.json").contains("keep this"));
    desk.run("schedule plan.json --goals goals.json --output one.csv", 0);
    for format in ["json", "csv"] {
        let (text, _) =
            desk.run(&format!("schedule one.{format} -g goals.json -o two.{format}"), 0);
        assert!(text.ends_with("the plan is unchanged\n"), "{text}");
        assert_eq!(desk.read(&format!("one.{format}")), desk.read(&format!("two.{format}")));
    }
}

#[test]
fn the_plan_is_written_with_the_configuration_that_was_checked() {
    let desk = desk(json!([{"name": "science", "place": "Observe", "every": "1h"}]));
    let (text, _) =
        desk.run("schedule plan.json -g goals.json -o new.json --set most_stored=25", 1);
    assert!(
        text.contains("rule `storage`: broken at 2031-03-04T02:10:00Z: stored is 30 (limit 25)"),
        "{text}"
    );
    let plan: Value = serde_json::from_str(&desk.read("new.json")).unwrap();
    assert_eq!(plan["simulation_arguments"]["most_stored"], 25);
    desk.run("check new.json", 0);
}

#[test]
fn judging_says_what_is_missing_and_writes_nothing() {
    let desk = desk(json!([calibrations()]));
    let (text, _) = desk.run("schedule plan.json --goals goals.json --judge --json", 1);
    let account: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(
        account["goals"][0]["unmet"][0]["need"],
        "Calibrate for the Pass at 2031-03-04T01:00:00Z"
    );
    assert_eq!((&account["version"], &account["added"]), (&json!(1), &json!([])));
    desk.run("schedule plan.json --goals goals.json", 2);
    desk.run("schedule plan.json --goals goals.json --output goals.json", 2);
}

#[test]
fn a_mistake_names_the_goals_file() {
    let desk = desk(json!([{"name": "a", "place": "Obsrve", "every": "1h"}]));
    let (_, error) = desk.run("schedule plan.json --goals goals.json --output new.json", 1);
    assert!(
        error.contains(
            "goals.json: goals[0].place: unknown activity type `Obsrve`; did you mean `Observe`?"
        ),
        "{error}"
    );
}

#[test]
fn goal_functions_and_the_schema_are_listed() {
    let desk = Desk::of_imager();
    let (text, _) = desk.run("describe", 0);
    assert!(text.contains("Goal functions (1)\n\n  observe_or_dump\n    Every 3,000 s"), "{text}");
    assert_eq!(desk.json("describe --json")["goal_functions"][0]["parameters"][0]["default"], 4);
    assert_eq!(desk.json("schedule --schema")["required"], json!(["version", "goals"]));
}
