//! Finds a directive, and those that hang on it, without a search through the plan.

use merlin_core::time::Duration;
use merlin_engine::{EntryId, Schedule, Start};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::RunOptions;
use crate::driver::Driver;
use crate::plan::{Directive, Plan, shifted};

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) in_plan: usize,
    /// An entry keeps its place while it is in the plan, since checkpoints refer to it.
    pub(super) entry: EntryId,
}

pub(super) struct Directory {
    /// By directive id.
    pub(super) places: FxHashMap<i64, Place>,
    /// The entries that removed directives have left, the latest last.
    pub(super) vacant: Vec<EntryId>,
    /// For a directive's id, the ids of those that are anchored to it.
    anchored: FxHashMap<i64, FxHashSet<i64>>,
    /// When those that are switched off would start. The schedule does not know.
    pub(super) disabled: FxHashMap<EntryId, Start>,
    /// When the directives start that are pending in the saved state.
    pub(super) pending_times: FxHashSet<Duration>,
    /// The ids under which a directive may be one of the saved state's.
    pub(super) saved_ids: FxHashSet<i64>,
    /// The ids that an earlier plan has used up. All that counts is whether this one has any of them.
    spent_ids: FxHashSet<i64>,
    /// The engine's time at which the plan starts.
    pub(super) plan_start: Duration,
}

impl Directory {
    pub(super) fn new(plan: &Plan, driver: &Driver, options: &RunOptions) -> Self {
        let place = |(in_plan, directive): (usize, &Directive)| {
            (directive.id, Place { in_plan, entry: EntryId::new(in_plan) })
        };
        let state = options.resume.as_ref().map(|saved| &*saved.state);
        // If the plan or its window starts before the save, it may hold directives that have run.
        let earliest = plan.start.min(plan.window().start);
        let is_next_plan = state.is_some_and(|state| state.is_next_plan(earliest));
        let mut directory = Self {
            places: plan.directives.iter().enumerate().map(place).collect(),
            vacant: Vec::new(),
            anchored: FxHashMap::default(),
            disabled: FxHashMap::default(),
            pending_times: state.map(|it| it.pending_times()).unwrap_or_default(),
            saved_ids: state.iter().flat_map(|it| it.directive_ids(is_next_plan)).collect(),
            spent_ids: state
                .iter()
                .filter(|_| is_next_plan)
                .flat_map(|it| it.spent_ids())
                .collect(),
            plan_start: Duration::between(driver.header.epoch, plan.start),
        };
        plan.directives.iter().for_each(|directive| directory.link(directive));
        if plan.directives.iter().any(|directive| !directive.enabled) {
            let starts = plan.starts().expect("the plan was accepted");
            let disabled = (0..starts.len()).filter(|index| !plan.directives[*index].enabled);
            directory.disabled.extend(disabled.map(|index| (EntryId::new(index), starts[index])));
        }
        directory
    }

    /// When an entry starts, or would if it were switched on, counted from the start of the plan.
    pub(super) fn start(&self, entry: EntryId, schedule: &Schedule) -> Start {
        let disabled = self.disabled.get(&entry).copied();
        disabled.unwrap_or_else(|| shifted(schedule[entry].start, -self.plan_start))
    }

    /// Whether the plan reuses an earlier plan's ids with a directive of this id, but not without it.
    pub(super) fn decides_generation(&self, id: i64) -> bool {
        let is_reused = |other: &i64| *other != id && self.places.contains_key(other);
        self.spent_ids.contains(&id) && !self.spent_ids.iter().any(is_reused)
    }

    pub(super) fn anchored_to(&self, id: i64) -> impl Iterator<Item = i64> {
        self.anchored.get(&id).into_iter().flatten().copied()
    }

    pub(super) fn link(&mut self, directive: &Directive) {
        if let Some(anchor) = directive.anchor.directive() {
            self.anchored.entry(anchor).or_default().insert(directive.id);
        }
    }

    pub(super) fn unlink(&mut self, directive: &Directive) {
        let Some(anchor) = directive.anchor.directive() else { return };
        let others = self.anchored.get_mut(&anchor).expect("it was linked");
        others.remove(&directive.id);
        if others.is_empty() {
            self.anchored.remove(&anchor);
        }
    }
}
