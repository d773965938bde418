//! `--report FILE`, which `simulate` and `check` share.

use std::path::{self, Path, PathBuf};

use clap::Args;

use super::input::PlanArgs;
use super::{Outcome, Usage, say};
use crate::OutputFile;
use crate::check::Check;
use crate::plan::Plan;

#[derive(Args)]
pub(super) struct ReportArgs {
    /// Also write a page that shows the timeline, the resources and any violations
    #[arg(long, value_name = "FILE.html")]
    pub(super) report: Option<PathBuf>,
}

/// A report that has been asked for.
pub(super) struct Report<'a> {
    path: &'a Path,
    file: OutputFile,
}

impl ReportArgs {
    pub(super) fn check_apart_from(&self, output: &Path) -> Result<(), Usage> {
        match &self.report {
            Some(path) if destination(path) == destination(output) => {
                Err(Usage(format!("the report and the output would both go to {}", path.display())))
            }
            _ => Ok(()),
        }
    }

    /// Starts the file before the run, so that a bad path costs no time.
    pub(super) fn create(&self, input: &PlanArgs, output: &Path) -> Outcome<Option<Report<'_>>> {
        let Some(path) = &self.report else { return Ok(None) };
        self.check_apart_from(output)?;
        Ok(Some(Report { path, file: input.create_output(path)? }))
    }
}

/// Where a file is or will be, with links followed.
pub(super) fn destination(path: &Path) -> Option<PathBuf> {
    let whole = path::absolute(path).ok()?;
    let in_folder = || Some(whole.parent()?.canonicalize().ok()?.join(whole.file_name()?));
    whole.canonicalize().ok().or_else(in_folder).or(Some(whole))
}

impl Report<'_> {
    /// The page of a run that stopped early says so itself, so it goes under the name asked for.
    pub(super) fn write(mut self, plan: &Plan, check: &Check<'_>) -> Outcome<()> {
        check.write_report(plan, &mut self.file)?;
        self.file.commit()?;
        let violations = match check.violation_count() {
            0 => String::new(),
            count => {
                format!(", with {}", crate::wording::counted(count, "violation", "violations"))
            }
        };
        say(format_args!("The report is in {}{violations}", self.path.display()));
        Ok(())
    }
}
