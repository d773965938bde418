//! `convert`: any plan in, a version 2 plan out.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use super::{CommandResult, PlanArgs, say};

/// Rewrite a plan of any shape as a version 2 plan that PlanDev imports
#[derive(Args)]
#[command(mut_arg("resume", |flag| flag.hide(true).conflicts_with_all(["plan", "plan_flag"])))]
pub(super) struct Convert {
    #[command(flatten)]
    input: PlanArgs,
    /// Where to write the plan; - is standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
}

impl Convert {
    pub(super) fn run(self) -> CommandResult {
        let mut file = self.input.create_output(&self.output)?;
        let plan = self
            .input
            .options()?
            .read_plan(self.input.path())
            .map_err(|error| self.input.blame(error))?;
        if plan.simulation_window.is_some() {
            say(
                "note: the plan keeps its own start and length; a plan file holds no simulation window",
            );
        }
        // Such a plan is still written, since converting it may be the first step in repairing it.
        if let Err(error) = plan.check_times() {
            say(format_args!("warning: this plan cannot be simulated: {error}"));
        }
        plan.check_for_plandev().map_err(|error| self.input.blame(error.into()))?;
        if plan.directives.iter().any(|directive| !directive.enabled) {
            say(
                "note: PlanDev cannot switch a directive off; delete those that are before importing this",
            );
        }
        plan.write_json(&mut file)?;
        file.commit()?;
        Ok(ExitCode::SUCCESS)
    }
}
