//! Methods that ask questions of runs.

use std::collections::BTreeMap;

use merlin_core::time::Duration;
use merlin_core::value::Value;
use serde::Deserialize;

use super::forms::{Date, Time};
use super::message::{Answer, Failure, FaultForm, Outcome};
use super::session::{Session, Snapshot};
use super::timing::lead;
use crate::check::Check;
use crate::diff::Diff;
use crate::explain::ExplainError;
use crate::plan::Plan;
use crate::{Results, RunOptions, Simulator};

/// Results that a client holds on to, with what it takes to make them again.
pub(super) struct Run {
    pub(super) results: Results,
    pub(super) snapshot: Snapshot,
}

/// A resource at a time.
#[derive(Deserialize)]
pub(super) struct Point {
    resource: String,
    time: Time,
}

impl Point {
    fn time_in_run(
        &self,
        plan: &Plan,
        simulator: &Simulator,
        options: &RunOptions,
    ) -> Outcome<Duration> {
        let time = self.time.in_plan(plan, simulator).map_err(Failure::request)?;
        Ok(time.saturating_add(lead(plan, options)))
    }

    fn value(&self, results: &Results, time: Duration) -> Outcome {
        let profile = results.profile(&self.resource);
        if let Some(fault) = results.fault().filter(|fault| fault.time <= time && profile.is_some())
        {
            return Err(fault.into());
        }
        let answer = Answer::default().with("value", results.value::<Value>(&self.resource, time)?);
        Ok(answer.with("schema", profile.map(|profile| profile.resource().schema.to_value())))
    }
}

impl Run {
    pub(super) fn outline(&self) -> Answer {
        let results = &self.results;
        let (start, end) = results.window().into_inner();
        let skipped =
            results.skipped().iter().map(|it| (it.directive, it.reason.worded(results.clock())));
        let files = results.data_files().iter().map(|file| file.path.to_string_lossy());
        (Answer::default().with("complete", results.is_complete()))
            .with("start", Date(results.date(start)))
            .with("end", Date(results.date(end)))
            .with("fault", results.fault().map(FaultForm::from))
            .with("problems", results.warnings())
            .with("skipped", Vec::from_iter(skipped))
            .with("data_files", Vec::from_iter(files))
            .with("notes", results.notes())
    }

    pub(super) fn value(&self, point: Point) -> Outcome {
        let Snapshot { simulator, options, .. } = &self.snapshot;
        point.value(&self.results, point.time_in_run(self.results.plan(), simulator, options)?)
    }
}

impl Session {
    /// Runs no further than the time that is asked for.
    pub(super) fn value(&mut self, point: Point) -> Outcome {
        let time = point.time_in_run(self.plan(), &self.simulator, &self.options)?;
        let is_known = self.line.outdated_from().is_none();
        let results = if is_known {
            self.line.partial_results()
        } else {
            self.line.results_during(time..=time)
        };
        point.value(results?, time)
    }
}

pub(super) fn explain(Snapshot { simulator, plan, options }: &Snapshot, point: Point) -> Outcome {
    let plan = simulator.configured(Plan::clone(plan), options)?;
    let time = point.time_in_run(&plan, simulator, options)?;
    let explanation = match simulator.simulation(plan, options)?.explain(&point.resource, time) {
        Err(ExplainError::Simulation(error)) => return Err(error.into()),
        answer => answer.map_err(Failure::request)?,
    };
    let answer = Answer::default().with("text", explanation.to_string());
    Ok(answer.with_json("explanation", |out| explanation.write_json(out))?)
}

#[derive(Deserialize)]
pub(super) struct CheckParams {
    #[serde(default)]
    pub(super) rules: Vec<String>,
    pub(super) window: Option<[Time; 2]>,
}

pub(super) fn verdict(check: &Check<'_>) -> Outcome {
    Ok(Answer::default()
        .with("text", check.to_string())
        .with_json("check", |out| check.write_json(out))?)
}

#[derive(Deserialize)]
pub(super) struct DiffParams {
    before: u64,
    after: u64,
    #[serde(default)]
    rules: Vec<String>,
    #[serde(default)]
    report: bool,
}

pub(super) fn diff(runs: &BTreeMap<u64, Run>, params: DiffParams) -> Outcome {
    let check = |number| match runs.get(&number) {
        Some(run) => Ok(run.results.check_rules(&params.rules)?),
        None => Err(Failure::request(format_args!("there is no run {number}"))),
    };
    let (before, after) = (check(params.before)?, check(params.after)?);
    let diff = Diff::new(&before, &after);
    let answer = Answer::default()
        .with("text", diff.to_string())
        .with_json("diff", |out| diff.write_json(out))?;
    Ok(if params.report { answer.attach_with(|out| diff.write_report(out))? } else { answer })
}
