//! Going on after write conflicts, so as to list them all.

use merlin_core::prelude::*;
use merlin_runtime::plan::Plan;
use merlin_runtime::{Error, FaultKind, Outputs, Results, RunOptions, Simulation, Simulator};
use serde_json::json;

struct Panel {
    dials: [Register<i64>; 2],
}

#[mission_model]
impl Panel {
    fn new(model: &mut Builder) -> Self {
        Self { dials: ["left", "right"].map(|name| model.register(name, 0)) }
    }
}

#[activity_type]
struct Turn {
    #[parameter]
    dial: u32,
    #[parameter]
    to: i64,
}

#[effect_model]
impl Turn {
    fn run(&self, panel: &Panel) {
        panel.dials[self.dial as usize].set(self.to);
    }
}

#[constraint]
fn anything_goes(_: &Panel, _: &Run) -> bool {
    true
}

/// Each turn is a start in seconds, a dial and a value.
fn plan(turns: impl IntoIterator<Item = (i64, u32, i64)>) -> Plan {
    let mut plan = Plan::new(Timestamp::UNIX_EPOCH, 1.hours());
    for (start, dial, to) in turns {
        plan.add(start.seconds(), Turn { dial, to });
    }
    plan
}

fn options() -> RunOptions {
    let mut options = RunOptions::default();
    options.keep_going = true;
    options
}

fn simulation(plan: Plan) -> Simulation {
    Simulator::new::<Panel>().unwrap().simulation(plan, &options()).unwrap()
}

fn listed(results: &Results) -> Vec<(Duration, &str)> {
    results.conflicts().iter().map(|it| (it.time, it.resource.as_deref().unwrap())).collect()
}

const TURNS: [(i64, u32, i64); 7] =
    [(1, 0, 7), (2, 0, 1), (2, 0, 2), (2, 0, 3), (2, 1, 9), (5, 1, 1), (5, 1, 2)];

#[test]
fn writes_that_conflict_are_dropped_in_any_order_and_others_count() {
    for first in 0..TURNS.len() {
        let mut turns = TURNS;
        turns.rotate_left(first);
        let results = simulation(plan(turns)).run_partial().unwrap();
        assert_eq!(listed(&results), [(2.seconds(), "left"), (5.seconds(), "right")]);
        assert_eq!(results.conflicts()[0].culprits.len(), 3);
        assert_eq!(results.value("left", 1.hours()), Ok(7_i64));
        assert_eq!(results.value("right", 1.hours()), Ok(9_i64));
    }
}

#[test]
fn a_run_with_a_conflict_is_not_complete_and_gives_no_state() {
    let Err(Error::Fault(first)) = simulation(plan(TURNS)).run() else { panic!("it must fail") };
    assert_eq!((first.kind, first.time), (FaultKind::Conflict, 2.seconds()));

    for (turns, is_clean) in [(&TURNS[..], false), (&TURNS[..2], true)] {
        let mut outputs = Outputs::default();
        (outputs.state, outputs.results) = (true, true);
        let streamed = simulation(plan(turns.to_vec())).stream(outputs).unwrap();
        let results = streamed.results.unwrap();
        let verdicts = [streamed.state.is_some(), results.is_complete(), results.check().passed()];
        assert_eq!(verdicts, [is_clean; 3]);
    }
}

#[test]
fn the_text_the_json_and_the_report_list_conflicts() {
    let results = simulation(plan(TURNS)).run_partial().unwrap();
    let check = results.check();
    assert_eq!(check.summary(), "failed: 2 write conflicts");
    let text = check.to_string();
    assert!(text.contains("`right`: one task set it to 1 while another set it to 2"), "{text}");
    assert!(text.contains("from 1970-01-01T00:00:02Z on may be wrong"), "{text}");

    let (mut answer, mut page) = (Vec::new(), Vec::new());
    check.write_json(&mut answer).unwrap();
    let answer: serde_json::Value = serde_json::from_slice(&answer).unwrap();
    assert_eq!([&answer["passed"], &answer["complete"]], [false, false]);
    assert_eq!(answer["conflict_count"], 2);
    assert_eq!(answer["conflicts"][1]["writers"][0]["activities"], json!(["Turn"]));

    check.write_report(results.plan(), &mut page).unwrap();
    assert!(String::from_utf8(page).unwrap().contains("right: one task set it to 1"));
}

#[test]
fn a_conflict_that_recurs_is_counted_and_hides_no_other() {
    let recurring = (0..300).flat_map(|start| [(start, 0, 1), (start, 0, 2)]);
    let turns = recurring.chain([(400, 1, 1), (400, 1, 2)]);
    let results = simulation(plan(turns)).run_partial().unwrap();
    assert_eq!((results.conflict_count(), results.conflicts().len()), (301, 101));
    assert_eq!(listed(&results)[100], (400.seconds(), "right"));
    assert!(results.check().to_string().contains("200 more conflicts are not listed"));
}

#[test]
fn any_other_fault_still_halts_the_run() {
    let results = simulation(plan(TURNS.into_iter().chain([(3, 2, 0)]))).run_partial().unwrap();
    assert_eq!(results.fault().unwrap().kind, FaultKind::Panic);
    let summary = "failed: 1 write conflict; the run stopped at 1970-01-01T00:00:03Z";
    assert_eq!(results.check().summary(), summary);
}

#[test]
fn a_resimulation_halts_at_the_first_conflict() {
    let simulator = Simulator::new::<Panel>().unwrap();
    let mut session = simulator.resimulation(plan(TURNS), &options()).unwrap();
    let fault = session.partial_results().unwrap().fault().unwrap();
    assert_eq!((fault.kind, fault.time), (FaultKind::Effect, 2.seconds()));
}
