//! Results, reports, states and plans as files.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::forms::Length;
use super::message::{Answer, Failure, Kind, Outcome};
use super::picture::run;
use super::session::Snapshot;
use crate::plan::Plan;
use crate::{Error, Format, OutputFile, Outputs, Results, ResultsFile};

#[derive(Deserialize)]
pub(super) struct Params {
    format: Option<Export>,
    step: Option<Length>,
    /// The editor ignores it.
    path: Option<PathBuf>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Export {
    Report,
    State,
    Plan,
    PlanCsv,
    Aerie,
    Plandev,
    Dataset,
    Csv,
    Parquet,
}

impl Export {
    fn ending(self) -> &'static str {
        match self {
            Self::Report => "html",
            Self::State => "state.json",
            Self::Plan => "plan.json",
            Self::PlanCsv => "plan.csv",
            Self::Aerie => "results.json",
            Self::Plandev => "plandev.json",
            Self::Dataset => "dataset.json",
            Self::Csv => "results.csv",
            Self::Parquet => "results.parquet",
        }
    }
}

/// Writes to the path that the request names, or else gives the files as attachments.
pub(super) fn export(snapshot: &Snapshot, results: Option<&Results>, params: &Params) -> Outcome {
    match &params.path {
        Some(path) => write(snapshot, results, path, params).map(|()| Answer::default()),
        None => download(snapshot, results, Path::new("run"), params),
    }
}

/// Gives the files as attachments, named after the plan's file.
pub(super) fn download(
    snapshot: &Snapshot,
    results: Option<&Results>,
    plan: &Path,
    params: &Params,
) -> Outcome {
    let format = params.format.ok_or_else(|| Failure::request("`export` needs a `format`"))?;
    let name =
        Path::new(plan.file_stem().unwrap_or_default()).with_added_extension(format.ending());
    let folder = tempfile::tempdir()?;
    write(snapshot, results, &folder.path().join(name), params)?;
    let mut files = fs::read_dir(&folder)?.collect::<Result<Vec<_>, _>>()?;
    files.sort_by_key(fs::DirEntry::file_name);
    let names = files.iter().map(|file| file.file_name().to_string_lossy().into_owned());
    let answer = Answer::default().with("files", Vec::from_iter(names));
    files.iter().try_fold(answer, |answer, file| Ok(answer.attach(fs::read(file.path())?)))
}

/// With no results, or none that hold what is asked for, the plan is simulated.
fn write(
    snapshot: &Snapshot,
    results: Option<&Results>,
    path: &Path,
    params: &Params,
) -> Outcome<()> {
    let Snapshot { simulator, plan, .. } = snapshot;
    let configured = || simulator.configured(Plan::clone(plan), &snapshot.options);
    let format = match params.format {
        Some(Export::Aerie) => Format::Aerie,
        Some(Export::Plandev) => Format::Plandev,
        Some(Export::Dataset) => Format::Dataset,
        Some(Export::Csv) => Format::Csv,
        Some(Export::Parquet) => Format::Parquet,
        None => Format::of(path),
        Some(Export::Plan) => return commit(path, |file| Ok(configured()?.write_json(file)?)),
        Some(Export::PlanCsv) => {
            return commit(path, |file| Ok(simulator.write_plan_csv(&configured()?, file)?));
        }
        Some(Export::State) => return commit(path, |file| write_state(snapshot, results, file)),
        Some(Export::Report) => {
            let report =
                |results: &Results| commit(path, |file| Ok(results.check().page().write(file)?));
            return results.map_or_else(|| report(&run(snapshot)?), report);
        }
    };
    let mut file = ResultsFile::create(path, format, plan)?;
    if let Some(Length(step)) = params.step {
        file = file.with_step(step)?;
    }
    if let Some(results) = results.filter(|_| format != Format::Aerie) {
        return Ok(results.write(file)?);
    }
    check_data(results)?;
    let mut options = snapshot.options.clone();
    options.events = format == Format::Aerie;
    match simulator.simulation(plan.clone(), &options)?.write(file) {
        // The results so far have been written, under a name that says so.
        Err(Error::Fault(_)) => Ok(()),
        written => Ok(written?),
    }
}

fn commit(path: &Path, write: impl FnOnce(&mut OutputFile) -> Outcome<()>) -> Outcome<()> {
    let mut file = OutputFile::create(path)?;
    write(&mut file)?;
    Ok(file.commit()?)
}

fn write_state(
    snapshot: &Snapshot,
    results: Option<&Results>,
    file: &mut OutputFile,
) -> Outcome<()> {
    check_data(results)?;
    let mut outputs = Outputs::default();
    outputs.state = true;
    let streamed =
        snapshot.simulator.simulation(snapshot.plan.clone(), &snapshot.options)?.stream(outputs)?;
    match (&streamed.state, &streamed.conclusion.fault) {
        (Some(state), _) => Ok(state.write(file)?),
        (None, Some(fault)) => Err((&**fault).into()),
        (None, None) if snapshot.options.is_canceled() => Err(Error::Canceled.into()),
        (None, None) => Err(Failure::request("a run with write conflicts has no final state")),
    }
}

/// A run that is made again must be the one that the client has seen.
fn check_data(results: Option<&Results>) -> Outcome<()> {
    match results.into_iter().flat_map(Results::data_files).find(|file| file.has_changed()) {
        Some(file) => {
            let message =
                format!("{} has changed since the run; simulate again", file.path.display());
            Err(Failure::new(Kind::Conflict, message))
        }
        None => Ok(()),
    }
}
