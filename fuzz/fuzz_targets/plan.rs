//! Any text is refused or gives a plan that can be written and read back. What follows a NUL is
//! taken as the simulation configuration.
#![no_main]

use merlin_core::value::Value;
use merlin_runtime::plan::{Plan, SimulationConfig};

libfuzzer_sys::fuzz_target!(|text: &str| {
    agrees_with_serde_json(text);
    let (plan, config) = text.split_once('\0').unwrap_or((text, "{}"));
    let Ok(config) = SimulationConfig::from_json(config) else { return };
    let mut plan = match Plan::from_json_with(plan, &config) {
        Ok(plan) => plan,
        Err(error) => return assert!(!error.to_string().is_empty()),
    };
    if let Err(error) = plan.check_times() {
        assert!(!error.problems.is_empty());
    }
    plan.simulation_window = None;
    let mut json = Vec::new();
    plan.write_json(&mut json).unwrap();
    assert_eq!(Plan::from_json(str::from_utf8(&json).unwrap()).unwrap(), plan);
});

/// The plan reader's own cursor takes the JSON that `serde_json` takes, and reads the same from it.
fn agrees_with_serde_json(text: &str) {
    let json = format!(r#"{{"a":{text}}}"#);
    let ours = SimulationConfig::from_json(&json).map(|config| Value::Struct(config.configuration));
    match (ours, serde_json::from_str::<Value>(&json)) {
        // Written and read once more, so that integers beyond 64 bits are rounded alike.
        (Ok(ours), Ok(theirs)) => {
            assert_eq!(serde_json::from_str(&ours.to_string()).ok(), Some(theirs))
        }
        (Err(error), Ok(_)) => assert!(error.problems.iter().any(|problem| problem.path == "a")),
        (ours, Err(_)) => assert!(ours.is_err()),
    }
}
