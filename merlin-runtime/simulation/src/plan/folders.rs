//! Where the relative paths in a configuration count from.

use std::path::{Path, PathBuf};

use merlin_core::protocol::DataFiles;
use merlin_core::value::Value;

/// The folders of the files that a plan's configuration came from. The default is the working directory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Folders {
    own: PathBuf,
    /// Each text that was laid over the configuration, with the folder that it came from.
    overlaid: Vec<(PathBuf, PathBuf)>,
}

/// It is no part of what a plan says.
impl PartialEq for Folders {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Folders {
    pub(crate) fn of_file(path: &Path) -> Self {
        Self::of_folder(path.parent().unwrap_or(Path::new("")))
    }

    pub(super) fn of_folder(folder: &Path) -> Self {
        Self { own: folder.into(), overlaid: Vec::new() }
    }

    pub(super) fn own(&self) -> &Path {
        &self.own
    }

    /// Notes that a value of the configuration came from `source`.
    pub(crate) fn overlay(&mut self, value: &Value, source: &Self) {
        match value {
            Value::String(text) if !text.is_empty() => {
                self.overlaid.retain(|(earlier, _)| earlier != Path::new(text));
                self.overlaid.push((text.into(), source.own.clone()));
            }
            Value::List(items) => items.iter().for_each(|item| self.overlay(item, source)),
            Value::Struct(fields) => fields.iter().for_each(|(_, it)| self.overlay(it, source)),
            _ => {}
        }
    }

    /// Whether every path counts from this folder, which is canonical.
    pub(crate) fn are_all(&self, folder: &Path) -> bool {
        let mut all = self.overlaid.iter().map(|(_, folder)| folder).chain([&self.own]);
        all.all(|own| Path::new(".").join(own).canonicalize().is_ok_and(|own| own == folder))
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        (&self.own, &self.overlaid) == (&other.own, &other.overlaid)
    }

    /// What finds the files of a run whose configuration holds these paths.
    pub(crate) fn files(&self, configured: &[PathBuf]) -> DataFiles {
        let paths = self.overlaid.iter().filter(|(text, _)| configured.contains(text));
        DataFiles::new(self.own.clone(), paths.cloned().collect())
    }
}
