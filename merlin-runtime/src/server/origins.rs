//! Which version of the plan's file has each directive's notes and unknown fields.
//!
//! A plan does not hold them, and an id does not tell: a directive that Undo brings back may have
//! left the file long ago, and another may have had its id since.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use crate::plan::{Directive, Plan};
use crate::{Error, PlanDocument, RunOptions, Simulator};

pub(super) struct Origins {
    /// The last version that someone else wrote. Each save starts from it, so that a directive
    /// that is deleted, saved and brought back regains its place.
    latest: Arc<PlanDocument>,
    /// The directives of the plan that come from another version.
    others: BTreeMap<i64, Arc<PlanDocument>>,
    /// Those that have left the plan under each id, as they were then.
    gone: HashMap<i64, Vec<(Directive, Arc<PlanDocument>)>>,
}

impl Origins {
    pub(super) fn new(document: PlanDocument) -> Self {
        Self { latest: document.into(), others: BTreeMap::new(), gone: HashMap::new() }
    }

    /// Takes up a version that someone else has written, and its plan.
    pub(super) fn follow(&mut self, document: PlanDocument, plan: &Plan) {
        self.latest = document.into();
        plan.directives.iter().for_each(|directive| _ = self.others.remove(&directive.id));
    }

    pub(super) fn note_departure(&mut self, directive: Directive) {
        let origin = self.others.remove(&directive.id).unwrap_or_else(|| self.latest.clone());
        self.gone.entry(directive.id).or_default().push((directive, origin));
    }

    pub(super) fn note_arrival(&mut self, directive: &Directive) {
        let Some(gone) = self.gone.get_mut(&directive.id) else { return };
        if let Some(place) = gone.iter().rposition(|(earlier, _)| earlier == directive) {
            self.others.insert(directive.id, gone.remove(place).1);
        }
    }

    /// The ids that are not in use now, but have been, among those of another plan.
    pub(super) fn reused_in(&self, other: &Plan, is_in_use: impl Fn(i64) -> bool) -> Vec<i64> {
        let ids = other.directives.iter().map(|directive| directive.id);
        ids.filter(|id| self.gone.contains_key(id) && !is_in_use(*id)).collect()
    }

    /// Has the directives with these ids come from this version.
    pub(super) fn assign(&mut self, ids: &[i64], document: PlanDocument) {
        let document = Arc::new(document);
        self.others.extend(ids.iter().map(|id| (*id, document.clone())));
    }

    /// What the file is to hold for this plan.
    pub(super) fn document(
        &self,
        plan: &Plan,
        simulator: &Simulator,
        options: &RunOptions,
    ) -> Result<PlanDocument, Error> {
        let mut document = self.latest.with_plan(plan, simulator, options)?;
        let mut others = Vec::from_iter(self.others.iter());
        others.retain(|(_, origin)| !Arc::ptr_eq(origin, &self.latest));
        while let Some(&(_, origin)) = others.first() {
            let from_it = others.extract_if(.., |(_, other)| Arc::ptr_eq(other, origin));
            let ids = Vec::from_iter(from_it.map(|(id, _)| *id));
            // Notes that the file can no longer hold must not keep the edits from being saved.
            document = document.with_notes_of(origin, &ids, simulator, options).unwrap_or(document);
        }
        Ok(document)
    }
}
