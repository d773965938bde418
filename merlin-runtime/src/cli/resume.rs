//! `--resume STATE`, which `simulate` and `check` share.

use std::path::{Path, PathBuf};

use clap::Args;

use super::report::destination;
use super::{Usage, say};
use crate::Simulation;

#[derive(Args)]
pub(super) struct ResumeArgs {
    /// Go on from a saved state, with the same plan or the next one
    #[arg(long, value_name = "STATE")]
    resume: Option<PathBuf>,
}

impl ResumeArgs {
    /// Refuses to write anything but a later state over the saved one.
    pub(super) fn check_output(&self, output: &Path) -> Result<(), Usage> {
        match &self.resume {
            Some(state) if destination(state) == destination(output) => Err(Usage(format!(
                "{} is the saved state; choose another output path",
                output.display()
            ))),
            _ => Ok(()),
        }
    }

    pub(super) fn apply(&self, simulation: Simulation) -> Simulation {
        match &self.resume {
            Some(path) => simulation.resume(path),
            None => simulation,
        }
    }
}

pub(super) fn say_notes(notes: &[String]) {
    notes.iter().for_each(|note| say(format_args!("note: {note}")));
}
