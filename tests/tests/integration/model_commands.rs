//! `describe`, `validate` and `--model`.

use std::process::Command;

use serde_json::{Value, json};

struct Ran {
    status: i32,
    out: String,
    err: String,
}

fn run(arguments: &[&str]) -> Ran {
    let mut command = Command::new(env!("CARGO_BIN_EXE_two_models"));
    let output = command.args(arguments).env_remove("RUST_BACKTRACE").output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran {
        status: output.status.code().unwrap(),
        out: text(output.stdout),
        err: text(output.stderr),
    }
}

fn run_on(command: &str, configuration: &Value, activities: &Value) -> Ran {
    let plan = json!({
        "start_time": "2031-01-01T00:00:00Z", "duration": "3 days",
        "simulation_arguments": configuration, "activities": activities,
    });
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, plan.to_string()).unwrap();
    run(&[command, file.path().to_str().unwrap(), "--model", "Lander"])
}

fn directive(id: i64, kind: &str, arguments: &Value) -> Value {
    json!({"id": id, "type": kind, "start_offset": "00:00:00", "arguments": arguments})
}

#[test]
fn one_of_several_models_must_be_named() {
    let ran = run(&["describe"]);
    assert_eq!((ran.status, &*ran.err), (2, "error: `--model` must name one of: Lander, Heater\n"));
    assert!(run(&["describe", "--model", "Heater"]).out.starts_with("Model Heater\n"));
}

#[test]
fn describe_lists_the_model_for_a_person() {
    let ran = run(&["describe", "--model", "Lander", "--set", "site=crater"]);
    assert_eq!(ran.out, include_str!("model_commands/lander.txt"));
}

#[test]
fn describe_shows_what_a_configuration_requires() {
    let ran = run(&["describe", "--model", "Lander"]);
    assert_eq!(ran.status, 0);
    assert!(ran.out.contains("required") && !ran.out.contains("Resources"), "{}", ran.out);
    assert!(ran.err.contains("simulation_arguments.site: missing"), "{}", ran.err);
    assert_eq!(run(&["describe", "--model", "Lander", "--json"]).status, 1);
    assert_eq!(run(&["describe", "--model", "Heater", "--set", "wats=1"]).status, 2);
}

#[test]
fn describe_takes_a_plans_configuration_and_ignores_its_directives() {
    let ran = run_on("describe", &json!({"site": "dune"}), &json!([{"type": "Fly"}]));
    assert!(ran.out.contains("dune/dust"), "{}", ran.err);
}

#[test]
fn describe_writes_plandevs_model_object_with_defaults() {
    let model: Value =
        serde_json::from_str(&run(&["describe", "-m", "Heater", "--json"]).out).unwrap();
    let watts = json!({"type": "int", "metadata": {"unit": {"value": "W"}}});
    assert_eq!(model["metadata"], json!({"mission": "Heater"}));
    assert_eq!(model["parameters"][0]["default"], 40);
    assert_eq!(model["resource_types"], json!([{"name": "load", "schema": watts}]));
    let warm = &model["activity_types"][1];
    assert_eq!(warm["description"], "Runs the heater for a while.");
    assert_eq!(warm["required_parameters"], json!(["hold"]));
    assert_eq!(warm["computed_attributes_schema"]["items"]["energy"]["type"], "real");
}

#[test]
fn validate_accepts_a_good_plan() {
    let ran =
        run_on("validate", &json!({"site": "dune"}), &json!([directive(1, "Dig", &json!({}))]));
    assert_eq!((ran.status, &*ran.out, &*ran.err), (0, "", "the plan is valid\n"));
}

#[test]
fn validate_lists_every_problem_and_simulate_refuses_in_the_same_words() {
    let configuration = json!({"site": "dune", "heater": {"watts": 500}});
    let activities = json!([
        directive(1, "Wram", &json!({})),
        directive(2, "Warm", &json!({"hodl": 1, "reason": {"kind": "Before", "Before": 5}})),
        {"id": 3, "type": "Dig", "arguments": {"scoops": 300}},
        directive(4, "Dig", &json!({"scoops": 91})),
        directive(5, "Dig", &json!({"scoops": 0})),
        {"id": 6, "start_offset": "00:00:00"},
    ]);
    let refusals = [
        "directive 3: start_offset: missing; give it, or a date as `start_time`",
        "directive 6: type: missing; name the activity type",
        "directive 1: type: unknown activity type `Wram`; did you mean `Warm`?",
        "directive 2: arguments.hold: missing",
        "directive 2: arguments.reason.Before: expected a string, found 5",
        "directive 2: arguments.hodl: unknown; did you mean `hold`?",
        "directive 3: arguments.scoops: expected a whole number from 0 to 255, found 300",
    ];
    let notices = [
        "simulation_arguments.heater.watts: must be from 1 to 100, but is 500",
        "directive 4: arguments.scoops, arguments.budget: each scoop needs a minute",
        "directive 5: arguments.scoops, arguments.budget: the validation `has_time` panicked: no scoops",
    ];
    let ran = run_on("validate", &configuration, &activities);
    assert_eq!(ran.out.lines().collect::<Vec<_>>(), [&refusals[..], &notices].concat());
    assert_eq!((ran.status, &*ran.err), (1, "10 problems\n"));

    let ran = run_on("simulate", &configuration, &activities);
    assert_eq!(ran.err.lines().skip(1).map(str::trim).collect::<Vec<_>>(), refusals);
    assert_eq!((ran.status, &*ran.out), (1, ""));
}

#[test]
fn simulate_prints_failed_validations_and_goes_on() {
    let activities = json!([directive(1, "Warm", &json!({"hold": "2 days"}))]);
    let ran = run_on("simulate", &json!({"site": "dune"}), &activities);
    assert!(ran.err.contains("directive 1: arguments.hold: a heater must not run for over a day"));
    assert_eq!(ran.status, 0);
}

#[test]
fn validate_finds_a_configuration_that_the_model_refuses() {
    let ran = run_on("validate", &json!({"site": "sea"}), &json!([]));
    assert_eq!(
        (ran.status, &*ran.out),
        (1, "the model could not be built: a lander cannot float\n")
    );
}

#[test]
fn a_program_can_add_a_command_that_takes_the_usual_flags() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("plan.json");
    let dig = |hours: u8| serde_json::json!({"type": "Dig", "start_offset": format!("{hours}h"), "arguments": {"scoops": 1}});
    let plan = serde_json::json!({"start_time": "2031-03-04", "duration": "9h", "simulation_arguments": {"site": "hill"}, "activities": [dig(1), dig(5)]});
    std::fs::write(&path, plan.to_string()).unwrap();
    let output = |arguments: &[&str]| {
        let output =
            std::process::Command::new(env!("CARGO_BIN_EXE_two_models")).args(arguments).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    assert_eq!(output(&["count", path.to_str().unwrap(), "--until", "2h", "-m", "Lander"]), "1\n");
    assert!(output(&["--help"]).contains("Count the activities that a plan starts"));
}

#[test]
fn convert_rewrites_earlier_names() {
    let plan = json!({"start_time": "2031-01-01", "duration": "1h", "simulation_arguments": {"power": 5}, "activities": []});
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, plan.to_string()).unwrap();
    let ran = run(&["convert", file.path().to_str().unwrap(), "--model", "Heater"]);
    assert!(ran.err.contains("earlier names are replaced"), "{}", ran.err);
    let written: Value = serde_json::from_str(&ran.out).unwrap();
    assert_eq!(written["simulation_arguments"], json!({"watts": 5}));
    assert!(run(&["describe", "--model", "Heater"]).out.contains("earlier power"));
}
