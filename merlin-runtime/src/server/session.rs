//! A plan that is being edited.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use merlin_core::time::Duration;
use serde::Deserialize;

use super::delta::{Delta, Key};
use super::edits::{self, Edit, Editor};
use super::file::PlanFile;
use super::forms::PlanForm;
use super::goals::Proposer;
use super::history::{Direction, Step, UndoHistory};
use super::message::{Answer, Failure, Outcome};
use super::timing;
use crate::plan::{Anchor, Plan};
use crate::{Resimulation, RunOptions, Simulator};

pub(super) struct Session {
    pub(super) simulator: Simulator,
    pub(super) options: RunOptions,
    pub(super) line: Resimulation,
    pub(super) history: UndoHistory,
    /// Only the editor's session has one.
    pub(super) file: Option<PlanFile>,
    pub(super) proposer: Proposer,
    pub(super) revision: u64,
    /// The last revision for which the checkpoints have been laid.
    pub(super) run_ahead_to: u64,
    /// The revision at which each directive last came, changed or went.
    touched: HashMap<i64, u64>,
    /// An id is not used again, so that no tab takes a new directive for one that it knew.
    next_id: i64,
}

/// A plan as it stood, for work that may go on elsewhere.
#[derive(Clone)]
pub(super) struct Snapshot {
    pub(super) simulator: Simulator,
    pub(super) plan: Arc<Plan>,
    pub(super) options: RunOptions,
}

#[derive(Deserialize)]
pub(super) struct EditParams {
    edits: Vec<Edit>,
    gesture: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct PlanParams {
    since: Option<u64>,
}

impl Session {
    pub(super) fn new(simulator: &Simulator, plan: Plan, options: RunOptions) -> Outcome<Self> {
        Ok(Self {
            next_id: plan.next_id(),
            line: simulator.resimulation(plan, &options)?,
            simulator: simulator.clone(),
            options,
            history: UndoHistory::default(),
            file: None,
            proposer: Proposer::default(),
            revision: 1,
            run_ahead_to: 0,
            touched: HashMap::new(),
        })
    }

    pub(super) fn plan(&self) -> &Plan {
        self.line.plan()
    }

    pub(super) fn revision(&self) -> u64 {
        self.revision
    }

    pub(super) fn lead(&self) -> Duration {
        timing::lead(self.plan(), &self.options)
    }

    pub(super) fn snapshot(&self) -> Snapshot {
        let (simulator, options) = (self.simulator.clone(), self.options.clone());
        Snapshot { simulator, plan: self.plan().clone().into(), options }
    }

    pub(super) fn status(&self) -> Answer {
        let label = |direction| self.history.next(direction).map(|step| &step.label);
        let status = Answer::default().with("revision", self.revision);
        let status =
            status.with("undo", label(Direction::Undo)).with("redo", label(Direction::Redo));
        match &self.file {
            Some(file) => file.add_status(status),
            None => status,
        }
    }

    pub(super) fn show(&self, PlanParams { since }: PlanParams) -> Outcome {
        let (plan, since) = (self.plan(), since.filter(|since| *since <= self.revision));
        let changed =
            |since| self.touched.iter().filter(move |(_, at)| **at > since).map(|(id, _)| *id);
        let changed: Option<HashSet<_>> = since.map(|since| changed(since).collect());
        let is_given = |id| changed.as_ref().is_none_or(|changed| changed.contains(&id));
        let removed = changed.iter().flatten().filter(|id| self.line.directive(**id).is_none());

        let fixed = timing::fixed_starts(plan);
        let timed =
            plan.directives.iter().filter(|it| is_given(it.id) || it.anchor != Anchor::PlanStart);
        let starts = timed.map(|it| (it.id, fixed[&it.id].map(Duration::as_micros)));
        // A client knows only the names that the model has now.
        let mut shown = plan.clone();
        self.simulator.update_names(&mut shown);
        let form = PlanForm::partial(&shown, |directive| is_given(directive.id));
        let simulation = self.simulator.simulation(shown, &self.options)?;
        Ok((self.status())
            .with("plan", form)
            .with("partial", since.is_some())
            .with("removed", Vec::from_iter(removed))
            .with("starts", Vec::from_iter(starts))
            .with("problems", simulation.warnings()))
    }

