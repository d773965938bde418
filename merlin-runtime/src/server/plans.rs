//! Methods on plans that need no run.

use std::io::Write;
use std::path::PathBuf;

use serde::Deserialize;

use super::fence::Fence;
use super::forms::{Length, Named, OptionsForm, PlanForm, Time};
use super::message::{Answer, Failure, Outcome};
use super::session::Snapshot;
use crate::plan::{Plan, PlanError};
use crate::table::TableFormat;
use crate::{OutputFile, PlanDocument, Simulator};

#[derive(Deserialize)]
pub(super) struct ReadParams {
    path: PathBuf,
    #[serde(default)]
    options: OptionsForm,
}

pub(super) fn read(simulator: &Simulator, ReadParams { path, options }: ReadParams) -> Outcome {
    let mut plan = simulator.read_plan(path, &options.load()?)?;
    simulator.update_names(&mut plan);
    Ok(Answer::default().with("plan", PlanForm::from(&plan)))
}

#[derive(Deserialize)]
pub(super) struct WriteParams {
    path: PathBuf,
    /// A file whose layout the new one keeps.
    like: Option<PathBuf>,
}

pub(super) fn write(
    Snapshot { simulator, plan, options }: &Snapshot,
    params: WriteParams,
) -> Outcome {
    let mut file = OutputFile::create(&params.path)?;
    let mut plan = simulator.configured(Plan::clone(plan), options)?;
    let notes = simulator.relocate(&mut plan, &params.path, options);
    let plan = &plan;
    // A file that holds only directives, or that has been spoilt since, is no pattern.
    let like = params.like.and_then(|like| PlanDocument::read(like).ok());
    match like.filter(|like| like.plan(simulator, options).is_ok()) {
        Some(like) => file.write_all(like.with_plan(plan, simulator, options)?.bytes())?,
        None if TableFormat::of(&params.path) == Some(TableFormat::Csv) => {
            simulator.write_plan_csv(plan, &mut file)?
        }
        None => plan.write_json(&mut file)?,
    }
    file.commit()?;
    Ok(Answer::default().with("notes", notes))
}

/// A plan that cannot run may still be saved, so this gives what can be learnt and never fails.
pub(super) fn data_files(Snapshot { simulator, plan, options }: &Snapshot) -> Answer {
    let fence = Fence::noting(plan, simulator);
    let options = fence.trusting(options);
    let build = |plan: Plan| simulator.simulation(plan, &options).and_then(|it| it.data_files());
    if build(Plan::clone(plan)).is_err() {
        let mut bare = Plan::clone(plan);
        bare.directives.clear();
        _ = build(bare);
    }
    Answer::default().with("data_files", fence.named())
}

pub(super) fn validate(Snapshot { simulator, plan, options }: &Snapshot) -> Outcome {
    Ok(Answer::default().with("problems", simulator.validate(plan.clone(), options)?.problems))
}

#[derive(Deserialize)]
pub(super) struct ArgumentsParams {
    r#type: Option<String>,
    #[serde(default)]
    arguments: Named,
}

/// Says what is wrong with the arguments of a type, or else of the configuration.
pub(super) fn arguments(simulator: &Simulator, params: ArgumentsParams) -> Outcome {
    simulator
        .effective_arguments(params.r#type.as_deref(), &params.arguments.0)
        .map_err(PlanError::new)?;
    Ok(Answer::default())
}

#[derive(Deserialize)]
pub(super) struct TimeParams {
    time: Time,
}

pub(super) fn time(snapshot: &Snapshot, TimeParams { time }: TimeParams) -> Outcome {
    let time = time.in_plan(&snapshot.plan, &snapshot.simulator).map_err(Failure::request)?;
    Ok(Answer::default().with("time", time.as_micros()))
}

#[derive(Deserialize)]
pub(super) struct DurationParams {
    duration: Length,
}

pub(super) fn duration(DurationParams { duration }: DurationParams) -> Answer {
    Answer::default().with("duration", duration)
}
