//! Files that hold what version 2 has added. Its pasts for rules are tested with the rules.

use merlin_core::prelude::*;
use merlin_core::value::Value;
use merlin_runtime::plan::{Directive, Plan};
use merlin_runtime::{Results, SavedState, Simulation};
use merlin_tests::imager::{Imager, Observe};
use serde_json::json;

use crate::support::probe_plans::value;
use crate::support::scripts::Stage;

fn fixture(name: &str) -> String {
    format!("{}/fixtures/state-v2-{name}.json", env!("CARGO_MANIFEST_DIR"))
}

fn plan(start: Duration, length: Duration) -> Plan {
    Plan::new("2031-03-04T00:00:00Z".parse::<Timestamp>().unwrap() + start, length)
}

#[test]
fn a_state_saved_in_the_middle_of_races_and_joins_resumes() {
    let leaf = |op, amount| json!({"op": op, "amount": amount, "parts": []});
    let of = |op, amount, parts: &[_]| json!({"op": op, "amount": amount, "parts": parts});
    let call = |script| of("Call", 0, &[of("Hold", 9, &[script])]);
    let cut_short = of("Then", 0, &[of("Timeout", 1, &[call(leaf("Fill", 3))]), leaf("Delay", 4)]);
    let race = of("Race", 0, &[call(leaf("Fill", 4)), of("Using", 2, &[leaf("Delay", 6)])]);
    let mut plan = plan(Duration::ZERO, 12.seconds());
    plan.directives.push(Directive::new(1, "Perform", Duration::ZERO));
    plan.directives[0].arguments = value(json!({"script": of("Join", 0, &[cut_short, race])}));

    let save = 3.seconds();
    let course = |results: Results| {
        let spans = results.spans().filter(|span| span.end() >= Some(save));
        let endings =
            spans.map(|it| (it.end(), it.is_interrupted(), it.attributes().map(Value::of)));
        let finals = results.profiles().map(|profile| profile.at(12.seconds()));
        (Vec::from_iter(endings), Vec::from_iter(finals))
    };
    let simulation = || Simulation::new::<Stage>(&plan).unwrap();
    let resumed = course(simulation().resume(fixture("strands")).run().unwrap());
    assert_eq!(resumed, course(simulation().run().unwrap()));
    assert_eq!(resumed.0[1], (Some(6.seconds()), true, None));
}

/// The first hour had a calibration, and the second a survey.
#[test]
fn a_state_from_a_chain_remembers_earlier_directives_and_children() {
    let state = SavedState::read(fixture("chain")).unwrap();
    let started = state.started().map(|it| {
        let minute = Duration::between(state.epoch(), it.start).as_micros() / 60_000_000;
        format!("{} {:?} at {minute}", it.activity_type, it.directive)
    });
    assert_eq!(
        Vec::from_iter(started),
        [
            "Calibrate Some(1) at 0",
            "Survey Some(1) at 60",
            "Observe None at 60",
            "Observe None at 80"
        ]
    );
    let mut next = plan(2.hours(), 1.hours());
    next.add(Duration::ZERO, Observe::default());
    let results = Simulation::new::<Imager>(&next).unwrap().resume(fixture("chain")).run().unwrap();
    assert_eq!(results.value("stored", 3.hours()), Ok(30));
}
