//! Keeps a command from writing over its own inputs, two things to one file, or under a name that
//! would mislead.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{self, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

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

/// The files of the one command that this process runs. Its data files come to light only as a
/// model is built, which may be before or after it names an output.
struct Known {
    outputs: BTreeSet<PathBuf>,
    data: BTreeSet<PathBuf>,
    /// Why some of the data files cannot be used. A sweep asks again for each run.
    refusals: BTreeMap<PathBuf, String>,
}

fn known() -> MutexGuard<'static, Known> {
    static KNOWN: Mutex<Known> = Mutex::new(Known {
        outputs: BTreeSet::new(),
        data: BTreeSet::new(),
        refusals: BTreeMap::new(),
    });
    KNOWN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Refuses a data file that is one of the command's outputs.
pub(super) fn note_data_file(path: &Path) -> Result<(), String> {
    let mut known = known();
    if known.data.insert(path.into())
        && let Some(usage) = known.outputs.iter().find_map(|it| compare([path], [it]).err())
    {
        known.refusals.insert(path.into(), usage.to_string());
    }
    known.refusals.get(path).cloned().map_or(Ok(()), Err)
}

/// Refuses outputs that are each other, one of the inputs or a data file.
pub(super) fn check_apart<'a>(
    inputs: impl IntoIterator<Item = &'a Path>,
    outputs: impl IntoIterator<Item: AsRef<Path>>,
) -> Result<(), Usage> {
    let outputs: Vec<PathBuf> = outputs.into_iter().map(|path| path.as_ref().into()).collect();
    compare(inputs, &outputs)?;
    let mut known = known();
    compare(known.data.iter().map(PathBuf::as_path), &outputs)?;
    known.outputs.extend(outputs);
    Ok(())
}

fn compare<'a>(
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
