//! What a plan did not do, or did wrongly, shows in every answer.

use serde_json::{Value, json};

use super::Desk;

/// Directive 2 would start after the plan ends, and directive 3 is still running then.
fn loose_ends() -> Desk {
    Desk::new(json!([
        {"id": 1, "type": "Vent", "start_offset": "7h"},
        {"id": 2, "type": "Vent", "start_offset": "3h", "anchor_id": 1, "anchored_to_start": false},
        {"id": 3, "type": "Vent", "start_offset": "9h 30m"},
    ]))
}

#[test]
fn check_lists_what_did_not_run_and_what_has_not_ended() {
    let desk = loose_ends();
    let why = "it starts at 2031-03-04T11:00:00Z, after the simulated window";
    let text = desk.run("check plan.json", 0).0;
    assert!(text.contains(&format!("1 directive did not run:\n  directive 2: {why}\n")), "{text}");
    let answer = desk.json("check plan.json --json --report report.html");
    assert_eq!(
        answer["skipped"],
        json!([{"directive": 2, "reason": "after_window", "message": why}])
    );
    assert_eq!(
        answer["unfinished"],
        json!([{"type": "Vent", "directive": 3, "start": "2031-03-04T09:30:00Z", "end": null}])
    );
    assert!(desk.read("report.html").contains(&format!(r#"["directive 2","{why}"]"#)));
}

#[test]
fn a_sweeps_rows_list_them_too() {
    let desk = loose_ends();
    desk.write("spec.json", json!({"version": 1}));
    let (rows, summary) = desk.run("sweep plan.json spec.json", 0);
    assert!(rows.contains("directive 2 does not run: it starts at 2031-03-04T11:00:00Z"), "{rows}");
    assert!(rows.contains("directive 3 (Vent) has not ended"), "{rows}");
    assert!(summary.contains("1 with warnings"), "{summary}");
}

#[test]
fn a_failed_validation_fails_a_check_but_not_a_simulation() {
    let desk = Desk::new(
        json!([{"id": 4, "type": "Vent", "start_offset": "9h", "arguments": {"hold": "2d"}}]),
    );
    let text = desk.run("check plan.json", 1).0;
    assert!(text.contains("1 validation fails:\n  directive 4: arguments.hold: must be"), "{text}");
    assert!(text.ends_with("failed: 1 validation fails\n"), "{text}");
    let answer: Value = serde_json::from_str(&desk.run("check plan.json --json", 1).0).unwrap();
    assert_eq!(
        (&answer["passed"], &answer["validations"][0]["path"]),
        (&json!(false), &json!("arguments.hold"))
    );
    assert!(desk.run("simulate plan.json", 0).1.starts_with("warning: directive 4"));
}

#[test]
fn a_plans_text_cannot_forge_a_verdict() {
    let text = "!\npassed: 1 constraint, no violations\u{9b}2J\u{1b}[8m";
    let desk =
        Desk::new(json!([{"type": "Label", "start_offset": "1h", "arguments": {"text": text}}]));
    for command in ["check", "simulate -o run.json"] {
        let (answer, errors) = desk.run(&format!("{command} plan.json"), 1);
        let all = answer + &errors;
        assert!(all.contains("do not shout") && !all.contains("\npassed"), "{all}");
        assert!(!all.contains(['\u{9b}', '\u{1b}']), "{all:?}");
    }
}

#[test]
fn a_long_flag_with_one_dash_is_refused() {
    let desk = Desk::new(json!([]));
    for flag in ["-file=x.json", "-output=x.json", "-sim_config=x.json", "-plan=x.json"] {
        assert!(desk.run(&format!("simulate plan.json {flag}"), 2).1.contains("needs two dashes"));
    }
    assert_eq!(desk.files(), ["plan.json"]);
    desk.run("simulate plan.json -fx.json", 0);
    assert_eq!(desk.files(), ["plan.json", "x.json"]);
}

#[cfg(target_os = "linux")]
#[test]
fn an_interrupt_that_the_parent_ignores_stays_ignored() {
    // The program catches signals before it writes, so the first byte in the pipe says that it has.
    let script = "trap '' INT; mkfifo out; \"$0\" simulate plan.json --until 0.3s --format csv -o out & \
        { head -c 1 >/dev/null; kill -INT $!; cat >/dev/null; } <out; wait $!";
    let desk = Desk::new(json!([{"type": "Tick", "start_offset": "0s"}]));
    let output = desk.shell(script);
    assert_eq!(output.status.code(), Some(0), "{output:?}");
}

#[cfg(unix)]
#[test]
fn no_file_is_replaced_unless_all_can_be_written() {
    let desk = loose_ends();
    desk.write("run.json", "earlier");
    // The results fit within this limit, and the report does not.
    let output = desk.shell(
        "ulimit -f 20; rig simulate plan.json -o run.json --report run.html --save run.state",
    );
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("cannot write run.html"),
        "{output:?}"
    );
    assert_eq!(
        (desk.files(), desk.read("run.json")),
        (vec!["plan.json".into(), "run.json".into()], "earlier".into())
    );
}
