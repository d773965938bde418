//! What each kind of results file holds.

use serde_json::json;

use super::{Desk, vents};

const HOUR: i64 = 3_600_000_000;

#[test]
fn plandev_leaves_out_what_is_absent_and_declares_what_it_uses() {
    let desk = vents();
    desk.run("simulate plan.json -o run.plandev.json --resource tank/open", 0);
    let file = desk.read_json("run.plandev.json");
    assert_eq!(file["version"], "3");
    assert_eq!(
        file["model"]["resource_types"],
        json!([{"name": "tank/open", "schema": {"type": "boolean"}}])
    );
    assert_eq!(
        file["results"]["spans"],
        json!([
            {"span_id": 1, "parent_id": 7, "type": "Label", "start_offset": HOUR, "duration": 0,
             "arguments": {"text": "2031-03-04T01:00:00Z"}, "computed_attributes": {}},
            {"span_id": 7, "directive_id": 7, "type": "Vent", "start_offset": HOUR, "duration": HOUR,
             "arguments": {"hold": HOUR}, "computed_attributes": -1.5},
            {"span_id": 2, "parent_id": 9, "type": "Label", "start_offset": 19 * HOUR / 2, "duration": 0,
             "arguments": {"text": "2031-03-04T09:30:00Z"}, "computed_attributes": {}},
            {"span_id": 9, "directive_id": 9, "type": "Vent", "start_offset": 19 * HOUR / 2,
             "arguments": {"hold": HOUR}},
        ])
    );
    assert_eq!(
        desk.json("simulate run.plandev.json")["spans"],
        desk.json("simulate plan.json")["spans"]
    );
}

#[test]
fn a_dataset_holds_the_chosen_profiles() {
    let dataset = vents().json("simulate plan.json --format dataset --resource tank/* --until 3h");
    let linear = json!({"initial": {"type": "real"}, "rate": {"type": "real"}});
    let open = [false, true, false].map(|open| json!({"duration": HOUR, "dynamics": open}));
    assert_eq!(
        dataset,
        json!({
            "datasetStart": "2031-063T00:00:00",
            "profileSet": {
                "tank/level": {
                    "type": "real",
                    "schema": {"type": "struct", "items": linear, "metadata": {"unit": {"value": "kg"}}},
                    "segments": [{"duration": 3 * HOUR, "dynamics": {"initial": 8.0, "rate": -0.5}}],
                },
                "tank/open": {"type": "discrete", "schema": {"type": "boolean"}, "segments": open},
            },
        })
    );
}

#[test]
fn csv_is_two_tidy_tables() {
    let desk = Desk::new(json!([{"id": 7, "type": "Vent", "start_offset": "9h 30m"}]));
    desk.run("simulate plan.json -o run.csv --set label==1+1 --resource *l", 0);
    let profiles = desk.read("run.csv");
    let mut rows: Vec<_> = profiles.lines().collect();
    rows[1..].sort_unstable();
    assert_eq!(
        rows,
        [
            r#""resource","start_time","start_us","duration_us","value","rate","text""#,
            r#""label",2031-03-04T00:00:00.000000Z,0,34200000000,,,"'=1+1""#,
            r#""label",2031-03-04T09:30:00.000000Z,34200000000,1800000000,,,"2031-03-04T09:30:00Z""#,
            r#""tank/level",2031-03-04T00:00:00.000000Z,0,36000000000,8.0,-0.5,"#,
        ]
    );
    let unfinished =
        r#"7,,7,"Vent",2031-03-04T09:30:00.000000Z,,34200000000,,"{""hold"":3600000000}","#;
    assert_eq!(desk.read("run.spans.csv").lines().last(), Some(unfinished));
}

#[test]
fn events_and_resources_can_be_left_out_of_aeries_results() {
    let desk = vents();
    assert_eq!(desk.json("simulate plan.json")["events"]["event"].as_array().unwrap().len(), 7);
    let lean = desk.json("simulate plan.json --no-events --resource t?cks");
    assert_eq!(lean["events"]["event"], json!([]));
    assert_eq!(lean["profiles"]["realProfiles"], json!([]));
    assert_eq!(lean["profiles"]["discreteProfiles"].as_array().unwrap().len(), 1);
    assert!(desk.run("simulate plan.json --resource tnak/*", 2).1.contains("no resource matches"));
}

#[test]
fn the_summary_gives_each_resources_range() {
    let summary = vents().run("simulate plan.json -o run.json -v --resource tank/*", 0).1;
    let expected = "\
Simulated 2031-03-04T00:00:00Z to 2031-03-04T10:00:00Z
Directives: 2   Activities: 4   Unfinished: 1
  Resource     Final  Lowest  Highest  Unit
  tank/level  -17992  -17992        8  kg
  tank/open     true
The results are in run.json
";
    assert_eq!(summary, expected);
}

#[test]
fn plandev_gets_arguments_as_aerie_spells_them() {
    let desk =
        Desk::new(json!([{"type": "Vent", "start_offset": "0s", "arguments": {"hold": "2h"}}]));
    let file = desk.json("simulate plan.json --format plandev");
    assert_eq!(file["activities"][0]["arguments"], json!({"hold": 2 * HOUR}));
    assert_eq!(file["simulation_arguments"]["warm_up"], 0);
}
