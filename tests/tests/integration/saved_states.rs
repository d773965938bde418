//! Saving a run and going on from it.

mod changes;
mod corrected_diffs;
mod corrections;
mod edges;
mod inheritance;
mod version_1;
mod version_2;

use std::collections::BTreeMap;
use std::path::Path;

use merlin_core::model::MissionModel;
use merlin_core::prelude::*;
use merlin_core::value::Value;
use merlin_runtime::plan::{Anchor, Plan};
use merlin_runtime::results::Span;
use merlin_runtime::{Results, Simulation};
use probe::Probe;
use proptest::prelude::*;

use crate::support::probe_plans::{plan, random_plan, run, seeded};

/// Runs each plan from the state that the one before left, stopping where it says or at its end.
fn chain<M: MissionModel>(legs: &[(Plan, Option<Duration>)]) -> Vec<Results> {
    chain_through::<M>(&tempfile::tempdir().unwrap().path().join("state.json"), legs)
}

fn chain_through<M: MissionModel>(state: &Path, legs: &[(Plan, Option<Duration>)]) -> Vec<Results> {
    let mut all: Vec<Results> = Vec::new();
    for (plan, until) in legs {
        let mut simulation =
            Simulation::new::<M>(plan).unwrap().until(until.unwrap_or(plan.duration)).save(state);
        if !all.is_empty() {
            simulation = simulation.resume(state);
        }
        all.push(simulation.run_partial().unwrap());
        if !all.last().unwrap().is_complete() {
            break;
        }
    }
    all
}

fn whole<M: MissionModel>(plan: &Plan) -> Results {
    Simulation::new::<M>(plan).unwrap().run_partial().unwrap()
}

/// Each leg but the last hands its final instant to the next.
fn owned_by(legs: &[Results], leg: usize, time: Duration) -> bool {
    legs[leg].window().contains(&time)
        && legs.get(leg + 1).is_none_or(|next| time < *next.window().start())
}

/// How many of each span there are, known by its ancestors, its times and its values.
fn spans(legs: &[Results]) -> BTreeMap<String, usize> {
    fn lineage(span: Span<'_>) -> String {
        format!(
            "{} > {}{} {}",
            span.parent().map(lineage).unwrap_or_default(),
            span.activity_type(),
            Value::of(span.arguments()),
            span.start()
        )
    }
    let mut counts = BTreeMap::new();
    for (leg, results) in legs.iter().enumerate() {
        for span in results
            .spans()
            .filter(|span| owned_by(legs, leg, span.end().unwrap_or(*results.window().end())))
        {
            let line = format!(
                "{} {:?} {:?}",
                lineage(span),
                span.end(),
                span.attributes().map(Value::of)
            );
            *counts.entry(line).or_default() += 1;
        }
    }
    counts
}

fn events(legs: &[Results]) -> Vec<String> {
    let owned = legs.iter().enumerate().flat_map(|(leg, results)| {
        results.events().filter(move |event| owned_by(legs, leg, event.time()))
    });
    owned.map(|event| format!("{event:?}")).collect()
}

/// A line that starts where a run resumes is rounded there.
const ROUNDING: f64 = 1e-9;

#[track_caller]
fn assert_same(whole: Results, legs: &[Results], tolerance: f64) {
    assert_eq!(
        legs.last().unwrap().fault().map(ToString::to_string),
        whole.fault().map(ToString::to_string)
    );
    if whole.fault().is_some() {
        return;
    }
    for (leg, results) in legs.iter().enumerate() {
        for (part, all) in results.profiles().zip(whole.profiles()) {
            let times = part.segments().chain(all.segments()).map(|segment| segment.start);
            for time in times.filter(|time| owned_by(legs, leg, *time)) {
                let (part, all, name) =
                    (part.at(time).unwrap(), all.at(time).unwrap(), &all.resource().name);
                let is_close = part
                    .as_f64()
                    .zip(all.as_f64())
                    .is_some_and(|(a, b)| (a - b).abs() <= tolerance * b.abs().max(1.0));
                assert!(part == all || is_close, "{name} at {time}: {part} and not {all}");
            }
        }
    }
    let whole = [whole];
    assert_eq!(spans(legs), spans(&whole));
    assert_eq!(events(legs), events(&whole));
}

