//! Any text is refused or gives a plan that can be written and read back. What follows a NUL is
//! taken as the simulation configuration.
#![no_main]

use merlin_runtime::plan::{Plan, SimulationConfig};

libfuzzer_sys::fuzz_target!(|text: &str| {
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
    assert_eq!(Plan::from_json(str::from_utf8(&json).unwrap()), Ok(plan));
});
