//! Edits that can be taken back.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use merlin_core::time::Duration;

use super::Resimulation;
use crate::plan::{Directive, Plan};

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

    fn undo(&mut self, undo: Undo) {
        // Starting afresh may simulate, and a cancellation must not leave an edit half undone.
        let cancel = std::mem::take(&mut self.options.cancel);
        let undone = match undo {
            Undo::Plan(plan) => self.take_plan(plan),
            Undo::Directive { id, was } => {
                let (place, old) = was.unzip();
                let put = self.put(id, old);
                if let (Ok(None), Some(place)) = (&put, place) {
                    self.reorder(place, self.plan().directives.len() - 1);
                }
                put.map(drop).map_err(Into::into)
            }
        };
        self.line.driver.watch(&cancel);
        self.options.cancel = cancel;
        undone.unwrap_or_else(|error| {
            panic!("the model no longer takes the plan as it was: {error}")
        });
    }
}

impl Trial<'_> {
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
