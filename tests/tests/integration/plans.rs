//! Reading, refusing and writing plan files.

use merlin_core::time::{Duration, TimeUnits, parse_timestamp};
use merlin_core::value::Value;
use merlin_runtime::plan::{Anchor, Directive, Plan, SimulationConfig, SimulationWindow};
use proptest::prelude::*;
use serde_json::json;

fn day_plan(activities: &str) -> String {
    format!(r#"{{"start_time": "2031-03-04", "duration": "1 day", "activities": [{activities}]}}"#)
}

/// What a simulation would be refused for.
fn problems(json: &str) -> Vec<String> {
    let error = Plan::from_json(json).and_then(|plan| plan.check_times()).expect_err(json);
    error.problems.iter().map(ToString::to_string).collect()
}

#[track_caller]
fn assert_problems(json: &str, expected: &[&str]) {
    let found = problems(json);
    let agree = found.iter().zip(expected).all(|(found, expected)| found.starts_with(expected));
    assert!(agree && found.len() == expected.len(), "{found:#?}");
}

fn value(json: serde_json::Value) -> Value {
    serde_json::from_value(json).unwrap()
}

#[test]
fn every_shape_gives_the_same_plan() {
    let mut expected = Plan::new(parse_timestamp("2031-03-04").unwrap(), 48.hours());
    expected.directives.push(Directive::new(1, "Snap", 26.hours()));
    expected.directives[0].arguments = value(json!({"frames": 3}));
    let export = json!({
        "version": "3", "id": 4, "model_id": null, "name": "plan", "owner": "operations",
        "start_time": "2031-03-04T02:00:00+02:00", "duration": "48:00:00", "tags": [],
        "simulation_arguments": {}, "model": {}, "results": {},
        "activities": [{
            "id": 1.0, "type": "Snap", "name": "Snap", "start_offset": "26:00:00", "anchor_id": null,
            "anchored_to_start": true, "arguments": {"frames": 3}, "metadata": {}, "tags": [],
            "start_time_ms": 0, "created_at": "yesterday",
        }],
    });
    let aerie_cli = json!({
        "start_time": "2031-063T00:00:00", "end_time": "2031-065T00:00:00", "sim_id": 2,
        "activities": [{"type": "Snap", "start_offset": "1 day, 2:00:00", "arguments": {"frames": 3}}],
    });
    let legacy = json!({
        "adaptationId": "", "startTimestamp": "2031-063T00:00:00", "endTimestamp": "2031-065T00:00:00",
        "activityInstances": [
            {"type": "Snap", "startTimestamp": "2031-064T02:00:00", "parameters": {"frames": 3}},
        ],
    });
    let typed = json!({
        "start_time": "2031-03-04", "duration": "2d", "comment": "typed",
        "activities": [{"type": "Snap", "start_time": "2031-03-05 02:00", "arguments": {"frames": 3}}],
    });
    for shape in [export, aerie_cli, legacy, typed] {
        let windows = format!("\u{feff}{shape:#}").replace('\n', "\r\n");
        assert_eq!(Plan::from_json(&shape.to_string()).unwrap(), expected);
        assert_eq!(Plan::from_json(&windows).unwrap(), expected);
    }
}

#[test]
fn all_problems_are_reported_at_once() {
    let json = day_plan(
        r#"{"id": 1, "type": "A", "start_offset": "1h"},
           {"id": 1, "type": "A", "start_offset": "1h"},
           {"id": 2, "type": "A", "start_offset": "1h", "anchor_id": 99, "anchored_to_start": true},
           {"id": 3, "type": "A", "start_offset": "1h", "anchor_id": 4, "anchored_to_start": false},
           {"id": 4, "type": "A", "start_offset": "1h", "anchor_id": 3, "anchored_to_start": true},
           {"id": 5, "type": "A", "start_offset": "-25h", "anchored_to_start": false},
           {"id": 6, "type": "A", "start_offset": "-1s", "anchor_id": 1, "anchored_to_start": false},
           {"id": 7, "type": "A", "start_offset": "2562047788h", "anchored_to_start": false},
           {"id": 8, "type": "A", "start_offset": "1h", "start_offset": "2h"},
           {"id": 9, "type": "A", "start_offset": "1h", "arguments": {"a": {"b": 1, "b": 2}}},
           {"id": 10, "type": "A", "startOfset": "1h"},
           {"id": 11, "type": "A", "start_offset": "1h", "args": {}},
           {"id": 12, "start_offset": 60},
           {"id": 13, "type": "A", "start_offset": "-1h", "anchor_id": 12, "anchored_to_start": true},
           {"id": 14, "type": "A", "start_offset": "1h", "anchor_id": 1},
           {"id": 15, "type": "A", "start_offset": "1h", "start_time": "2031-03-04"}"#,
    );
    assert_problems(
        &json,
        &[
            "directive 8: start_offset: this key is repeated",
            r#"directive 9: arguments: the key "b" is repeated in the object that ends at line 10 column 92"#,
            "directive 10: startOfset: unknown field; did you mean `start_offset`?",
            "directive 11: args: unknown field",
            "directive 12: start_offset: expected a duration",
            "directive 12: type: missing",
            "directive 14: anchored_to_start: missing",
            "directive 15: start_time: it disagrees",
            "directive 1: id: 2 directives have this id",
            "directive 2: anchor_id: its anchor is missing: no directive has the id 99",
            "directive 3: anchor_id: its anchors form a cycle: 3 -> 4 -> 3",
            "directive 5: start_offset: it starts before the plan does",
            "directive 6: start_offset: its net offset from the end of directive 1 is negative",
            "directive 7: start_offset: its net offset overflows",
        ],
    );
}

#[test]
fn a_bad_window_or_bad_json_is_refused() {
    let window = |rest: &str| format!(r#"{{"start_time": "2031-03-04", {rest}}}"#);
    assert_problems(&window(r#""duration": "-1h""#), &["duration: the end is before the start"]);
    assert_problems(&window(r#""duration": "9000 years""#), &["duration: the end overflows"]);
    assert_problems(&window(r#""duraton": "1h""#), &["duraton: unknown field; did you mean"]);
    assert_problems(&window(r#""duration": "1h", "config": {}"#), &["config: unknown field"]);
    assert_problems(&window(r#""duration": "1h", "version": "4""#), &["version: only"]);
    assert_problems(
        &window(r#""duration": "1h", "end_time": "2032-001""#),
        &["end_time: it disagrees"],
    );
    assert_problems(
        &day_plan(r#"{"type": "A", "start_offset": "2031-063"}"#),
        &["directive 1: start_offset: this is a date"],
    );
    assert_problems(r#"{"activities": []}"#, &["start_time: missing"]);
    assert_problems(
        "{\n  \"name\": oops",
        &["bad JSON: expected a value but found 'o' at line 2 column 11"],
    );
}

#[test]
fn input_beyond_the_limits_is_refused() {
    let nested = |depth| {
        let list = "[".repeat(depth) + &"]".repeat(depth);
        day_plan(&format!(r#"{{"type": "A", "start_offset": "0s", "arguments": {{"a": {list}}}}}"#))
    };
    assert!(Plan::from_json(&nested(99)).is_ok());
    for depth in [100, 100_000] {
        assert_problems(&nested(depth), &["a value is nested more than 100"]);
    }
    assert!(problems(&day_plan(&"{},".repeat(20_000))).last().unwrap().contains("gave up"));

    let huge = tempfile::NamedTempFile::new().unwrap();
    huge.as_file().set_len((1 << 30) + 1).unwrap();
    assert!(Plan::read(huge.path()).unwrap_err().to_string().contains("limit of 1 GiB"));
}

#[test]
fn an_anchor_never_finds_a_directive_that_gave_no_id() {
    let json = day_plan(
        r#"{"type": "A", "start_offset": "1h"},
           {"type": "B", "start_offset": "1h", "anchor_id": 1, "anchored_to_start": true}"#,
    );
    assert_problems(&json, &["directive 3: anchor_id: its anchor is missing"]);
}

#[test]
fn a_long_anchor_chain_needs_no_stack() {
    let mut plan = Plan::from_json(&day_plan("")).unwrap();
    plan.directives.extend((0..100_000).map(|id| {
        let mut directive = Directive::new(id, "A", 1.microseconds());
        directive.anchor = Anchor::StartOf((id + 1) % 100_000);
        directive
    }));
    assert_eq!(plan.check_times().unwrap_err().problems.len(), 1);
    plan.directives[99_999].anchor = Anchor::PlanStart;
    plan.check_times().unwrap();
}

#[test]
fn a_configuration_narrows_the_window_and_merges_fields() {
    let config = SimulationConfig::from_json(
        r#"{"version": "2", "simulation_start_time": "2031-03-04T06:00:00+00:00",
            "simulation_end_time": "2031-03-04T08:00:00+00:00", "arguments": {"a": {"y": 2}, "c": 3}}"#,
    )
    .unwrap();
    let window = SimulationWindow {
        start: parse_timestamp("2031-03-04T06:00").unwrap(),
        duration: 2.hours(),
    };
    let json = r#"{"start_time": "2031-03-04", "duration": "1d", "simulation_arguments": {"a": {"x": 1}, "b": 1}}"#;
    let plan = Plan::from_json_with(json, &config).unwrap();
    assert_eq!((plan.window(), plan.duration), (window, 24.hours()));
    assert_eq!(plan.configuration, value(json!({"a": {"x": 1, "y": 2}, "b": 1, "c": 3})));

    let only_directives = Plan::from_json_with(r#"{"activities": []}"#, &config).unwrap();
    assert_eq!((only_directives.start, only_directives.window()), (window.start, window));

    let bare = SimulationConfig::from_json(r#"{"b": 2}"#).unwrap();
    assert_eq!(bare.configuration, [("b".into(), Value::Int(2))]);
    let misspelt =
        SimulationConfig::from_json(r#"{"arguments": {}, "simulation_end": "2031-001"}"#);
    assert!(misspelt.unwrap_err().to_string().starts_with("simulation_end: unknown field"));
}

#[test]
fn whole_numbers_are_exact() {
    let json = "[9007199254740993,-9223372036854775808,18446744073709551615,0.1]";
    let read: Value = serde_json::from_str(json).unwrap();
    assert_eq!(serde_json::to_string(&read).unwrap(), json);
    let config = SimulationConfig::from_json(&format!(r#"{{"a": {json}}}"#)).unwrap();
    assert_eq!(config.configuration[0].1, read);
    assert!(serde_json::to_string(&Value::Real(f64::NAN)).is_err());
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_written_plan_reads_back(directives in prop::collection::vec((any::<(i64, i64, f64)>(), ".+", 0..4usize), 0..5)) {
        let mut plan = Plan::from_json(r#"{"start_time": "2031-001T00:00:00.25", "duration": "100h", "tags": ["draft"]}"#)?;
        for ((id, offset, real), text, anchor) in directives {
            let mut directive = Directive::new(id, &text, Duration::from_micros(offset));
            directive.anchor = [Anchor::PlanStart, Anchor::PlanEnd, Anchor::StartOf(offset), Anchor::EndOf(id)][anchor];
            directive.arguments = Value::Struct(vec![(text, Value::Real(real))]);
            plan.directives.push(directive);
        }
        let mut json = Vec::new();
        plan.write_json(&mut json)?;
        prop_assert_eq!(Plan::from_json(str::from_utf8(&json)?)?, plan);
    }
}

#[test]
fn an_unreadable_file_is_named_and_keeps_its_cause() {
    let error = Plan::read("no/such/plan.json").unwrap_err();
    assert!(error.to_string().starts_with("no/such/plan.json: cannot read it"), "{error}");
    let cause = std::error::Error::source(&error).unwrap().downcast_ref::<std::io::Error>();
    assert_eq!(cause.unwrap().kind(), std::io::ErrorKind::NotFound);
}
