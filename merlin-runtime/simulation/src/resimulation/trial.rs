//! Edits that can be taken back.

use std::fmt;
use std::ops::{Deref, DerefMut, RangeInclusive};
use std::sync::Arc;

use merlin_core::time::Duration;

use super::Resimulation;
use crate::plan::{Directive, Plan};
use crate::results::Changes;
use crate::{Error, Results};

/// How to take one edit back.
pub(super) enum Undo {
    /// The directive with this id was this one, at this place in the plan, or was not there.
    Directive {
        id: i64,
        was: Option<(usize, Directive)>,
    },
    Plan(Arc<Plan>),
}

/// What the open trials have done.
pub(super) struct Journal {
    undo: Vec<Undo>,
    /// The first instant at which their edits may change the main line.
    pub(super) diverges: Duration,
    /// How often their edits have become part of the main line.
    absorptions: u64,
}

/// A [`Resimulation`] whose edits are taken back when this is dropped, unless they are
/// [kept](Self::keep). Trials nest.
///
/// As long as only [`results_during`](Resimulation::results_during) is asked for, taking the edits
/// back leaves nothing to run again.
#[must_use = "a trial's edits are taken back when it is dropped"]
pub struct Trial<'a> {
    session: &'a mut Resimulation,
    is_outermost: bool,
    /// These say how the journal stood when it began.
    first_edit: usize,
    diverged: Duration,
    absorptions: u64,
}

impl Resimulation {
    /// Begins edits that can be taken back.
    pub fn trial(&mut self) -> Trial<'_> {
        let is_outermost = self.journal.is_none();
        let fresh = || Journal { undo: Vec::new(), diverges: Duration::MAX, absorptions: 0 };
        let journal = self.journal.get_or_insert_with(fresh);
        Trial {
            first_edit: journal.undo.len(),
            diverged: journal.diverges,
            absorptions: journal.absorptions,
            is_outermost,
            session: self,
        }
    }

    pub(super) fn trial_diverges(&self) -> Duration {
        self.journal.as_ref().map_or(Duration::MAX, |journal| journal.diverges)
    }

    pub(super) fn note(&mut self, undo: impl FnOnce() -> Undo) {
        if let Some(journal) = &mut self.journal {
            journal.undo.push(undo());
        }
    }

    /// Notes that the main line is about to follow the plan as the open trials have left it.
    pub(super) fn absorb_trials(&mut self) {
        if let Some(journal) = &mut self.journal {
            journal.diverges = Duration::MAX;
            journal.absorptions += 1;
        }
    }

    /// Takes an edit back, and gives what makes it again.
    fn undo(&mut self, undo: Undo) -> Undo {
        // Starting afresh may simulate, and a cancellation must not leave an edit half undone.
        let cancel = std::mem::take(&mut self.options.cancel);
        let redo = match undo {
            Undo::Plan(plan) => {
                let present = self.line.results.plan.shared();
                self.take_plan(plan).map(|()| Undo::Plan(present))
            }
            Undo::Directive { id, was } => self.put_back(id, was),
        };
        self.line.driver.watch(&cancel);
        self.options.cancel = cancel;
        redo.unwrap_or_else(|error| panic!("the model no longer takes the plan as it was: {error}"))
    }

    fn put_back(&mut self, id: i64, was: Option<(usize, Directive)>) -> Result<Undo, Error> {
        let present_place = self.line.directory.places.get(&id).map(|place| place.in_plan);
        let (place, directive) = was.unzip();
        let present = self.put(id, directive)?;
        if let (None, Some(place)) = (&present, place) {
            self.reorder(place, self.plan().directives.len() - 1);
        }
        Ok(Undo::Directive { id, was: present_place.zip(present) })
    }

    /// Results over a window that do not share the plan, so that editing it makes no copy.
    fn detached_results(&mut self, window: RangeInclusive<Duration>) -> Result<Results, Error> {
        self.results_during(window)?;
        let mut results = self.excerpt.take().expect("they were just made");
        results.plan = Arc::new(Plan::default()).into();
        Ok(results)
    }
}

impl Trial<'_> {
    /// What this trial's edits have changed in a window.
    pub fn changes_during(&mut self, window: RangeInclusive<Duration>) -> Result<Changes, Error> {
        let after = self.session.detached_results(window.clone())?;
        let journal = self.session.journal.as_mut().expect("a trial has a journal");
        let edits = journal.undo.split_off(self.first_edit);
        let redo: Vec<_> = edits.into_iter().rev().map(|edit| self.session.undo(edit)).collect();
        let before = self.session.detached_results(window.clone());
        for edit in redo.into_iter().rev() {
            let undo = self.session.undo(edit);
            self.session.note(|| undo);
        }
        Ok(after.changes_from(&before?, window))
    }

    /// Ends the trial, and leaves its edits in the plan. An enclosing trial can still take them back.
    pub fn keep(mut self) {
        let journal = self.session.journal.as_ref().expect("a trial has a journal");
        (self.first_edit, self.diverged) = (journal.undo.len(), journal.diverges);
    }
}

impl Drop for Trial<'_> {
    fn drop(&mut self) {
        let session = &mut *self.session;
        let Some(journal) = &mut session.journal else { return };
        for undo in journal.undo.split_off(self.first_edit).into_iter().rev() {
            session.undo(undo);
        }
        let Some(journal) = &mut session.journal else { return };
        if journal.absorptions == self.absorptions {
            journal.diverges = self.diverged;
        }
        if self.is_outermost {
            session.line.outdated = session.outdated();
            session.journal = None;
        }
    }
}

impl Deref for Trial<'_> {
    type Target = Resimulation;

    fn deref(&self) -> &Resimulation {
        self.session
    }
}

impl DerefMut for Trial<'_> {
    fn deref_mut(&mut self) -> &mut Resimulation {
        self.session
    }
}

impl fmt::Debug for Trial<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Trial").field(&self.session).finish()
    }
}
