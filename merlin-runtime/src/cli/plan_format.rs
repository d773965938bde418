//! The two forms in which `convert`, `schedule` and `sweep` write a plan.

use std::io::{self, Write};
use std::path::Path;

use clap::ValueEnum;

use super::paths::has_extension;
use super::{Usage, say};
use crate::plan::Plan;
use crate::{RunOptions, Simulator};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum PlanFormat {
    /// A version 2 plan
    Json,
    /// A table for spreadsheets
    Csv,
}

impl PlanFormat {
    /// The format that an output's name asks for. A name that would mislead is refused.
    pub(super) fn of(path: &Path) -> Result<Self, Usage> {
        let others = ["html", "parquet", "xlsx", "xls", "ods"];
        if let Some(other) = others.into_iter().find(|it| has_extension(path, it)) {
            return Err(Usage(format!("a plan is written as .json or .csv, not as .{other}")));
        }
        Ok(if has_extension(path, "csv") { Self::Csv } else { Self::Json })
    }

    pub(super) fn write(
        self,
        plan: &Plan,
        simulator: &Simulator,
        out: impl Write,
    ) -> io::Result<()> {
        match self {
            Self::Json => plan.write_json(out),
            Self::Csv => simulator.write_plan_csv(plan, out),
        }
    }
}

/// The plan as it must be written to this path, so that it reads the same data files from there.
pub(super) fn relocated(
    mut plan: Plan,
    path: &Path,
    simulator: &Simulator,
    options: &RunOptions,
) -> Plan {
    // There is no telling where a stream ends up.
    let is_stream = path == "-" || path.starts_with("/dev") || (path.exists() && !path.is_file());
    if !is_stream {
        let notes = simulator.relocate(&mut plan, path, options);
        notes.iter().for_each(|note| say(format_args!("note: {note}")));
    }
    plan
}
