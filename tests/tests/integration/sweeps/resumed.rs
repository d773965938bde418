//! What a sweep that continues from a saved state warns of.

use merlin_runtime::{RunOptions, SavedState, Simulator};

use super::*;

/// The first row of a sweep of `swept` that resumes from the usual plan at `saved_at`.
fn resumed_row(saved_at: Duration, swept: Plan, inputs: Json) -> String {
    let folder = tempfile::tempdir().unwrap();
    let state = folder.path().join("state");
    Simulation::new::<Cistern>(&plan()).unwrap().until(saved_at).save(&state).run().unwrap();
    let mut options = RunOptions::default();
    options.resume = Some(SavedState::read(&state).unwrap());

    let (simulator, spec) = (Simulator::new::<Cistern>().unwrap(), json!({"inputs": inputs}));
    let sweep = Sweep::with_options(&simulator, swept, &versioned(spec), &options).unwrap();
    with_outcomes(&sweep, csv).lines().nth(1).unwrap().into()
}

/// The warning of the one run that sets `target` in the next plan, which has two pumps.
fn warning_after_setting(target: &str, value: Json) -> String {
    let next = json!({
        "start_time": "2031-03-04T00:01:40Z", "duration": "100s", "simulation_arguments": {"pumps": 2},
    });
    let inputs = json!([{"name": "varied", "set": target, "values": [value]}]);
    let row = resumed_row(100.seconds(), Plan::from_json(&next.to_string()).unwrap(), inputs);
    row.rsplit_once(",\"").map_or("", |(_, warning)| warning.trim_end_matches('"')).into()
}

#[test]
fn a_varied_value_is_no_warning() {
    assert_eq!(warning_after_setting("configuration.pumps", json!(3)), "");
}

#[test]
fn other_changes_and_a_value_without_effect_are_warnings() {
    let expected = "the configuration's `pumps` was 1 at the save, and is now 2; \
        `level` now has another initial state, which has no effect: it goes on from the saved one; \
        to replace that, give `--correct level=VALUE`";
    assert_eq!(warning_after_setting("configuration.supply.level", json!(70)), expected);
    let supply = json!({"level": 70, "inflow": 0});
    assert_eq!(warning_after_setting("configuration.supply", supply), expected);
}

#[test]
fn a_refusal_with_several_reasons_reads_as_one_line() {
    let inputs = json!([
        {"name": "pumps", "set": "configuration.pumps", "values": [2]},
        {"name": "level", "set": "configuration.supply.level", "values": [70]},
    ]);
    let row = resumed_row(30.seconds(), plan(), inputs);
    let reasons = "state: the configuration's `supply.level` was 100.0 at the save, and is now 70.0; \
        the configuration's `pumps` was 1 at the save, and is now 2";
    assert!(row.contains(reasons), "{row}");
}
