//! Sees to it that all the runs of a sweep have read the same data.
//!
//! Only a run can tell which files it reads, since its inputs may choose them. So each record lists
//! its own, and is held against all that has been seen before.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use merlin_core::protocol::{DataFile, FileAccess, Fingerprint};
use serde::{Deserialize, Serialize};

use crate::RunOptions;

/// A file that a run has read.
#[derive(Serialize, Deserialize)]
pub(super) struct Read {
    name: String,
    /// The same name leads elsewhere if it is not loaded.
    is_loaded: bool,
    path: String,
    fingerprint: Option<String>,
}

impl From<&DataFile> for Read {
    fn from(file: &DataFile) -> Self {
        Self {
            name: file.name.to_string_lossy().into_owned(),
            is_loaded: matches!(file.reading, FileAccess::Dated | FileAccess::Loaded),
            path: file.path.to_string_lossy().into_owned(),
            fingerprint: file.fingerprint.map(|fingerprint| fingerprint.to_string()),
        }
    }
}

/// What each file is known to hold. It goes by name, since shards may be made in other folders.
pub(super) struct Ledger(Mutex<BTreeMap<(String, bool), Option<String>>>);

impl Ledger {
    pub(super) fn new(files: &[DataFile]) -> Self {
        let files = files.iter().map(Read::from);
        Self(Mutex::new(files.map(|it| ((it.name, it.is_loaded), it.fingerprint)).collect()))
    }

    /// Each file's name, with its fingerprint.
    pub(super) fn lines(&self) -> Vec<(String, String)> {
        let known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let shown = |fingerprint: &Option<String>| fingerprint.clone().unwrap_or("absent".into());
        known.iter().map(|((name, _), fingerprint)| (name.clone(), shown(fingerprint))).collect()
    }

    /// Fails if a run has read anything else than the others, or than is on the disk.
    pub(super) fn enter(&self, files: &[Read], options: &RunOptions) -> Result<(), String> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        for file in files {
            let (key, path) = ((file.name.clone(), file.is_loaded), Path::new(&file.path));
            if !known.contains_key(&key) {
                let present = Fingerprint::of_file(path);
                options.on_file.iter().try_for_each(|tell| tell(path, present))?;
                let present = present.map(|it| it.to_string());
                known.insert(key.clone(), present.or_else(|| file.fingerprint.clone()));
            }
            if known[&key] != file.fingerprint {
                return Err(format!("other data in `{}`", file.name.escape_debug()));
            }
        }
        Ok(())
    }
}