fn split_time() -> impl Strategy<Value = Duration> {
    prop_oneof![
        (0..=48_i64).prop_map(|quarters| (250 * quarters).milliseconds()),
        (0..12_000_000_i64).prop_map(Duration::from_micros)
    ]
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_run_split_once_or_twice_equals_the_unbroken_run(
        plan in random_plan(),
        mut splits in prop::collection::vec(split_time(), 1..3),
    ) {
        splits.sort();
        splits.dedup();
        splits.retain(|split| *split < plan.duration);
        let legs: Vec<_> = splits.into_iter().map(Some).chain([None]).map(|until| (plan.clone(), until)).collect();
        assert_same(whole::<Probe>(&plan), &chain::<Probe>(&legs), ROUNDING);
    }
}

/// The part of a plan that starts in one stretch, as a plan of its own.
fn slice(plan: &Plan, from: Duration, length: Duration) -> Plan {
    let mut part = plan.clone();
    (part.start, part.duration) =
        (plan.start + jiff::SignedDuration::from_micros(from.as_micros()), length);
    let root = |mut id| loop {
        let directive = plan.directives.iter().find(|directive| directive.id == id).unwrap();
        let Some(anchor) = directive.anchor.directive() else { break directive.offset };
        id = anchor;
    };
    part.directives.retain(|directive| (from..from + length).contains(&root(directive.id)));
    part.directives
        .iter_mut()
        .filter(|each| each.anchor == Anchor::PlanStart)
        .for_each(|each| each.offset -= from);
    part
}

#[test]
fn the_orbiters_week_can_be_chained_day_by_day() {
    let week =
        Plan::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/orbiter/plans/week.json"))
            .unwrap();
    let days: Vec<_> = (0..7_i64).map(|day| (slice(&week, day.days(), 1.days()), None)).collect();
    let folder = tempfile::tempdir().unwrap();
    let [daily, weekly] = ["daily", "weekly"].map(|name| folder.path().join(name));
    let unbroken = chain_through::<orbiter::Orbiter>(&weekly, &[(week, None)]).remove(0);
    // Curves are recorded as lines, which a save cuts in other places. The state itself is exact.
    assert_same(unbroken, &chain_through::<orbiter::Orbiter>(&daily, &days), 1e-3);
    let cells = |path| {
        serde_json::from_slice::<serde_json::Value>(&std::fs::read(path).unwrap()).unwrap()["state"]
            ["cells"]
            .take()
    };
    assert_eq!(cells(daily), cells(weekly));
}

#[test]
fn the_next_plan_inherits_what_is_running_and_what_waits_for_it() {
    let programs = [vec![("DELAY", 0, 15.0), ("READ_COUNTER", 0, 0.0)], vec![("ADD", 0, 1.0)]];
    let mut first = plan(10.seconds(), &programs, &[], &[]);
    first.directives =
        vec![run(1, 2.seconds(), 0), run(2, 1.seconds(), 1), run(3, 10.seconds(), 1)];
    first.directives[1].anchor = Anchor::EndOf(1);
    let mut second = slice(&first, 10.seconds(), 10.seconds());
    second.directives = vec![run(1, 3.seconds(), 1)];

    let legs = chain::<Probe>(&[(first, None), (second, None)]);
    let seen: Vec<_> =
        legs[1].spans().map(|span| (span.directive(), span.start(), span.end().unwrap())).collect();
    let at = |directive, start: i64, end: i64| (directive, start.seconds(), end.seconds());
    assert_eq!(seen, [at(None, 2, 17), at(None, 10, 10), at(Some(1), 13, 13), at(None, 18, 18)]);
    let attributes = Value::of(legs[1].spans().next().unwrap().attributes().unwrap());
    assert!(attributes.to_string().contains(r#""value":2.0"#), "{attributes}");
}

#[test]
fn a_mission_without_rules_saves_its_children_whether_or_not_it_keeps_results() {
    let programs = [vec![("SPAWN", 1, 0.0)], vec![("ADD", 0, 1.0), ("DELAY", 0, 1.0)]];
    let mut plan = plan(10.seconds(), &programs, &[], &[]);
    plan.directives = vec![run(1, 2.seconds(), 0)];
    let simulation = || Simulation::new::<Probe>(&plan).unwrap();

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state.json");
    simulation().save(&path).run().unwrap();
    let streamed = crate::support::final_state(simulation());
    let started: Vec<_> = streamed.started().map(|it| it.directive).collect();
    assert_eq!(started, [Some(1), None]);
    assert_eq!(
        streamed.fingerprint(),
        merlin_runtime::SavedState::read(path).unwrap().fingerprint()
    );
}
