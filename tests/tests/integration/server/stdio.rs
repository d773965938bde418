//! The same protocol on standard input and output. The Python package's tests read the tables.

use std::io::{BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use super::{Answer, HOUR, RIG, request};

struct Program(Child, BufReader<ChildStdout>);

impl Program {
    fn new() -> Self {
        let mut command = Command::new(RIG);
        let mut child =
            command.arg("serve").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        Self(child, output)
    }

    fn say(&mut self, line: &str) -> &mut Self {
        writeln!(self.0.stdin.as_ref().unwrap(), "{line}").unwrap();
        self
    }

    /// The next message that is no report of progress.
    fn hear(&mut self) -> Answer {
        std::iter::repeat_with(|| Answer::read(&mut self.1))
            .find(|it| it.0["progress"].is_null())
            .unwrap()
    }

    fn call(&mut self, method: &str, params: Value) -> Answer {
        self.say(&request(1, method, &params)).hear()
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn plan(kind: &str) -> Value {
    json!({"name": "test", "start": "2031-03-04", "duration": "10h", "directives": [{"id": 1, "type": kind, "offset": "1h"}]})
}

#[test]
fn a_bad_request_gets_an_error_and_the_next_an_answer() {
    let mut program = Program::new();
    program.say("{oops").hear().fails("request", "column 2");
    program.say(&"[".repeat(100_000)).hear().fails("request", "");
    let answer = program.say(r#"{"version": 2, "id": "a", "method": "hello"}"#).hear();
    answer.fails("version", "version 1 of the protocol, not 2");
    assert_eq!(answer.0["id"], "a");
    program.call("frobnicate", json!({})).fails("request", "frobnicate");
    program.call("undo", json!({"session": 9})).fails("request", "no session 9");
    program.call("wait", json!({"revision": 0})).fails("request", "only the editor");
    program
        .call("simulate", json!({"plan": plan("Vent"), "options": {"sed": 1}}))
        .fails("request", "options.sed");
    let error = program.call("simulate", json!({"plan": plan("Vnet")})).fails("plan", "`Vent`");
    assert_eq!(error["problems"][0]["directive"], 1);
    assert_eq!(program.call("hello", json!({})).result()["model"], "Rig");
}

#[test]
fn sessions_and_runs_are_apart() {
    let mut program = Program::new();
    let session = program.call("open", json!({"plan": plan("Vent")})).result()["session"].clone();
    let run = program.call("simulate", json!({"session": session})).result()["run"].clone();
    let edits = [json!({"op": "argument", "id": 1, "path": "hold", "value": "7h"})];
    program.call("edit", json!({"session": session, "edits": edits})).result();
    let is_open = |program: &mut Program, key: &str, number: &Value| {
        program.call("value", json!({key: number, "resource": "tank/open", "time": 3 * HOUR}))
    };
    assert_eq!(is_open(&mut program, "session", &session).result()["value"], true);
    assert_eq!(is_open(&mut program, "run", &run).result()["value"], false);

    let later = program.call("simulate", json!({"session": session})).result()["run"].clone();
    assert_eq!(
        program.call("diff", json!({"before": run, "after": later})).result()["diff"]["worse"],
        true
    );
    assert_eq!(
        program.call("check", json!({"session": session, "window": [0, 1]})).result()["check"]["passed"],
        true
    );
    program.call("close", json!({"run": run})).result();
    is_open(&mut program, "run", &run).fails("request", "closed");
}

#[test]
fn endless_work_reports_progress_and_can_be_canceled() {
    let mut program = Program::new();
    program.say(&request(7, "simulate", &json!({"plan": plan("Tick")})));
    assert!(Answer::read(&mut program.1).0["progress"].is_number());
    program.say(&request(8, "cancel", &json!({"id": 7})));
    let mut answers = [program.hear(), program.hear()];
    answers.sort_by_key(|answer| answer.0["id"].as_u64());
    answers[0].fails("canceled", "");
    assert_eq!(program.call("simulate", json!({"plan": plan("Vent")})).result()["complete"], true);
}

#[test]
fn the_program_ends_with_its_input_whatever_it_is_doing() {
    let mut program = Program::new();
    program.say(&request(1, "hello", &json!({}))).say(&request(
        2,
        "simulate",
        &json!({"plan": plan("Tick")}),
    ));
    drop(program.0.stdin.take());
    assert_eq!(program.hear().result()["model"], "Rig");
    assert!(program.0.wait().unwrap().success());
}

#[test]
fn a_plan_that_needs_a_state_is_validated_but_not_run_without_one() {
    let (mut program, mut plan) = (Program::new(), plan("Vent"));
    plan["needs_state"] = true.into();
    for method in ["simulate", "open"] {
        program.call(method, json!({"plan": plan})).fails("state", "continues from a saved state");
    }
    assert_eq!(program.call("validate", json!({"plan": plan})).result()["problems"], json!([]));
    assert!(program.call("describe", json!({"plan": plan})).result()["unbuilt"].is_null());
}
