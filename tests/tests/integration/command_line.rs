//! `simulate` and `convert`, run as a user runs them.

mod answers;
mod data_files;
mod diff;
mod failures;
mod formats;
mod needs_state;
mod saving;
mod schedule;
mod steps;
mod sweep;
mod verdicts;

use std::fs;
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

/// A folder that holds `plan.json`, in which to run the mission of `src/bin/rig.rs`.
pub(crate) struct Desk(TempDir, &'static str);

impl Desk {
    /// The plan lasts ten hours.
    pub(crate) fn new(activities: Value) -> Self {
        let desk = Self(tempfile::tempdir().unwrap(), env!("CARGO_BIN_EXE_rig"));
        desk.write(
            "plan.json",
            json!({"start_time": "2031-03-04", "duration": "10h", "activities": activities}),
        );
        desk
    }

    /// An empty folder, in which to run the mission of `src/bin/outpost`.
    pub(crate) fn on_mars() -> Self {
        Self(tempfile::tempdir().unwrap(), env!("CARGO_BIN_EXE_outpost"))
    }

    /// An empty folder, in which to run the mission of `src/imager.rs`.
    fn of_imager() -> Self {
        Self(tempfile::tempdir().unwrap(), env!("CARGO_BIN_EXE_imager"))
    }

    /// A shell script, in which `rig` is the mission's program.
    #[cfg(unix)]
    fn shell(&self, script: &str) -> Output {
        let script = format!("rig() {{ \"$0\" \"$@\"; }}; {script}");
        Command::new("bash")
            .args(["-c", &script, env!("CARGO_BIN_EXE_rig")])
            .current_dir(&self.0)
            .output()
            .unwrap()
    }

    /// A `~` stands for a space within an argument.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(self.1);
        command
            .args(line.split(' ').map(|word| word.replace('~', " ")))
            .current_dir(&self.0)
            .env_remove("RUST_BACKTRACE");
        command
    }

    /// Checks the exit status, and gives standard output and standard error.
    #[track_caller]
    pub(crate) fn run(&self, line: &str, status: i32) -> (String, String) {
        expect(self.command(line).output().unwrap(), status)
    }

    #[track_caller]
    pub(crate) fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(line, 0).0).unwrap()
    }

    pub(crate) fn write(&self, name: &str, text: impl ToString) {
        fs::write(self.0.path().join(name), text.to_string()).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn read_json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}

#[track_caller]
fn expect(output: Output, status: i32) -> (String, String) {
    let errors = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(status), "{errors}");
    (String::from_utf8(output.stdout).unwrap(), errors)
}

/// The second vent is still open when the plan ends.
fn vents() -> Desk {
    Desk::new(json!([
        {"id": 7, "type": "Vent", "start_offset": "1h"},
        {"id": 9, "type": "Vent", "start_offset": "9h 30m"},
    ]))
}

#[test]
fn stateless_aeries_flags_work() {
    let desk = vents();
    desk.write(
        "config.json",
        json!({
            "version": "2",
            "simulation_start_time": "2031-03-04T00:00:00+00:00",
            "simulation_end_time": "2031-03-04T12:00:00+00:00",
            "arguments": {"label": "long"},
        }),
    );
    let (out, errors) = desk.run(
        "simulate -m model.jar -p plan.json --sim_config config.json -f out.json -v -i 100",
        0,
    );
    assert_eq!(out, "");
    assert!(
        errors.contains("model.jar is ignored") && errors.contains("Activities: 4"),
        "{errors}"
    );
    let expected = json!({"startTime": "2031-063T00:00:00", "endTime": "2031-063T12:00:00", "arguments": {"label": "long"}});
    assert_eq!(desk.read_json("out.json")["simulationConfiguration"], expected);
}

#[test]
fn a_plan_comes_from_standard_input_and_a_good_run_is_quiet() {
    let desk = vents();
    let plan = fs::File::open(desk.0.path().join("plan.json")).unwrap();
    let piped = expect(desk.command("simulate -").stdin(plan).output().unwrap(), 0);
    assert_eq!(piped, (desk.run("simulate plan.json", 0).0, String::new()));
}

