//! `--resume STATE`, which `simulate` and `check` share.

use std::path::PathBuf;

use clap::Args;

use crate::Simulation;

#[derive(Args)]
pub(super) struct ResumeArgs {
    /// Go on from a saved state, with the same plan or the next one
    #[arg(long, value_name = "STATE")]
    pub(super) resume: Option<PathBuf>,
}

impl ResumeArgs {
    pub(super) fn apply(&self, simulation: Simulation) -> Simulation {
        self.resume.iter().fold(simulation, Simulation::resume)
    }
}
