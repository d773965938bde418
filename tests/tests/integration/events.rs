//! The causal paths of events in Aerie's results.

use std::collections::BTreeMap;

use merlin_core::prelude::*;
use merlin_runtime::plan::Plan;
use merlin_runtime::{Format, ResultsFile, Simulation};
use probe::Probe;
use proptest::prelude::*;
use serde_json::Value;

use crate::support::probe_plans::{plan, random_plan, run, seeded};

type Event = (Vec<u64>, String);

/// The events, if the run completes.
fn events(plan: &Plan) -> Option<Vec<Value>> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("results.json");
    let file = ResultsFile::create(&path, Format::Aerie, plan).unwrap();
    Simulation::new::<Probe>(plan).unwrap().write(file).ok()?;
    let mut results: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    serde_json::from_value(results["events"]["event"].take()).ok()
}

fn path(event: &Value) -> Vec<u64> {
    event["causalTime"]
        .as_str()
        .unwrap()
        .split('.')
        .skip(1)
        .map(|step| step.parse().unwrap())
        .collect()
}

/// The concurrent branches that these events make up, in the journal's spelling.
fn branches(events: &[Event], depth: usize) -> Vec<String> {
    if let [(_, label)] = events {
        return vec![label.clone()];
    }
    let parts: Vec<_> = events
        .chunk_by(|a, b| a.0[depth] == b.0[depth])
        .map(|part| branches(part, depth + 1))
        .collect();
    if parts.len() == 1 || depth % 2 == 1 {
        return parts.concat();
    }
    vec![parts.into_iter().map(spelt).collect::<Vec<_>>().join(" ")]
}

fn spelt(mut branches: Vec<String>) -> String {
    branches.sort();
    if branches.len() == 1 { branches.remove(0) } else { format!("({})", branches.join("|")) }
}

proptest! {
    #![proptest_config(seeded(100))]

    /// The journal gets its shape from its effect algebra, which knows nothing of paths.
    #[test]
    fn paths_have_the_shape_that_the_journal_spells(plan in random_plan()) {
        let Some(events) = events(&plan) else { return Ok(()) };
        let mut instants = BTreeMap::<Duration, BTreeMap<u64, Vec<Event>>>::new();
        for mark in events.iter().filter(|event| event["topic"]["name"] == "/journal") {
            let rounds = instants.entry(mark["realTime"].as_str().unwrap().parse().unwrap()).or_default();
            rounds.entry(mark["transactionIndex"].as_u64().unwrap()).or_default().push((path(mark), mark["value"].to_string()));
        }
        let results = Simulation::new::<Probe>(&plan).unwrap().run().unwrap();
        for (time, rounds) in instants {
            let shapes = rounds.into_values().map(|mut marks| {
                marks.sort();
                spelt(branches(&marks, 0))
            });
            let journal = results.profile("/journal").unwrap().at(time).unwrap();
            prop_assert_eq!(shapes.collect::<Vec<_>>().join(" "), journal.as_str().unwrap());
        }
    }
}

#[test]
fn the_paths_of_a_deep_chain_stay_short_and_distinct() {
    let programs: Vec<_> = (0..1000_usize)
        .map(|index| Vec::from_iter(index.checked_sub(1).map(|next| ("SPAWN", next, 0.0))))
        .collect();
    let mut plan = plan(1.seconds(), &programs, &[], &[]);
    plan.directives.push(run(1, Duration::ZERO, 999));
    let mut paths: Vec<_> = events(&plan).unwrap().iter().map(path).collect();
    paths.sort();
    paths.dedup();
    assert_eq!((paths.len(), paths.iter().map(Vec::len).max()), (2000, Some(257)));
}