#[test]
fn a_later_window_keeps_true_dates_and_names_what_it_leaves_out() {
    let desk = Desk::new(json!([
        {"id": 1, "type": "Vent", "start_offset": "1h"},
        {"id": 2, "type": "Vent", "start_offset": "1h", "anchor_id": 1, "anchored_to_start": false},
        {"id": 3, "type": "Vent", "start_offset": "2h", "anchor_id": 1, "anchored_to_start": true},
        {"id": 4, "type": "Vent", "start_offset": "-1h", "anchored_to_start": false},
    ]));
    let (out, errors) =
        desk.run("simulate plan.json --start 2031-063T02:00:00 --until 4h --format plandev", 0);
    assert_eq!(
        errors,
        "note: directive 1 does not run: it starts before the simulated window\n\
         note: directive 4 does not run: it starts at 2031-03-04T09:00:00Z, after the simulated window\n"
    );
    let file: Value = serde_json::from_str(&out).unwrap();
    assert_eq!(file["start_time"], "2031-03-04T00:00:00+00:00");
    assert_eq!(file["results"]["start_time"], "2031-03-04T02:00:00+00:00");
    let spans = file["results"]["spans"].as_array().unwrap();
    for directive in [2, 3] {
        let label = spans.iter().find(|span| span["parent_id"] == directive).unwrap();
        assert_eq!(label["start_offset"], 3_600_000_000_i64);
        assert_eq!(label["arguments"]["text"], "2031-03-04T03:00:00Z");
    }
}

#[test]
fn single_overrides_follow_the_schema_and_keep_other_fields() {
    let desk = vents();
    let results = desk.json("simulate plan.json --set tank.leak=2 --set label=42 --set warm_up=1m");
    let expected = json!({"tank": {"level": 8.0, "leak": 2}, "label": "42", "warm_up": 60_000_000});
    assert_eq!(results["simulationConfiguration"]["arguments"], expected);
    assert!(desk.run("simulate plan.json --set lable=x", 2).1.contains("did you mean `label`"));
    assert!(desk.run("simulate plan.json --set label.size=1", 2).1.contains("has no field `size`"));
}

#[test]
fn convert_writes_exactly_the_version_2_fields_without_the_model() {
    let desk = vents();
    desk.write(
        "list.json",
        json!({"activities": [{"type": "Foreign", "start_offset": "1 day, 0:00:00.5"}]}),
    );
    assert!(desk.run("convert list.json", 1).1.contains("start_time: missing"));
    let expected = json!({
        "version": "2", "name": "plan", "start_time": "2031-03-04T00:00:00+00:00", "duration": "48:00:00",
        "simulation_arguments": {}, "tags": [],
        "activities": [{
            "id": 1, "type": "Foreign", "name": "Foreign", "start_offset": "24:00:00.5", "anchor_id": null,
            "anchored_to_start": true, "arguments": {}, "metadata": {}, "tags": [],
        }],
    });
    assert_eq!(desk.json("convert list.json --start 2031-063 --until 2d"), expected);
}

#[test]
fn the_summary_keeps_a_clamped_resource_within_its_bounds() {
    let (_, summary) = vents().run("simulate plan.json -v --set tank.leak=3e9", 0);
    let row = summary.lines().find(|line| line.contains("tank/level")).unwrap();
    let cells: Vec<_> = row.split_whitespace().collect();
    assert_eq!([cells[1], cells[2]].map(str::parse), [Ok(-1e6), Ok(-1e6)], "{row}");
}

#[test]
fn validate_names_the_directives_outside_the_window() {
    let (_, errors) = vents().run("validate plan.json --until 2h", 0);
    assert!(errors.contains("note: directive 9 does not run: it starts at"), "{errors}");
    assert_eq!(vents().run("validate plan.json", 0).1, "the plan is valid\n");
}

#[test]
fn a_dotted_argument_and_a_bare_start_are_told_what_to_write() {
    let desk = Desk::new(json!([{"type": "Vent", "start": "1h"}]));
    let (problems, _) = desk.run("validate plan.json", 1);
    assert_eq!(problems, "directive 1: start: unknown field; did you mean `start_offset`?\n");

    let arguments = json!({"tank.leak": 1});
    let plan = json!({"start_time": "2031-03-04", "duration": "1h", "activities": [], "simulation_arguments": arguments});
    desk.write("plan.json", plan);
    let (problems, _) = desk.run("validate plan.json", 1);
    assert!(problems.contains(r#"nest it, as in `{"tank": {"leak": ...}}`"#), "{problems}");
}
