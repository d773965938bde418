//! `--report FILE`, which `simulate` and `check` share.

use std::path::{Path, PathBuf};

use clap::Args;

use super::paths::check_report_name;
use super::{Outcome, say};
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
    /// Starts the file before the run, so that a bad path costs no time.
    pub(super) fn create(&self) -> Outcome<Option<Report<'_>>> {
        let Some(path) = &self.report else { return Ok(None) };
        check_report_name(path)?;
        Ok(Some(Report { path, file: OutputFile::create(path)? }))
    }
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
