//! What each kind of results file holds.

use merlin_runtime::plan::Plan;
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
            r#""resource","start_time","start_us","duration_us","value","rate","text","unit""#,
            r#""label",2031-03-04T00:00:00.000000Z,0,34200000000,,,"'=1+1","#,
            r#""label",2031-03-04T09:30:00.000000Z,34200000000,1800000000,,,"2031-03-04T09:30:00Z","#,
            r#""tank/level",2031-03-04T00:00:00.000000Z,0,36000000000,8.0,-0.5,,"kg""#,
        ]
    );
    let unfinished = r#"7,,7,"Vent",2031-03-04T09:30:00.000000Z,,34200000000,,"{""hold"":3600000000}",,7,"Vent","[]",0"#;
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
    assert!(desk.run("simulate plan.json --resource tnak/*", 2).1.contains("unknown resource"));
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

#[test]
fn what_plandev_could_not_import_is_refused_by_name() {
    let label = |field: &str, value| {
        let mut label =
            json!({"id": 4, "type": "Label", "start_offset": "1h", "arguments": {"text": "a"}});
        label[field] = value;
        Desk::new(json!([label]))
    };
    for (field, value, words, is_only_for_results) in [
        ("id", json!(2_147_483_648_i64), "directive 2147483648: id: ", true),
        ("id", json!(-2_147_483_649_i64), "directive -2147483649: id: ", true),
        ("id", json!(1_i64 << 53), "directive 9007199254740992: id: ", false),
        ("tags", json!([{"name": "a", "color": "red"}]), "directive 4: tags[0].color: ", false),
        ("tags", json!([{"name": "a", "color": "#abc"}]), "directive 4: tags[0].color: ", false),
        ("tags", json!(["a", "b", "a"]), "directive 4: tags[2]: ", false),
        ("tags", json!(["a\0"]), "directive 4: tags[0]: ", false),
        ("name", json!("a\0"), "directive 4: name: ", false),
        ("arguments", json!({"text": "a\0"}), "directive 4: arguments.text: ", false),
        ("metadata", json!({"notes": [{"\0": 1}]}), "directive 4: metadata.notes[0].", false),
    ] {
        let desk = label(field, value);
        let errors = desk.run("simulate plan.json -o run.plandev.json", 1).1;
        assert!(errors.contains(words), "{errors}");
        assert_eq!(desk.files(), ["plan.json"]);
        let plan = Plan::from_json(&desk.read("plan.json")).unwrap();
        match plan.check_for_plandev() {
            Ok(()) => assert!(is_only_for_results, "{words}"),
            Err(error) => assert!(!is_only_for_results && error.to_string().contains(words)),
        }
    }
    for (field, value) in [
        ("id", json!(i32::MAX)),
        ("tags", json!([{"name": "a", "color": "#AD6ef5"}, "A"])),
        ("arguments", json!({"text": "\\u0000 \\\\u0000 \u{1}"})),
    ] {
        label(field, value).run("simulate plan.json -o run.plandev.json", 0);
    }
}

#[test]
fn a_profile_that_plandev_could_not_store_is_refused_by_name() {
    let label =
        |at, text| json!({"type": "Label", "start_offset": at, "arguments": {"text": text}});
    for labels in [json!([label("1h", "\\\0")]), json!([label("1h", "\0"), label("2h", "b")])] {
        let desk = Desk::new(labels);
        let errors = desk.run("simulate plan.json -o run.dataset.json", 1).1;
        assert!(errors.contains("U+0000, which resource `label` holds"), "{errors}");
        assert_eq!(desk.files(), ["plan.json"]);
    }
}

#[test]
fn fields_have_one_order_whatever_features_serde_json_has() {
    let tag = json!({"name": "a", "color": "#aabbcc"});
    let desk = Desk::new(json!([{"type": "Blank", "start_offset": "1h", "tags": [tag]}]));
    let plan = desk.run("convert plan.json", 0).0;
    assert!(plan.contains(r##"[{"tag":{"color":"#aabbcc","name":"a"}}]"##), "{plan}");
    let fault = desk.run("simulate plan.json -o run.json", 1).1;
    assert!(fault.contains(r#"{"data":{"activityStackTrace":"#), "{fault}");
    let explanation = vents().run("explain plan.json --resource tank/level --at 1h --json", 0).0;
    assert!(
        explanation.starts_with("{\n  \"factors\": [\n    {\n      \"earlier_effects\""),
        "{explanation}"
    );
}

#[test]
fn plandev_gets_no_directive_that_is_switched_off() {
    let off = json!({"id": 1, "type": "Vent", "start_offset": "1h", "enabled": false});
    let mut on = json!({"id": 2, "type": "Vent", "start_offset": "3h"});
    let file = Desk::new(json!([off, on])).json("simulate plan.json --format plandev");
    let activities = file["activities"].as_array().unwrap();
    assert_eq!((activities.len(), &activities[0]["id"]), (1, &json!(2)));

    on["anchor_id"] = json!(1);
    on["anchored_to_start"] = json!(true);
    let errors = Desk::new(json!([off, on])).run("simulate plan.json --format plandev", 1).1;
    assert!(errors.contains("directive 2: anchor_id: PlanDev cannot take"), "{errors}");
}
