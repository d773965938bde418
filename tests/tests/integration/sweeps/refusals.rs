//! A spec's mistakes are named before anything runs.

use merlin_runtime::sweep::Sweep;
use serde_json::{Value as Json, json};

use super::{Cistern, plan, sweep, versioned, with_outcomes};
use crate::values::{STEERING, assert_one_safe_line};

#[track_caller]
fn refused(spec: &str, words: &str) {
    let error = Sweep::new::<Cistern>(&plan(), spec).expect_err(spec).to_string();
    assert!(error.contains(words), "{spec}\ngave: {error}");
}

/// Lays `changes` over a sound input. Null takes a field away.
#[track_caller]
fn input_refused(changes: Json, words: &str) {
    let mut input = json!({"name": "x", "set": "arguments.rate", "directives": [1], "values": [1]});
    input.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    refused(&versioned(json!({"samples": 2, "inputs": [input]})), words);
}

#[test]
fn the_file_must_be_a_version_one_spec() {
    refused("{}", "version: missing");
    refused(r#"{"version": 2, "novel": 1}"#, "reads version 1 of a spec, not 2");
    refused("{\"version\": 1,\n\"sample\": 3}", "unknown field `sample`, expected one of");
    refused("{\"version\": 1,\n\"sample\": 3}", "at line 2");
    refused(r#"{"version": 1, "bands": [], "bands": []}"#, "repeated");
    refused(r#"{"version": 1, "samples": 0}"#, "from 1 to 10,000,000 runs");
    refused(r#"{"version": 1, "samples": 18446744073709551615}"#, "from 1 to 10,000,000 runs");
    refused(r#"{"version": 1, "band_points": 1}"#, "band_points: it must be from 2");
}

#[test]
fn targets_must_exist() {
    input_refused(
        json!({"set": "arguments.rat"}),
        "directive 1: `rat`: unknown; did you mean `rate`?",
    );
    input_refused(json!({"set": "rate"}), "is not `configuration.NAME`");
    input_refused(json!({"set": "arguments.rate.x"}), "has no field `x`");
    input_refused(json!({"shift": "start_offset"}), "exactly one of `set`");
    input_refused(json!({"directives": [3]}), "inputs[0]: no directive of the plan has the id 3");
    input_refused(json!({"directives": ["Drian"]}), "did you mean `Drain`?");
    input_refused(json!({"directives": null}), "`directives` must list");
    input_refused(json!({"set": "configuration.pumps"}), "do not apply to the configuration");
    input_refused(
        json!({"set": "configuration.supply.levle", "directives": null}),
        "mean `level`?",
    );
    input_refused(json!({"set": null, "scale": "arguments.mode"}), "holds no number");
}

#[test]
fn values_must_suit_their_target() {
    input_refused(json!({"values": [1, "fast"]}), "expected a number, found \"fast\"");
    input_refused(json!({"values": []}), "`values` is empty");
    input_refused(json!({"set": "arguments.mode", "values": ["Idle", "Bust"]}), "Bust");
    input_refused(json!({"set": "arguments.hold", "values": [300]}), "a duration with its unit");
    input_refused(json!({"each": true}), "go with `draw`");
    input_refused(json!({"values": null, "steps": {"from": 1, "to": 2, "count": 1}}), "`count`");
    for (draw, words) in [
        (json!({"gaussian": {}}), "unknown variant `gaussian`"),
        (json!({"normal": {"mean": 1, "stddev": 1}}), "unknown field `stddev`"),
        (json!({"normal": {"mean": 1, "deviation": -1}}), "`deviation` is negative"),
        (json!({"uniform": {"low": 2, "high": 1}}), "`low` is above `high`"),
        (json!({"triangular": {"low": 1, "mode": 3, "high": 2}}), "`mode` must be"),
        (json!({"choice": {"values": [1, 2], "weights": [1]}}), "one number for each"),
        (json!({"choice": {"values": [1], "weights": [0]}}), "all zero"),
    ] {
        input_refused(json!({"values": null, "draw": draw}), words);
    }
    let draw = json!({"normal": {"mean": 0, "deviation": 1}});
    input_refused(json!({"values": null, "draw": draw, "within": [9, 10]}), "less than 1%");
    input_refused(json!({"values": null, "draw": draw, "set": "arguments.mode"}), "not a number");
}

#[test]
fn every_problem_is_listed_at_once() {
    let spec = versioned(json!({
        "inputs": [
            {"name": "seed", "set": "configuration.supply.level", "draw": {"exponential": {"mean": 1}}},
            {"name": "all", "set": "configuration.supply", "values": [{"level": 1, "inflow": 1}]},
        ],
        "metrics": [
            {"name": "a", "resource": "levels", "measure": "min"},
            {"name": "b", "resource": "mode", "measure": "mean"},
            {"name": "c", "resource": "mode", "measure": {"time_equal": "busy"}},
            {"name": "d", "resource": "level", "measure": {"at": "1h"}},
            {"name": "e", "activity": "Drain", "measure": "min"},
        ],
        "bands": ["mode"],
    }));
    for words in [
        "inputs[1]: `seed` already changes this",
        "samples: missing",
        "metrics[0]: unknown resource `levels`; did you mean `level`?",
        "metrics[1]: `mode` is not a number",
        "metrics[2]: expected one of Idle, Busy, found \"busy\"; did you mean `Busy`?",
        "metrics[3]: ",
        "metrics[4]: this measure applies to a `resource`",
        "bands[0]: `mode` is not a number",
        "two columns would be named `seed`",
    ] {
        refused(&spec, words);
    }
}

#[test]
fn a_whole_number_may_have_a_point_and_a_wrong_one_is_named() {
    let steps = json!({"from": 1, "to": 3, "count": 3.0});
    let input = json!({"name": "x", "set": "arguments.rate", "directives": [1.0], "steps": steps});
    assert_eq!(sweep(json!({"samples": 2.0, "band_points": 1e2, "inputs": [input]})).runs(), 6);

    refused(r#"{"version": 1, "samples": 2.5}"#, "samples: expected a whole number");
    refused(r#"{"version": 1, "band_points": -3}"#, "band_points: expected a whole number");
    input_refused(json!({"steps": {"from": 1, "to": 2, "count": "2"}}), "inputs[0].steps.count: ");
    input_refused(json!({"each": "yes"}), "inputs[0].each: ");
}

#[test]
fn inputs_clash_only_over_one_field_of_one_directive() {
    let input = |name, field, directives| json!({"name": name, "set": field, "directives": directives, "values": [3]});
    let first = input("first", "arguments.rate", json!([1]));
    let apart = sweep(json!({"inputs": [first, input("second", "arguments.rate", json!([2, 2]))]}));
    for directive in apart.variant(0).unwrap().0.directives {
        assert_eq!(directive.arguments.get("rate").unwrap().as_f64(), Some(3.0));
    }
    let all = input("all", "arguments.rate", json!([2, "Drain", "Drain"]));
    refused(&versioned(json!({"inputs": [first, all]})), "inputs[1]: `first` already changes this");
}

#[test]
fn no_text_in_a_spec_can_steer_a_terminal() {
    let text = format!("{STEERING}passed");
    let input = |field: &str, value: Json| {
        let mut input =
            json!({"name": "x", "set": "arguments.rate", "directives": [1], "values": [1]});
        input[field] = value;
        json!({"inputs": [input]})
    };
    for spec in [
        json!({&text: 1}),
        json!({"samples": text}),
        json!({"bands": [text]}),
        json!({"metrics": [{"name": "a", "resource": "level", "measure": text}]}),
        input(&text, json!(1)),
        input("set", json!(text)),
        input("set", json!(format!("arguments.{text}"))),
        input("set", json!(format!("arguments.rate.{text}"))),
        input("directives", json!([text])),
        input("values", json!([text])),
        input("draw", json!({&text: {}})),
    ] {
        let error = Sweep::new::<Cistern>(&plan(), &versioned(spec)).unwrap_err();
        assert_one_safe_line(&error.to_string());
    }
    let summary = with_outcomes(&sweep(input("name", json!(text))), |found| found.to_string());
    summary.lines().for_each(assert_one_safe_line);
    assert!(!summary.contains("\n\r"), "{summary}");
}
