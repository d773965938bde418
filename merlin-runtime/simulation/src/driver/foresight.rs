//! Learns when directives start that count from the end of one before the simulated window.
//!
//! That anchor does not run, so its end comes from a simulation of the whole plan, which goes only
//! as far as it must.

use merlin_core::protocol::DataFiles;
use merlin_core::time::{Duration, Timestamp};
use merlin_engine::{Engine, Entry, EntryId, Schedule, Settings, Start};

use super::Accepted;
use crate::plan::{Plan, PlanError, Problem, shifted};
use crate::{Error, RunOptions};

/// Gives a fixed time to each entry whose anchor starts before `known_from` and ends by the end of
/// the window. Says whether any entry has such an anchor.
pub(super) fn foresee(
    accepted: &mut Accepted,
    plan: &Plan,
    known_from: Timestamp,
    seed: u64,
    files: &DataFiles,
    options: &RunOptions,
) -> Result<bool, Error> {
    // Times here count from the start of the plan.
    let (cutoff, window_start) = (
        Duration::between(plan.start, known_from),
        Duration::between(plan.start, plan.window().start),
    );
    let entries = &mut accepted.entries;
    let is_early = |start| matches!(shifted(start, window_start), Start::At(time) if time < cutoff);
    let early_anchor = |entry: &Entry| match entry.start {
        Start::AfterEnd { anchor, .. } if is_early(entries[anchor.index()].start) => Some(anchor),
        _ => None,
    };
    if cutoff <= Duration::ZERO {
        return Ok(false);
    }
    let mut awaited: Vec<EntryId> = entries.iter().filter_map(early_anchor).collect();
    if awaited.is_empty() {
        return Ok(false);
    }
    awaited.sort_unstable();
    awaited.dedup();

    let copies = entries.iter().map(|entry| {
        let start = shifted(entry.start, window_start);
        Entry::new(entry.id, entry.directive_type, entry.arguments.clone_any(), start)
    });
    let horizon = window_start.saturating_add(plan.window().duration);
    let settings =
        Settings { start: plan.start, from: Duration::ZERO, horizon, seed, events: false };
    let (model_type, schedule) = (accepted.model_type.clone(), Schedule::new(copies.collect()));
    let engine = Engine::new(model_type, &*accepted.configuration, schedule, settings, files);
    options.announce(files)?;
    let mut engine = engine?;
    engine.pause_when(options.cancel.clone());

    loop {
        let advanced = engine.advance(horizon);
        engine.discard_results();
        if options.is_canceled() {
            return Err(Error::Canceled);
        }
        if advanced == Ok(true) && engine.now() < cutoff {
            continue;
        }
        awaited = place_dependants(&engine.schedule, awaited, entries, cutoff, window_start);
        match advanced {
            _ if awaited.is_empty() => return Ok(true),
            Ok(true) => {}
            Ok(false) => return Ok(true),
            Err(fault) => {
                let (anchor, schedule) = (awaited[0], &engine.schedule);
                let message = format!(
                    "it counts from the end of directive {}, which starts before the window, and \
                     simulating the plan from its start did not get that far: {fault}",
                    schedule[anchor].id
                );
                let id = schedule[schedule.dependants(anchor)[0]].id;
                return Err(PlanError::from(Problem::new(Some(id), "anchor_id", message)).into());
            }
        }
    }
}

/// Fixes the times of what follows the `awaited` anchors that have ended, and gives those that have not.
fn place_dependants(
    whole: &Schedule,
    mut awaited: Vec<EntryId>,
    entries: &mut [Entry],
    cutoff: Duration,
    window_start: Duration,
) -> Vec<EntryId> {
    let mut unfinished = Vec::new();
    while let Some(anchor) = awaited.pop() {
        let Some(end) = whole[anchor].end else {
            unfinished.push(anchor);
            continue;
        };
        for &dependant in whole.dependants(anchor) {
            let time = whole.time_of(whole[dependant].start).expect("its anchor has ended");
            let entry = &mut entries[dependant.index()];
            entry.start = Start::At(time - window_start);
            entry.follows_an_end = time == end;
            if time < cutoff && !whole.dependants(dependant).is_empty() {
                awaited.push(dependant);
            }
        }
    }
    unfinished
}
