//! `check`, `explain` and `--report`.

use serde_json::json;

use super::Desk;

fn venting(hours: i64) -> Desk {
    let arguments = json!({ "hold": hours * 3_600_000_000 });
    Desk::new(json!([{ "id": 7, "type": "Vent", "start_offset": "1h", "arguments": arguments }]))
}

#[test]
fn check_gates_a_plan() {
    let passed = "Constraints by crate: 1 from rig\npassed: 1 constraint, no violations\n";
    assert_eq!(venting(5).run("check plan.json", 0).0, passed);

    let desk = venting(6);
    let (text, _) = desk.run("check plan.json", 1);
    assert!(text.contains("[2031-03-04T01:00:00Z, 2031-03-04T07:00:00Z) for 06:00:00"), "{text}");
    let (_, summary) = desk.run("check plan.json -o found.json --report page.html", 1);
    assert!(summary.starts_with("failed: 1 violation"), "{summary}");
    let violation = &desk.read_json("found.json")["constraints"][0]["violations"][0];
    assert_eq!(violation["running"][0]["directive"], 7);
    assert!(desk.read("page.html").contains("short_vents"));

    // Violations are the planner's business, and no failure of the simulation.
    desk.run("simulate plan.json --report page.html", 0);
}

#[test]
fn a_fault_fails_a_check_and_still_gives_a_report() {
    let desk = Desk::new(json!([{ "type": "Blank", "start_offset": "1h" }]));
    desk.run("check plan.json -o found.json", 1);
    let found = desk.read_json("found.json");
    assert_eq!([&found["passed"], &found["complete"]], [false, false]);
    desk.run("simulate plan.json --report page.html", 1);
    assert!(desk.read("page.html").contains("no text"));
}

#[test]
fn a_report_replaces_neither_the_plan_nor_the_output() {
    let desk = venting(1);
    desk.run("simulate plan.json --report plan.json", 2);
    desk.run("simulate plan.json -o out.json --report ./out.json", 2);
    desk.run("check plan.json --report -", 2);
    assert_eq!(desk.files(), ["plan.json"]);
}

#[test]
fn explain_takes_a_date_or_an_offset_from_the_start_of_the_simulation() {
    let desk = venting(2);
    let ask = |rest| desk.json(&format!("explain plan.json --resource tank/open --json {rest}"));
    let answer = ask("--at 90m");
    assert_eq!(answer["factors"][0]["effects"][0]["change"], json!({ "set": true }));
    assert_eq!(ask("--at 2031-063T01:30:00"), answer);
    assert_eq!(ask("--at 1h --start 2031-063T00:30:00"), answer);

    let (_, error) = desk.run("explain plan.json --resource open --at 1h", 2);
    assert!(error.contains("did you mean `tank/open`?"), "{error}");
    desk.run("explain plan.json --resource tank/open --at 11h", 2);
}

#[test]
fn every_answer_is_json_by_flag_or_by_name() {
    let desk = Desk::new(json!([{"id": 4, "type": "Vnet", "start_offset": "1h"}]));
    desk.run("describe -o model.json", 0);
    assert_eq!(desk.read_json("model.json"), desk.json("describe --json"));
    desk.run("validate plan.json -o problems.json", 1);
    let message = "unknown activity type `Vnet`; did you mean `Vent`?";
    assert_eq!(
        desk.read_json("problems.json"),
        json!({"version": 1, "problems": [{"directive": 4, "severity": "error", "fields": [["type"]], "path": "type", "message": message}]})
    );
}

#[test]
fn flags_that_would_mislead_are_refused() {
    let desk = Desk::new(json!([]));
    desk.write("spec.json", "\u{feff}{\"version\": 1}");
    for (line, hint) in [
        ("simulate plan.json --set warm_up=300", "give a unit, as in 300s"),
        ("simulate plan.json -o run.html", "did you mean --report?"),
        ("simulate plan.json -o run.xlsx", "write a .csv file"),
        ("simulate plan.json --set leak=1", "did you mean `tank.leak`?"),
        ("simulate plan.json --report run.csv", "did you mean --output?"),
        ("check plan.json --report RUN.JSON", "did you mean --output?"),
        ("sweep plan.json spec.json --report runs.csv", "did you mean --output?"),
        ("sweep plan.json spec.json --run 0 --report run.json", "did you mean --output?"),
        ("simulate plan.json --report - --watch", "name the report's file"),
        ("sweep plan.json spec.json -o runs.json", "must end in .csv or .parquet"),
    ] {
        let refusal = desk.run(line, 2).1;
        assert!(refusal.contains(hint), "{refusal}");
    }
    assert_eq!(desk.files(), ["plan.json", "spec.json"]);
}

#[test]
fn a_run_stops_at_a_date_or_after_a_time() {
    let desk = Desk::new(json!([]));
    for until in ["3h", "2031-03-04T05:00:00Z"] {
        let results =
            desk.json(&format!("simulate plan.json --start 2031-063T02:00 --until {until}"));
        assert_eq!(results["simulationEndTime"], "2031-063T05:00:00");
    }
}

#[test]
fn describe_lists_the_constraints() {
    let listing = venting(1).run("describe", 0).0;
    let rule = "Constraints (1)\n  short_vents  The valve is never open for long.\n";
    assert!(listing.contains(rule), "{listing}");
}

#[test]
fn check_names_the_activities_that_have_not_ended() {
    let answer = super::vents().run("check plan.json", 0).0;
    let unfinished =
        "1 activity has not ended:\n  Vent, directive 9, started 2031-03-04T09:30:00Z\n";
    assert!(answer.starts_with(unfinished), "{answer}");
}

#[test]
fn check_keeps_going_after_conflicts_and_still_fails() {
    let vent = |hour: i64| {
        let arguments = json!({ "hold": 3_600_000_000_i64 });
        json!({ "type": "Vent", "start_offset": format!("{hour}h"), "arguments": arguments })
    };
    // One vent closes the valve as the next opens it.
    let desk = Desk::new(json!([vent(1), vent(2), vent(5), vent(6)]));
    assert!(desk.run("check plan.json", 1).0.contains("failed: the run stopped at"));
    let text = desk.run("check plan.json --keep-going", 1).0;
    assert!(text.ends_with("failed: 2 write conflicts\n"), "{text}");
}
