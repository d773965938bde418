//! The data that the editor's page draws: at once for a window, and later for the whole plan.

use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, PoisonError};

use merlin_core::time::Duration;
use serde::Deserialize;

use super::forms::Time;
use super::inbox::Call;
use super::message::{Answer, Failure, FaultForm, Outcome};
use super::methods::Reply;
use super::session::{Session, Snapshot};
use crate::check::{Check, Finding};
use crate::diff::{Diff, RuleChange};
use crate::plan::Plan;
use crate::{Error, Resimulation, Results, RunOptions, Simulator};

#[derive(Deserialize)]
pub(super) struct Params {
    window: Option<[Time; 2]>,
    #[serde(default)]
    of: Subject,
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Subject {
    #[default]
    Plan,
    Saved,
    Proposal,
}

/// The saved plan, with what has been worked out of it so far.
pub(super) struct Baseline {
    plan: Arc<Plan>,
    whole: Arc<Mutex<Option<Results>>>,
    line: Option<Resimulation>,
    /// The verdicts in the last window, for which a drag asks again and again.
    verdicts: Option<(RangeInclusive<Duration>, Vec<Finding>)>,
}

impl Baseline {
    pub(super) fn new(plan: Plan) -> Self {
        Self { plan: plan.into(), whole: Arc::default(), line: None, verdicts: None }
    }

    pub(super) fn plan(&self) -> &Plan {
        &self.plan
    }

    pub(super) fn replace(&mut self, plan: Plan) {
        self.line.take_if(|line| line.replace(plan.clone()).is_err());
        self.plan = plan.into();
        self.forget_results();
    }

    pub(super) fn forget_results(&mut self) {
        (self.whole, self.verdicts) = (Arc::default(), None);
    }

    fn line(
        &mut self,
        simulator: &Simulator,
        options: &RunOptions,
    ) -> Result<&mut Resimulation, Error> {
        let line = match self.line.take() {
            Some(line) => line,
            None => simulator.resimulation(self.plan().clone(), options)?,
        };
        Ok(self.line.insert(line))
    }

    fn verdicts(
        &mut self,
        window: RangeInclusive<Duration>,
        simulator: &Simulator,
        options: &RunOptions,
    ) -> Result<&[Finding], Error> {
        let findings = match self.verdicts.take().filter(|(known, _)| *known == window) {
            Some((_, findings)) => findings,
            None => self
                .line(simulator, options)?
                .check_during(window.clone(), &[])?
                .findings()
                .to_vec(),
        };
        Ok(&self.verdicts.insert((window, findings)).1)
    }
}

impl Session {
    /// Uses a pause to lay checkpoints along both plans, so that any window is quick to show.
    pub(super) fn run_ahead(&mut self) {
        let Some(file) = self.file.as_mut().filter(|_| self.run_ahead_to != self.revision) else {
            return;
        };
        // Any other error is reported to whoever asks for a picture.
        let mut saved =
            || file.saved.line(&self.simulator, &self.options)?.partial_results().map(drop);
        if !matches!(
            self.line.partial_results().map(drop).and_then(|()| saved()),
            Err(Error::Canceled)
        ) {
            self.run_ahead_to = self.revision;
        }
    }

    pub(super) fn picture(&mut self, call: &Call) -> Outcome<Reply> {
        let Params { window, of } = call.params()?;
        let answer = Answer::default().with("revision", self.revision);
        if let Some(window) = window.filter(|_| of == Subject::Plan) {
            return self.picture_during(self.window(&window)?, answer).map(Reply::Now);
        }
        let mut edited = self.snapshot();
        edited.options = call.following(&edited.options);
        if of == Subject::Proposal {
            let proposed = Snapshot { plan: self.proposal()?, ..edited.clone() };
            let work =
                move || compare(answer, Some(&run(&edited)?), &run(&proposed)?, &edited.options);
            return Ok(Reply::later(work));
        }
        let Some(file) = &self.file else {
            return Ok(Reply::later(move || draw(answer, &run(&edited)?.check(), None)));
        };
        let saved = Snapshot { plan: file.saved.plan.clone(), ..edited.clone() };
        let (kept, is_edited) =
            (file.saved.whole.clone(), of == Subject::Plan && !file.unsaved.is_empty());
        Ok(Reply::later(move || {
            // The lock also keeps pictures that are no longer wanted from piling up on the cores.
            let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
            let before = match kept.take().map_or_else(|| run(&saved), Ok) {
                Ok(results) => Ok(&*kept.insert(results)),
                Err(failure) => Err(failure),
            };
            if !is_edited {
                return draw(answer, &before?.check(), None);
            }
            // The edits may be just what it takes to make the saved plan run.
            compare(answer, before.ok(), &run(&edited)?, &edited.options)
        }))
    }

    /// Two times of the plan, as a window of its run.
    pub(super) fn window(&self, [from, to]: &[Time; 2]) -> Outcome<RangeInclusive<Duration>> {
        let time =
            |time: &Time| time.in_plan(self.plan(), &self.simulator).map_err(Failure::request);
        Ok(time(from)?.saturating_add(self.lead())..=time(to)?.saturating_add(self.lead()))
    }

    fn picture_during(&mut self, window: RangeInclusive<Duration>, answer: Answer) -> Outcome {
        // Runs that begin at different dates are compared only as wholes.
        let start = self.plan().window().start;
        let saved = self
            .file
            .as_mut()
            .filter(|it| !it.unsaved.is_empty() && it.saved.plan.window().start == start);
        let before =
            saved.map(|file| file.saved.verdicts(window.clone(), &self.simulator, &self.options));
        let check = self.line.check_during(window, &[])?;
        let before = match before {
            Some(Err(Error::Canceled)) => return Err(Error::Canceled.into()),
            Some(Ok(findings)) => findings,
            None | Some(Err(_)) => return draw(answer, &check, None),
        };
        let pairs = before.iter().zip(check.findings());
        let changes = Vec::from_iter(pairs.map(|(before, after)| RuleChange::new(before, after)));
        let is_worse =
            check.results().fault().is_some() || changes.iter().any(RuleChange::is_worse);
        draw(answer, &check, Some((&changes, is_worse)))
    }
}

/// The results, even after a fault.
pub(super) fn run(Snapshot { simulator, plan, options }: &Snapshot) -> Outcome<Results> {
    unless_canceled(options)?;
    let results = simulator.simulation(plan.clone(), options)?.run_partial()?;
    unless_canceled(options).map(|()| results)
}

fn unless_canceled(options: &RunOptions) -> Outcome<()> {
    if options.is_canceled() { Err(Error::Canceled.into()) } else { Ok(()) }
}

fn compare(
    answer: Answer,
    before: Option<&Results>,
    after: &Results,
    options: &RunOptions,
) -> Outcome {
    let after = after.check();
    unless_canceled(options)?;
    let Some(before) = before.map(Results::check) else { return draw(answer, &after, None) };
    unless_canceled(options)?;
    let diff = Diff::new(&before, &after);
    unless_canceled(options)?;
    draw(answer, &after, Some((&diff.rules, diff.is_worse())))
}

/// A comparison is the changes to the rules, and whether the plan is worse.
fn draw(answer: Answer, check: &Check<'_>, comparison: Option<(&[RuleChange], bool)>) -> Outcome {
    let (mut page, (changes, is_worse)) = (check.page(), comparison.unzip());
    if let Some(changes) = changes {
        page.changes(changes);
    }
    let answer = answer.with("passed", check.passed()).with("worse", is_worse);
    let answer = answer.with("fault", check.results().fault().map(FaultForm::from));
    Ok(answer.attach_with(|out| page.write_data(out))?)
}
