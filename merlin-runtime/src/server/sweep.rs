//! Sweeps: whole, a shard at a time, or merged from shards.

use std::path::PathBuf;

use serde::Deserialize;

use super::fence::Fence;
use super::message::{Answer, Failure, Kind, Outcome};
use super::session::Snapshot;
use crate::plan::Plan;
use crate::sweep::{Shard, Sweep, SweepError};
use crate::table::TableFormat;

#[derive(Deserialize)]
pub(super) struct Params {
    spec: String,
    #[serde(default)]
    threads: usize,
    journal: Option<PathBuf>,
    shard: Option<String>,
    #[serde(default)]
    merge: Vec<PathBuf>,
}

impl From<SweepError> for Failure {
    fn from(error: SweepError) -> Self {
        match error {
            SweepError::Spec(error) => error.into(),
            SweepError::Simulation(error) => error.into(),
            SweepError::Io(error) => error.into(),
            other => Self::new(Kind::Request, other),
        }
    }
}

/// With neither a journal nor any to merge, it only checks the spec and counts the runs.
pub(super) fn sweep(Snapshot { simulator, plan, options }: &Snapshot, params: Params) -> Outcome {
    let fence = Fence::noting(plan, simulator);
    let options = &fence.trusting(options);
    let sweep = Sweep::with_options(simulator, Plan::clone(plan), &params.spec, options)?;
    let sweep = sweep.threads(params.threads);
    let answer = Answer::default().with("runs", sweep.runs());
    let outcomes = match (params.journal, params.shard) {
        (Some(journal), Some(shard)) => {
            sweep.run_shard(shard.parse::<Shard>().map_err(Failure::request)?, &journal)?;
            return Ok(answer);
        }
        (Some(journal), None) => sweep.run(&journal)?,
        (None, _) if params.merge.is_empty() => return Ok(answer),
        (None, _) => sweep.merge(&params.merge)?,
    };
    let answer = answer.with("data_files", fence.named());
    let mut answer =
        answer.with("text", outcomes.to_string()).with("faults", outcomes.fault_count());
    for format in [TableFormat::Arrow, TableFormat::Csv] {
        answer = answer.attach_with(|out| outcomes.write_runs(out, format))?;
        answer = answer.attach_with(|out| outcomes.write_probabilities(out, format))?;
    }
    Ok(if sweep.has_bands() {
        answer.attach_with(|out| outcomes.write_report(out))?
    } else {
        answer
    })
}
