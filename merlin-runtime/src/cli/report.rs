//! `--report FILE`, which several commands share.

use std::io;
use std::path::{Path, PathBuf};

use clap::Args;

use super::CommandResult;
use super::paths::check_report_name;
use crate::check::Check;
use crate::diff::Diff;
use crate::report::Page;
use crate::wording::counted;
use crate::{OutputFile, Results};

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

impl<'a> Report<'a> {
    /// Starts the file before the run, so that a bad path costs no time.
    pub(super) fn create(path: &'a Option<PathBuf>) -> CommandResult<Option<Self>> {
        let Some(path) = path else { return Ok(None) };
        check_report_name(path)?;
        Ok(Some(Self { path, file: OutputFile::create(path)? }))
    }

    /// Adds the page to the files that are to be committed, and gives what to say once they are.
    ///
    /// The page of a run that stopped early says so itself, so it goes under the name asked for.
    pub(super) fn write(
        self,
        results: &Results,
        check: &Check<'_>,
        files: &mut Vec<OutputFile>,
    ) -> io::Result<String> {
        self.write_with(|file| check.write_report(results.plan(), file), check, files)
    }

    /// The same for a page that has been added to.
    pub(super) fn write_page(
        self,
        page: Page,
        check: &Check<'_>,
        files: &mut Vec<OutputFile>,
    ) -> io::Result<String> {
        self.write_with(|file| page.write(file), check, files)
    }

    fn write_with(
        mut self,
        write: impl FnOnce(&mut OutputFile) -> io::Result<()>,
        check: &Check<'_>,
        files: &mut Vec<OutputFile>,
    ) -> io::Result<String> {
        write(&mut self.file)?;
        files.push(self.file);
        let violations = match check.violation_count() {
            0 => String::new(),
            count => format!(", with {}", counted(count, "violation", "violations")),
        };
        Ok(format!("The report is in {}{violations}", self.path.display()))
    }

    /// The same for the page of a diff.
    pub(super) fn write_diff(
        mut self,
        diff: &Diff<'_>,
        files: &mut Vec<OutputFile>,
    ) -> io::Result<String> {
        diff.write_report(&mut self.file)?;
        files.push(self.file);
        Ok(format!("The report is in {}", self.path.display()))
    }
}