    pub(super) fn edit(&mut self, EditParams { edits, gesture }: EditParams) -> Outcome {
        let (label, lead) = (edits::label(&edits), self.lead());
        let mut editor = Editor::new(&self.simulator, &mut self.line, lead, self.next_id);
        edits.into_iter().try_for_each(|edit| editor.make(edit))?;
        let Editor { plan, added, .. } = editor;
        self.check(&plan)?;
        self.step(label, plan, gesture)?;
        Ok(self.status().with("added", added))
    }

    /// Refuses what a re-simulation would take, but a client may not ask for.
    fn check(&self, plan: &Plan) -> Outcome<()> {
        if plan.configuration != self.plan().configuration {
            let configured = self.simulator.configured(plan.clone(), &self.options)?;
            let overridden = Delta::between(plan, &configured);
            if let Some(key) = overridden.keys().find(|key| **key != Key::NeedsState) {
                let reason = format!("{key} was given at the start, and overrides the plan");
                return Err(Failure::refusal(None, "simulation_arguments", reason));
            }
        }
        let Some(file) = &self.file else { return Ok(()) };
        let changed = plan.directives.iter().filter(|it| self.line.directive(it.id) != Some(it));
        changed
            .map(Some)
            .chain([None])
            .try_for_each(|it| file.fence.check(plan, it, &self.simulator))
    }

    /// Goes to another plan, in a step that can be undone.
    pub(super) fn step(
        &mut self,
        label: String,
        plan: Plan,
        gesture: Option<String>,
    ) -> Outcome<()> {
        let delta = self.take(plan)?;
        self.note_edit(&delta);
        self.history.record(Step { label, delta }, gesture);
        Ok(())
    }

    pub(super) fn retrace(&mut self, direction: Direction) -> Outcome {
        if let Some(Step { delta, .. }) = self.history.next(direction).cloned() {
            let delta = if let Direction::Undo = direction { delta.reversed() } else { delta };
            let delta = self.take(delta.applied_to(self.plan()))?;
            self.note_edit(&delta);
            self.history.pass(direction);
        }
        Ok(self.status())
    }

    fn note_edit(&mut self, delta: &Delta) {
        if let Some(file) = self.file.as_mut().filter(|_| !delta.is_empty()) {
            file.note_edit(delta);
        }
    }

    /// Goes to another plan, and gives what that has changed. If it is refused, nothing changes.
    pub(super) fn take(&mut self, mut plan: Plan) -> Outcome<Delta> {
        let delta = Delta::between(self.plan(), &plan);
        let window = &self.options.simulation;
        let is_windowed = window.start.or(window.end).is_some()
            || window.duration.is_some()
            || window.mission_start.as_ref().or(window.mission_end.as_ref()).is_some();
        if is_windowed && delta.has(&Key::Bounds) {
            // The options make the window anew from the new bounds.
            plan.simulation_window = None;
        }
        let is_same_window = plan.simulation_window == self.plan().simulation_window;
        let former = |id| (id, self.line.directive(id).cloned());
        let former = Vec::from_iter(delta.directives().filter(|_| self.file.is_some()).map(former));
        // Unlike a whole new plan, one directive keeps the checkpoints of a resumed run too.
        match delta.lone_directive().filter(|_| is_same_window) {
            None if delta.is_empty() && is_same_window => return Ok(delta),
            None => self.line.replace(plan)?,
            Some(id) => match (plan.remove(id), self.line.directive(id)) {
                (Some(new), Some(_)) => self.line.change(id, |directive| *directive = new)?,
                (Some(new), None) => self.line.add(new)?,
                (None, _) => drop(self.line.remove(id)?),
            },
        }
        if let Some(file) = &mut self.file {
            for (id, former) in former {
                match (former, self.line.directive(id)) {
                    (Some(former), None) => file.origins.note_departure(former),
                    (None, Some(new)) => file.origins.note_arrival(new),
                    _ => {}
                }
            }
        }
        self.revision += 1;
        for id in delta.directives() {
            self.touched.insert(id, self.revision);
            self.next_id = self.next_id.max(id.saturating_add(1));
        }
        Ok(delta)
    }
}
