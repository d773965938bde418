//! `convert`: any plan in, a version 2 plan out.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use super::input::PlanArgs;
use super::{Outcome, say};

#[derive(Args)]
pub(super) struct Convert {
    #[command(flatten)]
    input: PlanArgs,
    /// Where to write the plan; - is standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
}

impl Convert {
    pub(super) fn run(self) -> Outcome {
        let mut file = self.input.create_output(&self.output)?;
        let plan = self.input.load(None)?;
        if plan.simulation_window.is_some() {
            say(
                "note: the plan keeps its own start and length; a plan file holds no simulation window",
            );
        }
        // Such a plan is still written, since converting it may be the first step in repairing it.
        if let Err(error) = plan.check_times() {
            say(format_args!("warning: this plan cannot be simulated: {error}"));
        }
        plan.write_json(&mut file)?;
        file.commit()?;
        Ok(ExitCode::SUCCESS)
    }
}
