//! Plans for the probe model: random ones, and a short way to write one out.

use merlin_core::prelude::*;
use merlin_core::value::Value;
use merlin_runtime::Results;
use merlin_runtime::plan::{Anchor, Directive, Plan};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::json;

pub(crate) type Step = (&'static str, usize, f64);

pub(crate) fn seeded(cases: u32) -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(2030),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

pub(crate) fn value(json: serde_json::Value) -> Value {
    serde_json::from_value(json).unwrap()
}

/// A directive that runs a program.
pub(crate) fn run(id: i64, offset: Duration, program: usize) -> Directive {
    let mut directive = Directive::new(id, "Run", offset);
    directive.arguments = value(json!({ "program": program }));
    directive
}

/// A plan with no directives yet.
pub(crate) fn plan(
    duration: Duration,
    programs: &[Vec<Step>],
    conditions: &[serde_json::Value],
    daemons: &[usize],
) -> Plan {
    let step = |&(op, target, value): &Step| json!({ "op": op, "target": target, "value": value });
    let programs: Vec<Vec<_>> =
        programs.iter().map(|program| program.iter().map(step).collect()).collect();
    let mut plan = Plan::new("2030-01-01T00:00:00Z".parse().unwrap(), duration);
    plan.configuration =
        value(json!({ "programs": programs, "conditions": conditions, "daemons": daemons }));
    plan
}

pub(crate) fn condition(
    kind: &str,
    target: usize,
    other: usize,
    low: f64,
    high: f64,
) -> serde_json::Value {
    json!({ "kind": kind, "target": target, "other": other, "low": low, "high": high })
}

const PROGRAMS: usize = 6;
const CONDITIONS: usize = 6;

/// Few and round, so that tasks often meet in one instant.
fn seconds() -> impl Strategy<Value = f64> {
    select(&[0.0, 0.0, 0.5, 1.0, 1.0, 2.0, 3.25][..])
}

/// A program starts only earlier ones, so that all end.
fn step(earlier: usize) -> impl Strategy<Value = Step> {
    let amount = || (-3..4).prop_map(f64::from);
    let reads = ["READ_COUNTER", "READ_REGISTER", "READ_TANK", "READ_FUSE", "READ_JOURNAL"];
    let starts = ["SPAWN", "CALL", "DEFER", "SPAWN_TASK", "CALL_TASK", "DEFER_TASK", "REPEAT"];
    let start = (select(starts.to_vec()), 0..earlier.max(1), seconds());
    prop_oneof![
        40 => (select(vec!["ADD", "FILL", "FLOW"]), 0..2_usize, amount()),
        12 => (Just("SET"), Just(0), amount()),
        8 => (Just("LIGHT"), Just(0), seconds()),
        30 => (Just("MARK"), 0..20_usize, Just(0.0)),
        30 => (select(reads.to_vec()), Just(0), Just(0.0)),
        30 => (Just("DELAY"), Just(0), seconds()),
        15 => (Just("WAIT"), 0..CONDITIONS, Just(0.0)),
        45 => start.prop_map(move |step| if earlier == 0 { ("DELAY", 0, 1.0) } else { step }),
        1 => select(vec![("FAIL", 0, 0.0), ("MARK", 0, 0.0), ("MARK", 1, 0.0), ("MARK", 2, 0.0)]),
    ]
}

fn test(earlier: usize) -> impl Strategy<Value = serde_json::Value> {
    let kinds = ["COUNTER", "REGISTER", "FUSE", "TANK", "TANK_TOTAL", "AND", "OR", "NOT"];
    let kind = select(kinds[..if earlier == 0 { 5 } else { 8 }].to_vec());
    (kind, any::<(Index, Index)>(), -3..3_i32, 0..5_i32).prop_map(
        move |(kind, (target, other), low, width)| {
            let targets = match kind {
                "REGISTER" | "FUSE" => 1,
                "AND" | "OR" | "NOT" => earlier,
                _ => 2,
            };
            condition(
                kind,
                target.index(targets),
                other.index(earlier.max(1)),
                low.into(),
                (low + width).into(),
            )
        },
    )
}

/// A directive with this id, which may be anchored to one with a lower id.
pub(crate) fn random_directive(id: i64) -> impl Strategy<Value = Directive> {
    (0..PROGRAMS, 0..8, seconds(), 0..6, 1..id.max(2)).prop_map(
        move |(program, whole, short, how, anchor)| {
            let mut directive = run(id, short.seconds(), program);
            match how {
                0 if id > 1 => directive.anchor = Anchor::StartOf(anchor),
                1 | 2 if id > 1 => directive.anchor = Anchor::EndOf(anchor),
                _ => directive.offset = f64::from(whole).seconds(),
            }
            directive
        },
    )
}

pub(crate) fn random_plan() -> impl Strategy<Value = Plan> {
    let programs: Vec<_> =
        (0..PROGRAMS).map(|index| prop::collection::vec(step(index), 0..7)).collect();
    let conditions: Vec<_> = (0..CONDITIONS).map(test).collect();
    let directives =
        (1..7_i64).prop_flat_map(|count| (1..=count).map(random_directive).collect::<Vec<_>>());
    (programs, conditions, prop::collection::vec(0..PROGRAMS, 0..3), directives).prop_map(
        |(programs, conditions, daemons, directives)| {
            let mut plan = plan(12.seconds(), &programs, &conditions, &daemons);
            plan.directives = directives;
            plan
        },
    )
}

/// All that results hold, as lines that make a readable difference.
pub(crate) fn listing(results: &Results) -> Vec<String> {
    let profiles = results.profiles().map(|profile| {
        format!("{}: {:?}", profile.resource().name, profile.segments().collect::<Vec<_>>())
    });
    let spans = results.spans().map(|span| {
        let (parent, attributes) =
            (span.parent().map(|parent| parent.index()), span.attributes().map(Value::of));
        format!("{span:?} of {:?} in {parent:?} gave {attributes:?}", span.directive())
    });
    let events = results
        .events()
        .map(|event| format!("{event:?} in {:?}", event.span().map(|span| span.index())));
    let ending = format!("{:?} {:?}", results.window(), results.fault());
    profiles.chain(spans).chain(events).chain([ending]).collect()
}
