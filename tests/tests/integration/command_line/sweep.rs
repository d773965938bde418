//! `sweep`, run as a user runs it.

use serde_json::json;

use super::{Desk, vents};

fn study() -> Desk {
    let desk = vents();
    let spec = json!({
        "version": 1,
        "samples": 5,
        "inputs": [{"name": "leak", "set": "configuration.tank.leak",
            "draw": {"uniform": {"low": 0, "high": 0.001}}}],
        "metrics": [{"name": "left", "resource": "tank/level", "measure": "final"}],
        "bands": ["tank/level"],
    });
    desk.write("spec.json", spec);
    desk
}

#[test]
fn merged_shards_give_the_same_files_as_one_sweep() {
    let desk = study();
    let (rows, summary) = desk.run("sweep plan.json spec.json --report whole.html", 0);
    assert_eq!(rows.lines().count(), 6);
    assert!(
        summary.starts_with("5 runs, 5 with warnings") && summary.contains("0% (0% to 43.4%)"),
        "{summary}"
    );
    assert_eq!(desk.files(), ["plan.json", "spec.json", "whole.html"]);

    desk.run("sweep plan.json spec.json --shard 1/2 --journal one", 0);
    let (_, errors) = desk.run("sweep plan.json spec.json --merge one -o runs.csv", 1);
    assert!(errors.contains("missing: 2") && !desk.files().contains(&"runs.csv".into()));
    desk.run("sweep -p plan.json spec.json --shard 2/2 --journal two -j 1", 0);
    desk.run("sweep plan.json spec.json --merge two one -o runs.csv --report merged.html", 0);
    assert_eq!(desk.read("runs.csv"), rows);
    assert!(desk.read("merged.html") == desk.read("whole.html"));
}

#[test]
fn one_run_is_repeated_with_its_plan_and_report() {
    let desk = study();
    let (rows, _) = desk.run("sweep plan.json spec.json --seed 4", 0);
    let row: Vec<_> = rows.lines().nth(4).unwrap().split(',').collect();
    let line = "sweep plan.json spec.json --seed 4 --run 3 --write-plan 3.json --report 3.html";
    assert!(
        desk.run(line, 0).1.starts_with(&format!("Run 3 is simulated with --seed {}\n", row[1]))
    );
    let leak = &desk.read_json("3.json")["simulation_arguments"]["tank"]["leak"];
    assert_eq!(leak.as_f64(), row[2].parse().ok());
    desk.run(&format!("simulate 3.json --seed {} -o out.json --report again.html", row[1]), 0);
    assert!(desk.read("3.html") == desk.read("again.html"));

    desk.run("sweep plan.json spec.json --seed 4 --run 3 --write-plan 3.csv", 0);
    assert_eq!(desk.read("3.csv"), desk.run("convert 3.json --format csv", 0).0);
}

#[test]
fn a_fault_fails_the_command_after_every_row_is_written() {
    let desk = Desk::new(json!([{"id": 1, "type": "Label", "start_offset": "1h"}]));
    let input =
        json!({"name": "text", "set": "arguments.text", "directives": [1], "values": ["", "=1+1"]});
    desk.write("spec.json", json!({"version": 1, "inputs": [input]}));
    let (rows, summary) = desk.run("sweep plan.json spec.json", 1);
    assert!(rows.contains("no text") && rows.ends_with("\"'=1+1\",0,0,,\n"), "{rows}");
    assert!(summary.contains("2 runs, 1 with faults"), "{summary}");
}

#[test]
fn wrong_flags_are_refused_before_anything_is_written() {
    let desk = study();
    for flags in [
        "-o spec.json",
        "--journal plan.json",
        "-o a.csv --probabilities ./a.csv",
        "--merge one --report one",
        "--shard 0/2 --journal one",
        "--shard 1/2",
        "--run 5",
    ] {
        desk.run(&format!("sweep plan.json spec.json {flags}"), 2);
    }
    desk.write("spec.json", r#"{"version": 1, "bands": ["tank/levl"]}"#);
    let (_, errors) = desk.run("sweep plan.json spec.json -o a.csv", 1);
    assert!(errors.starts_with("error: spec.json: bands[0]: unknown resource"), "{errors}");
    assert_eq!(desk.files(), ["plan.json", "spec.json"]);
}

#[cfg(unix)]
#[test]
fn an_interruption_stops_a_run_under_way_and_keeps_those_before() {
    let desk = Desk::new(json!([{"id": 1, "type": "Tick", "start_offset": "1h"}]));
    // The third run would never end.
    let starts = ["10h", "10h", "0s"];
    let input = json!({"name": "at", "set": "start_offset", "directives": [1], "values": starts});
    desk.write("spec.json", json!({"version": 1, "inputs": [input]}));
    let script = r#"
        "$0" sweep plan.json spec.json -o runs.csv -j 1 &
        until [ "$(grep -aso '"fault"' runs.csv.journal | wc -l)" = 2 ] || ! kill -0 $!; do
            sleep 0.05
        done
        kill $!; wait $!"#;
    let (_, errors) = super::expect(desk.shell(script), 130);
    assert!(errors.contains("runs.csv.journal holds 2 of 3 runs"), "{errors}");
    assert_eq!(desk.files(), ["plan.json", "runs.csv.journal", "spec.json"]);
}

#[test]
fn the_least_value_of_a_clamped_resource_is_its_bound() {
    let desk = vents();
    let input = json!({"name": "leak", "set": "configuration.tank.leak", "values": [3e9]});
    let metric = json!({"name": "least", "resource": "tank/level", "measure": "min"});
    desk.write("spec.json", json!({"version": 1, "inputs": [input], "metrics": [metric]}));
    let (rows, _) = desk.run("sweep plan.json spec.json", 0);
    let [names, cells] = [0, 1].map(|row| rows.lines().nth(row).unwrap().split(','));
    let (_, least) = names.zip(cells).find(|(name, _)| name.contains("least")).unwrap();
    assert_eq!(least.parse(), Ok(-1e6), "{rows}");
}
