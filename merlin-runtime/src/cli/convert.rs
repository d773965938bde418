//! `convert`: any plan in, a version 2 plan or a CSV plan out.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use super::paths::has_extension;
use super::plan_format::{PlanFormat, relocated};
use super::{CommandResult, PlanArgs, Usage, say};
use crate::Simulator;

/// Rewrite a plan of any shape as a version 2 plan that PlanDev imports, or as CSV
#[derive(Args)]
#[command(
    // Nothing is simulated, so these flags have no use here.
    mut_arg("resume", |flag| flag.hide(true).conflicts_with_all(["plan", "plan_flag"])),
    mut_arg("correct", |flag| flag.hide(true)),
    mut_arg("restart", |flag| flag.hide(true)),
    mut_arg("seed", |flag| flag.hide(true)),
)]
pub(super) struct Convert {
    #[command(flatten)]
    input: PlanArgs,
    /// Where to write the plan, as .json or .csv; - is standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// The kind of plan to write, if the file's extension does not say
    #[arg(long)]
    format: Option<PlanFormat>,
}

impl Convert {
    /// A program with several models need not be told which, unless the plan needs its help.
    pub(super) fn run(self, simulator: CommandResult<Simulator>) -> CommandResult {
        let format = self.format.unwrap_or(PlanFormat::of(&self.output)?);
        let mut file = self.input.create_output(&self.output)?;
        let (path, options) = (self.input.path(), self.input.options()?);
        let is_sheet = has_extension(path, "csv");
        let plan = match &simulator {
            Ok(simulator) => simulator.read_any_plan(path, &options),
            Err(unchosen) if is_sheet => return Err(Usage(unchosen.to_string()).into()),
            Err(_) => options.read_plan(path),
        };
        let mut plan = plan.map_err(|error| self.input.blame(error))?;
        if simulator.as_ref().is_ok_and(|simulator| simulator.update_names(&mut plan)) {
            say("note: earlier names are replaced with those that the model has now");
        }
        if let Ok(simulator) = &simulator {
            plan = relocated(plan, &self.output, simulator, &options);
        }
        if format == PlanFormat::Json && plan.simulation_window.is_some() {
            say(format_args!(
                "note: the whole plan is written, from {}; JSON holds no simulation window",
                plan.start
            ));
        }
        // Such a plan is still written, since converting it may be the first step in repairing it.
        if let Err(error) = plan.check_times() {
            say(format_args!("warning: this plan cannot be simulated: {error}"));
        }
        if format == PlanFormat::Csv {
            simulator?.write_plan_csv(&plan, &mut file)?;
            file.commit()?;
            return Ok(ExitCode::SUCCESS);
        }
        plan.check_for_plandev().map_err(|error| self.input.blame(error.into()))?;
        if plan.directives.iter().any(|directive| !directive.enabled) {
            say(
                "note: PlanDev cannot switch a directive off; delete those that are before importing this",
            );
        }
        if plan.needs_state || !plan.waivers.is_empty() {
            say(
                "note: PlanDev has no `waivers` or `needs_state`; delete them before importing this",
            );
        }
        plan.write_json(&mut file)?;
        file.commit()?;
        Ok(ExitCode::SUCCESS)
    }
}
