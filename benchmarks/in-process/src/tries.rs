//! Trying an activity in a re-simulation, as a scheduler does.

use merlin_core::prelude::*;
use merlin_runtime::Resimulation;
use merlin_runtime::plan::{Anchor, Directive};
use missions::{Mix, Ring, next_delay};

use crate::edit::ring_plan;
use crate::{Targets, timed};

/// A session on the plan of the edits, in which every fourth activity follows the end of the one
/// before and every fourth its start. It has been run to its end.
fn session(activities: i64) -> Resimulation {
    let mut plan = ring_plan(activities);
    for directive in &mut plan.directives {
        (directive.anchor, directive.offset) = match directive.id % 4 {
            2 => (Anchor::EndOf(directive.id - 1), 8.seconds()),
            3 => (Anchor::StartOf(directive.id - 1), 10.seconds()),
            _ => continue,
        };
    }
    let mut session = Resimulation::new::<Ring>(plan).unwrap();
    session.results().unwrap();
    session
}

/// Adds an activity in the `slot`th gap of the plan, runs `ahead` past it, and keeps it or not.
fn try_at(session: &mut Resimulation, slot: i64, ahead: Duration, keeps: bool) {
    let time = (10 * slot + 5).seconds();
    let mut trial = session.trial();
    trial.add(Directive::of(-slot, &Mix { k: 7, x: slot as u64 }, time)).unwrap();
    let results = trial.results_during(time..=time + ahead).unwrap();
    assert!(results.is_complete() && results.spans().any(|span| span.directive() == Some(-slot)));
    if keeps {
        trial.keep();
    }
}

fn megabytes_in_use() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    kilobytes.trim_end_matches("kB").trim().parse::<f64>().unwrap() / 1e3
}

pub fn run(targets: &mut Targets) {
    let mut state = 1;
    let mut anywhere = |session: &mut Resimulation, tries: i64, ahead: Duration| {
        let slots = session.plan().directives.len() as u64;
        let mut slot = || ((next_delay(&mut state) << 20 ^ next_delay(&mut state)) % slots) as i64;
        timed(|| (0..tries).for_each(|_| try_at(session, slot(), ahead, false))).0 / tries as f64
    };
    for activities in [10_000, 100_000, 1_000_000] {
        let mean = anywhere(&mut session(activities), 3000, 1.hours());
        targets.at_most(&format!("an hour tried anywhere in {activities}, ms"), mean * 1e3, 0.7);
    }

    for (what, keeps) in [("taken back", false), ("kept", true)] {
        let (mut session, tries) = (session(100_000), 50_000);
        let in_order =
            || (0..tries).for_each(|slot| try_at(&mut session, slot, 3.seconds(), keeps));
        let mean = timed(in_order).0 / tries as f64;
        targets.at_most(&format!("a try in order of time, {what}, µs"), mean * 1e6, 50.0);
    }

    let mut session = session(100_000);
    anywhere(&mut session, 10_000, 3.seconds());
    let before = megabytes_in_use();
    anywhere(&mut session, 1_000_000, 3.seconds());
    targets.at_most("growth over a million tries, MB", megabytes_in_use() - before, 1.0);
}
