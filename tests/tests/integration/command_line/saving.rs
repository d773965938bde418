//! `--save`, `--resume` and `--watch`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use super::{Desk, vents};

#[test]
fn a_resumed_run_counts_from_the_save_and_keeps_true_starts() {
    let desk = vents();
    desk.run("simulate plan.json --until 90m --save state --output first.json", 0);
    let results = desk.json("simulate plan.json --resume state");
    assert_eq!(results["simulationStartTime"], "2031-063T01:30:00");
    let vent = &results["spans"]["simulatedActivities"][0];
    let expected = json!([7, "-00:30:00.000000", "+01:00:00.000000", "2031-03-04T01:00:00Z", -1.5]);
    assert_eq!(
        json!([
            vent["id"],
            vent["startOffset"],
            vent["duration"],
            vent["startTime"],
            vent["attributes"]
        ]),
        expected
    );
    let level = &results["profiles"]["realProfiles"][0]["segments"];
    assert_eq!(
        *level,
        json!([{"extent": "+08:30:00.000000", "dynamics": {"initial": -2692.0, "rate": -0.5}}])
    );
    let answer = desk.run("check plan.json --resume state", 0).0;
    assert!(answer.ends_with("no violations since 2031-03-04T01:30:00Z\n"), "{answer}");
}

#[test]
fn a_state_is_never_lost_to_other_output_or_to_a_failed_run() {
    let desk = Desk::new(json!([{"type": "Blank", "start_offset": "5h"}]));
    desk.run("simulate plan.json --until 1h --save state", 0);
    let state = desk.read("state");
    desk.run("simulate plan.json --resume state --output state", 2);
    desk.run("simulate plan.json --save state --output state", 2);
    desk.run("check plan.json --resume state --report state", 2);
    desk.run("simulate plan.json --save plan.json", 2);
    desk.run("simulate plan.json --resume state --save state", 1);
    assert_eq!(
        (desk.read("state"), desk.files()),
        (state, vec!["plan.json".into(), "state".into()])
    );
}

#[test]
fn a_file_of_corrections_is_never_written_over() {
    let desk = vents();
    desk.run("simulate plan.json --until 1h --save state --output k.json", 0);
    let before = desk.read("k.json");
    for output in ["--output k.json", "--save k.json", "--report k.json", "--watch --report k.json"]
    {
        let line = format!("simulate plan.json --resume state --correct k.json {output}");
        assert!(desk.run(&line, 2).1.contains("k.json is an input"), "{output}");
    }
    assert_eq!(desk.read("k.json"), before);
}

#[test]
#[cfg(target_os = "linux")]
fn a_state_advances_only_once_the_output_is_safe() {
    let desk = vents();
    desk.run("simulate plan.json --until 1h --save state", 0);
    let state = desk.read("state");
    for output in ["--output /dev/full", "--output run.json --report /dev/full"] {
        desk.run(&format!("simulate plan.json --resume state --save state {output}"), 1);
        assert_eq!(desk.read("state"), state);
    }
}

#[test]
fn a_watched_report_follows_the_plan_and_survives_a_bad_one() {
    let desk = vents();
    let mut watcher = desk
        .command("simulate plan.json --report page.html --watch")
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(watcher.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut refresh =
        || lines.by_ref().take_while(|line| !line.starts_with("Watching")).collect::<String>();
    // As editors save, so that no half-written file is seen.
    let save = |text: String| {
        desk.write("saving", text);
        std::fs::rename(desk.0.path().join("saving"), desk.0.path().join("plan.json")).unwrap();
    };

    let (first, plan, page) = (refresh(), desk.read("plan.json"), desk.read("page.html"));
    save("{".into());
    let (refused, kept) = (refresh(), desk.read("page.html"));
    save(
        plan.replace(r#""start_offset":"1h""#, r#""start_offset":"1h","arguments":{"hold":"6h"}"#),
    );
    let edited = refresh();
    watcher.kill().unwrap();
    watcher.wait().unwrap();

    assert!(first.ends_with("The report is in page.html"), "{first}");
    assert!(refused.contains("error") && kept == page, "{refused}");
    assert!(edited.contains("1 violation"), "{edited}");
}

#[test]
fn a_state_is_shown_corrected_and_explained() {
    let desk = vents();
    desk.run("simulate plan.json --until 90m --save state --output first.json", 0);
    let level = json!({"name": "tank/level", "value": -2692.0, "unit": "kg", "correctable": true});
    assert_eq!(desk.json("state state --json")["values"][0], level);

    desk.write("telemetry.json", json!({"tank/level": 5}));
    let results = desk.json("simulate plan.json --resume state --correct telemetry.json");
    assert_eq!(
        results["corrections"],
        json!([{"name": "tank/level", "was": -2692.0, "value": 5.0}])
    );
    let answer =
        "explain plan.json --resume state --correct tank/level=5 --resource tank/level --json";
    assert_eq!(
        desk.json(&format!("{answer} --at 2031-03-04T01:30:10"))["factors"][0]["value"],
        0.0
    );

    desk.run("check plan.json --correct tank/level=5", 2);
    desk.run("check plan.json --resume state --correct telemetry.json -o telemetry.json", 2);
    desk.run("validate plan.json --resume state --correct tank/levle=5", 2);
}
