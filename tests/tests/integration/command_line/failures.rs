//! Whatever goes wrong, no file is damaged and no success is claimed.

use serde_json::{Value, json};

use super::{Desk, vents};

#[test]
fn a_refused_plan_lists_the_readers_and_the_models_problems_together() {
    let desk = Desk::new(json!([
        {"id": 1, "type": "Vent", "start_ofset": "1h"},
        {"id": 2, "type": "Vnet", "start_offset": "-1h"},
        {"id": 3, "type": "Label", "start_offset": "1h"},
    ]));
    desk.write("run.json", "earlier");
    let errors = desk.run("simulate plan.json -o run.json", 1).1;
    for expected in [
        "plan.json: 4 problems",
        "1: start_ofset",
        "2: start_offset",
        "2: type",
        "3: arguments.text",
    ] {
        assert!(errors.contains(expected), "{errors}");
    }
    assert_eq!(desk.read("run.json"), "earlier");
    assert_eq!(desk.files(), ["plan.json", "run.json"]);
}

#[test]
fn a_fault_gives_a_partial_file_and_aeries_report() {
    let desk = Desk::new(json!([{"id": 7, "type": "Blank", "start_offset": "2:10:00.5"}]));
    desk.write("run.json", "earlier");
    let errors = desk.run("simulate plan.json -o run.json", 1).1;
    assert_eq!(desk.read("run.json"), "earlier");
    let partial = desk.read_json("run.partial.json");
    assert_eq!(
        (&partial["canceled"], &partial["simulationEndTime"]),
        (&json!(true), &json!("2031-063T02:10:00.5"))
    );

    let mut report: Value = serde_json::from_str(errors.lines().last().unwrap()).unwrap();
    let source = report["data"].as_object_mut().unwrap().remove("source").unwrap();
    assert!(source["file"].as_str().unwrap().ends_with("rig.rs") && source["line"].is_u64());
    assert_eq!(
        (&report["type"], &report["message"]),
        (&json!("SIMULATION_EXCEPTION"), &json!("no text"))
    );
    assert_eq!(
        report["data"],
        json!({
            "elapsedTime": "02:10:00.500000", "utcTimeDoy": "2031-063T02:10:00.5", "executingDirectiveId": 7,
            "executingActivityType": "Blank", "activityStackTrace": "Blank\n|-Label",
        })
    );

    desk.run("simulate plan.json -o run.csv", 1);
    assert_eq!(
        desk.files(),
        ["plan.json", "run.json", "run.partial.csv", "run.partial.json", "run.spans.partial.csv"]
    );
}

#[test]
fn an_input_is_never_an_output() {
    let desk = vents();
    let plan = desk.read("plan.json");
    desk.write("config.json", "{}");
    desk.write("run.partial.json", &plan);
    for line in [
        "simulate plan.json -o ./plan.json",
        "convert plan.json -o plan.json",
        "simulate plan.json -s config.json -o config.json",
        "simulate run.partial.json -o run.json",
    ] {
        assert!(desk.run(line, 2).1.contains("is an input"), "{line}");
    }
    assert_eq!(desk.read("plan.json"), plan);
    assert!(
        desk.run("simulate plan.json -o nowhere/run.json", 1)
            .1
            .contains("cannot write nowhere/run.json")
    );
}

#[cfg(unix)]
mod unix {
    use std::io::{BufRead, BufReader, Read};
    use std::process::{Command, Stdio};

    use super::*;
    use crate::command_line::expect;

    fn endless() -> Desk {
        let desk = Desk::new(json!([{"type": "Tick", "start_offset": "0s"}]));
        desk.write("run.json", "earlier");
        desk
    }

    /// Signals a run once it has reported progress, and gives its exit status.
    fn signal(desk: &Desk, name: &str) -> Option<i32> {
        // Tests that were started in the background ignore `INT`, and the run would inherit that.
        let mut run = Command::new("env")
            .args(["--default-signal=INT", desk.1])
            .args("simulate plan.json -o run.json -v -i 0".split(' '))
            .current_dir(&desk.0)
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut errors, mut text) = (BufReader::new(run.stderr.take().unwrap()), String::new());
        errors.read_line(&mut text).unwrap();
        assert!(text.contains("0%"), "{text}");
        Command::new("sh").args(["-c", &format!("kill -{name} {}", run.id())]).status().unwrap();
        errors.read_to_string(&mut text).unwrap();
        run.wait().unwrap().code()
    }

    #[test]
    fn an_interrupt_keeps_the_results_so_far() {
        for name in ["INT", "TERM"] {
            let desk = endless();
            assert_eq!(signal(&desk, name), Some(130));
            assert_eq!(desk.read("run.json"), "earlier");
            let partial = desk.read_json("run.partial.json");
            assert_eq!(partial["canceled"], true);
            assert_eq!(partial["spans"]["unfinishedActivities"][0]["type"], "Tick");
        }
    }

    #[test]
    fn a_kill_leaves_the_earlier_file() {
        let desk = endless();
        assert_eq!(signal(&desk, "KILL"), None);
        assert_eq!(desk.read("run.json"), "earlier");
    }

    #[test]
    fn a_full_disk_stops_the_run_and_leaves_nothing() {
        let desk = endless();
        for flags in [
            "--format csv",
            "--until 1ms --format parquet",
            "--until 1ms",
            "--until 1ms --format plandev",
        ] {
            let script = format!("ulimit -f 1; rig simulate plan.json -o run.json {flags}");
            assert!(expect(desk.shell(&script), 1).1.contains("cannot write run.json"));
            assert_eq!(desk.read("run.json"), "earlier");
            assert_eq!(desk.files(), ["plan.json", "run.json"]);
        }
    }

    #[test]
    fn a_closed_pipe_ends_quietly() {
        let script = "set -o pipefail; rig simulate plan.json --format csv | head -n 1";
        assert_eq!(expect(endless().shell(script), 141).1, "");
    }
}
