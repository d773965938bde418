//! Running goals. In the editor, what they place is a proposal until it is accepted.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Deserialize;

use super::delta::Delta;
use super::forms::{DirectiveForm, PlanForm};
use super::inbox::Call;
use super::message::{Answer, Failure, Kind, Outcome};
use super::methods::Reply;
use super::session::{Session, Snapshot};
use crate::DataFile;
use crate::plan::Plan;
use crate::scheduler::{Goals, Schedule};

struct Proposal {
    /// The plan and the data that it was checked with.
    base: Arc<Plan>,
    data: Vec<DataFile>,
    plan: Arc<Plan>,
}

/// The editor's goals, and what they have last proposed.
#[derive(Default)]
pub(super) struct Proposer {
    /// It is read anew for each run, so that the user can go on working on it.
    pub(super) path: Option<PathBuf>,
    latest: Arc<Mutex<Option<Proposal>>>,
}

fn locked(latest: &Mutex<Option<Proposal>>) -> MutexGuard<'_, Option<Proposal>> {
    latest.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Deserialize)]
pub(super) struct Params {
    goals: String,
    #[serde(default)]
    judge: bool,
}

fn account(schedule: &Schedule) -> Answer {
    Answer::default().with("account", schedule.to_value()).with("text", schedule.to_string())
}

/// Gives the whole new plan, for goals that come with the request.
pub(super) fn schedule(snapshot: &Snapshot, Params { goals, judge }: Params) -> Outcome {
    let Snapshot { simulator, plan, options } = snapshot;
    let work = if judge { Goals::judge } else { Goals::schedule };
    let schedule = work(&Goals::from_json(&goals)?, simulator, Plan::clone(plan), options)?;
    Ok(account(&schedule).with("plan", PlanForm::from(schedule.plan())))
}

impl Session {
    pub(super) fn propose(&mut self, call: &Call) -> Outcome<Reply> {
        let no_goals =
            || Failure::request("there are no goals; start the editor with `--goals FILE`");
        let goals = Goals::read(self.proposer.path.as_ref().ok_or_else(no_goals)?)?;
        let mut snapshot = self.snapshot();
        // The goals were named at launch, and so are the files that they name.
        snapshot.options = self.file()?.fence.trusting(&call.following(&snapshot.options));
        self.proposer.latest = Arc::default();
        let latest = self.proposer.latest.clone();
        Ok(Reply::later(move || {
            let Snapshot { simulator, plan: base, options } = snapshot;
            let schedule = goals.schedule(&simulator, Plan::clone(&base), &options)?;
            let plan = Arc::new(schedule.plan().clone());
            let mut gone = BTreeSet::from_iter(Delta::between(&base, &plan).directives());
            let added =
                plan.directives.iter().filter(|it| gone.remove(&it.id)).map(DirectiveForm::from);
            let answer = account(&schedule).with("added", Vec::from_iter(added));
            let data = schedule.results().data_files().to_vec();
            *locked(&latest) = Some(Proposal { base, data, plan });
            Ok(answer.with("removed", gone))
        }))
    }

    /// The proposed plan, as long as what was checked of it still holds.
    pub(super) fn proposal(&self) -> Outcome<Arc<Plan>> {
        let latest = locked(&self.proposer.latest);
        let Proposal { base, data, plan } =
            latest.as_ref().ok_or_else(|| Failure::request("nothing has been proposed"))?;
        if !Delta::between(base, self.plan()).is_empty() || data.iter().any(DataFile::has_changed) {
            let message = "the plan or its data has changed since the goals ran; run them again";
            return Err(Failure::new(Kind::Conflict, message));
        }
        Ok(plan.clone())
    }

    pub(super) fn accept(&mut self) -> Outcome {
        let plan = Plan::clone(&*self.proposal()?);
        // The scheduler may use an id again, and its directive must not inherit the other's notes.
        let is_in_use = |id| self.line.directive(id).is_some();
        let reused = self.file.as_ref().map(|file| file.origins.reused_in(&plan, is_in_use));
        let reused = reused.filter(|ids| !ids.is_empty());
        let without_them = reused.as_ref().and_then(|_| self.document().ok());
        self.step("Accept what the goals propose".into(), plan, None)?;
        if let Some((ids, document)) = reused.zip(without_them) {
            self.file()?.origins.assign(&ids, document);
        }
        Ok(self.reject())
    }

    pub(super) fn reject(&mut self) -> Answer {
        self.proposer.latest = Arc::default();
        self.status()
    }
}
