//! Keeps a command from writing over its own inputs, two things to one file, or under a name that
//! would mislead.

use std::path::{self, Path, PathBuf};

use same_file::Handle;

use super::Usage;
use crate::table::TableFormat;

#[derive(PartialEq)]
enum Identity {
    /// An ordinary file, by whatever name or link.
    Existing(Handle),
    /// Where anything else is or will be.
    Place(PathBuf),
}

impl Identity {
    /// Only ordinary files are opened, since opening a named pipe would wait for its writer.
    fn of(path: &Path) -> Self {
        if path == "-" {
            return Self::Place(path.into());
        }
        if let Some(Ok(file)) = path.is_file().then(|| Handle::from_path(path)) {
            return Self::Existing(file);
        }
        let whole = path::absolute(path).unwrap_or_else(|_| path.into());
        let in_folder = || Some(whole.parent()?.canonicalize().ok()?.join(whole.file_name()?));
        Self::Place(in_folder().unwrap_or(whole))
    }

    fn of_input(path: &Path) -> Option<Self> {
        if path == "-" { Handle::stdin().ok().map(Self::Existing) } else { Some(Self::of(path)) }
    }
}

pub(super) fn check_apart<'a>(
    inputs: impl IntoIterator<Item = &'a Path>,
    outputs: impl IntoIterator<Item: AsRef<Path>>,
) -> Result<(), Usage> {
    let refusal = |path: &Path, reason| {
        Err(Usage(format!("{} {reason}; choose another output path", path.display())))
    };
    let mut taken = Vec::new();
    for output in outputs {
        let identity = Identity::of(output.as_ref());
        if taken.iter().any(|(other, _)| *other == identity) {
            return refusal(output.as_ref(), "is used twice");
        }
        taken.push((identity, output));
    }
    for input in inputs.into_iter().filter_map(Identity::of_input) {
        if let Some((_, output)) = taken.iter().find(|(identity, _)| *identity == input) {
            return refusal(output.as_ref(), "is an input");
        }
    }
    Ok(())
}

pub(super) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

pub(super) fn check_results_name(path: &Path) -> Result<(), Usage> {
    if has_extension(path, "html") {
        return Err(Usage("results are no page; did you mean --report?".into()));
    }
    if has_extension(path, "xls") || has_extension(path, "xlsx") {
        return Err(Usage("for a spreadsheet, write a .csv file".into()));
    }
    Ok(())
}

pub(super) fn check_report_name(path: &Path) -> Result<(), Usage> {
    if TableFormat::of(path).is_some() || has_extension(path, "json") {
        let path = path.display();
        return Err(Usage(format!(
            "a report is a page, so {path} would mislead; did you mean --output?"
        )));
    }
    Ok(())
}
