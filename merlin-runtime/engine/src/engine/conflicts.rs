//! Goes on after write conflicts, and lists them, for a run that is asked to.

use std::panic::Location;

use merlin_core::activity::Failure;
use merlin_core::protocol::WriteConflict;
use rustc_hash::FxHashSet;

use super::Engine;
use super::blame::Halt;
use crate::fault::{Fault, FaultKind};
use crate::ids::NodeIndex;

/// After this many, a conflict is listed only if its cell or its lines of the model are new, so that
/// one that recurs cannot hide the others.
const ALWAYS_LISTED: usize = 100;

const MOST_LISTED: usize = 1000;

/// The write conflicts that a run has gone on from.
#[derive(Default)]
pub struct Conflicts {
    /// Some or all of them, in the order of time.
    pub listed: Vec<Fault>,
    /// How many there were in all.
    pub count: usize,
    /// The cell and the writers' lines of each that is listed.
    known: FxHashSet<(NodeIndex, Vec<&'static Location<'static>>)>,
}

impl Conflicts {
    /// Counts one, and says whether to list it.
    fn admit(&mut self, cell: NodeIndex, mut lines: Vec<&'static Location<'static>>) -> bool {
        self.count += 1;
        lines.sort_unstable();
        lines.dedup();
        self.listed.len() < MOST_LISTED
            && (self.known.insert((cell, lines)) || self.listed.len() < ALWAYS_LISTED)
    }
}

impl Engine {
    /// Has write conflicts noted from here on, where they would halt the run. Snapshots do not hold them.
    pub fn keep_going(&mut self) {
        self.conflicts = Some(Box::default());
    }

    /// The conflicts that have been noted. Any later one halts the run.
    pub fn take_conflicts(&mut self) -> Conflicts {
        self.conflicts.take().map(|conflicts| *conflicts).unwrap_or_default()
    }

    /// Applies the round's merged effects.
    #[inline(never)]
    pub(super) fn commit_round(&mut self) {
        let refusals = self.branches.commit(&mut self.graph);
        if !refusals.is_empty() {
            self.note_or_halt(refusals);
        }
        self.writers.clear();
    }

    #[cold]
    fn note_or_halt(&mut self, refusals: Vec<(NodeIndex, Failure)>) {
        self.writers.sort_by_key(|writer| writer.cell);
        let mut fatal = None;
        for (cell, failure) in refusals {
            let halt = Halt::effect(cell, &failure);
            let Some(mut conflicts) = self.conflicts.take_if(|_| failure.is::<WriteConflict>())
            else {
                fatal.get_or_insert(halt);
                continue;
            };
            let first = self.writers.partition_point(|writer| writer.cell < cell);
            let writers = self.writers[first..].iter().take_while(|writer| writer.cell == cell);
            if conflicts.admit(cell, writers.map(|writer| writer.source).collect()) {
                conflicts.listed.push(Fault { kind: FaultKind::Conflict, ..*self.fault(halt) });
            }
            self.conflicts = Some(conflicts);
        }
        if let Some(halt) = fatal {
            halt.raise();
        }
    }
}
