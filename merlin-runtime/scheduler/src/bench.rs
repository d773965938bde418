//! The plan under construction, with edits that can be taken back to any earlier point.

use std::collections::BTreeSet;

use merlin_core::time::Duration;
use merlin_simulation::Resimulation;
use merlin_simulation::plan::{Directive, PlanError};
use rustc_hash::FxHashMap;

use crate::brief::Frame;
use crate::stretch::Stretch;

/// The directives that goals have placed, by their ids.
pub(crate) type Placed = FxHashMap<i64, Placement>;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement {
    pub(crate) leaf: usize,
    /// When it must end, whatever is placed later.
    pub(crate) ends: Stretch,
    /// If it follows a source, the start for which `ends` was worked out.
    pub(crate) expected_start: Option<Duration>,
    /// The time and the item of the need that it meets, if it meets just one.
    pub(crate) need: Option<(Stretch, usize)>,
}

impl Placement {
    /// One that may end when it likes.
    pub(crate) fn free(leaf: usize) -> Self {
        Self { leaf, ends: Stretch::ALWAYS, expected_start: None, need: None }
    }
}

/// How to take one edit back.
enum Undo {
    Remove(i64),
    Restore(Box<(Directive, Placement)>),
    Revert(Box<Directive>),
}

/// A point in the history of the edits. Equal marks mean equal plans.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Mark {
    length: usize,
    serial: u64,
}

pub(crate) struct Bench {
    pub(crate) session: Resimulation,
    pub(crate) placed: Placed,
    /// Each edit has a serial number that no other ever has.
    journal: Vec<(u64, Undo)>,
    serial: u64,
    /// Ids are used again, so that those of the final plan do not depend on what was tried.
    free_ids: BTreeSet<i64>,
    next_id: i64,
}

impl Bench {
    pub(crate) fn new(session: Resimulation, frame: &Frame) -> Self {
        Self {
            next_id: frame.next_id(session.plan()),
            session,
            placed: Placed::default(),
            journal: Vec::new(),
            serial: 0,
            free_ids: BTreeSet::new(),
        }
    }

    pub(crate) fn mark(&self) -> Mark {
        Mark { length: self.journal.len(), serial: self.journal.last().map_or(0, |last| last.0) }
    }

    /// Whether the edits up to a mark still stand.
    pub(crate) fn has_passed(&self, mark: Mark) -> bool {
        let earlier = self.journal.get(..mark.length);
        earlier.is_some_and(|edits| edits.last().map_or(0, |last| last.0) == mark.serial)
    }

    /// Adds a directive under a new id, and gives that.
    pub(crate) fn add(
        &mut self,
        mut directive: Directive,
        placement: Placement,
    ) -> Result<i64, PlanError> {
        let id = self.free_ids.first().copied().unwrap_or(self.next_id);
        directive.id = id;
        self.insert(directive, placement)?;
        self.next_id = self.next_id.max(id.saturating_add(1));
        self.note(Undo::Remove(id));
        Ok(id)
    }

    /// The directive must be one that was placed.
    pub(crate) fn remove(&mut self, id: i64) -> Result<(), PlanError> {
        let removed = self.extract(id)?;
        self.note(Undo::Restore(removed.into()));
        Ok(())
    }

    pub(crate) fn change(
        &mut self,
        id: i64,
        change: impl FnOnce(&mut Directive),
    ) -> Result<(), PlanError> {
        let before = self.session.directive(id).cloned();
        self.session.change(id, change)?;
        self.note(Undo::Revert(before.expect("it has been changed").into()));
        Ok(())
    }

    /// Takes back all edits since the mark.
    pub(crate) fn back_to(&mut self, mark: Mark) {
        while self.journal.len() > mark.length {
            let undone = match self.journal.pop().expect("it is not empty").1 {
                Undo::Remove(id) => self.extract(id).map(drop),
                Undo::Restore(removed) => self.insert(removed.0, removed.1),
                Undo::Revert(before) => self.session.change(before.id, |now| *now = *before),
            };
            undone.expect("the model takes the plan as it was");
        }
    }

    /// The ids of the directives that have been added since the mark, some of which may have gone.
    pub(crate) fn added_since(&self, mark: Mark) -> Vec<i64> {
        let edits = self.journal[mark.length..].iter();
        edits
            .filter_map(|edit| if let Undo::Remove(id) = edit.1 { Some(id) } else { None })
            .collect()
    }

    /// The ids of a leaf's directives, in order.
    pub(crate) fn ids_of(&self, leaf: usize) -> Vec<i64> {
        let own = self.placed.iter().filter(|(_, placement)| placement.leaf == leaf);
        let mut ids = Vec::from_iter(own.map(|(id, _)| *id));
        ids.sort_unstable();
        ids
    }

    fn insert(&mut self, directive: Directive, placement: Placement) -> Result<(), PlanError> {
        let id = directive.id;
        self.session.add(directive)?;
        self.free_ids.remove(&id);
        self.placed.insert(id, placement);
        Ok(())
    }

    fn extract(&mut self, id: i64) -> Result<(Directive, Placement), PlanError> {
        let directive = self.session.remove(id)?;
        self.free_ids.insert(id);
        Ok((directive, self.placed.remove(&id).expect("only what was placed is removed")))
    }

    fn note(&mut self, undo: Undo) {
        self.serial += 1;
        self.journal.push((self.serial, undo));
    }
}
