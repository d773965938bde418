//! Unsaved edits on disk, so that they outlast the process.
//!
//! The draft is a hidden file beside the plan, with a line of JSON for each edit. Lines are only ever
//! added, so a kill can spoil no more than the last. Its lock keeps a second editor away.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::delta::{Delta, Key};
use super::forms::PlanForm;
use crate::plan::Plan;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Line {
    version: u32,
    /// With this, the line begins afresh, and all before it is void.
    base: Option<Base>,
    edit: Delta,
}

#[derive(Serialize, Deserialize)]
struct Base {
    saved: PlanForm,
    conflicts: BTreeSet<Key>,
}

/// What an earlier editor left unsaved.
pub(super) struct Recovered {
    /// The plan that its file held then.
    pub(super) saved: Plan,
    pub(super) edits: Delta,
    pub(super) conflicts: BTreeSet<Key>,
}

pub(super) struct Draft {
    path: PathBuf,
    file: File,
    /// Whether its lines add up to the edits so far, so that the next can simply follow.
    is_current: bool,
}

impl Draft {
    /// Fails with [`ErrorKind::WouldBlock`] if another editor has the plan.
    pub(super) fn open(plan: &Path) -> io::Result<Self> {
        let plan = plan.canonicalize()?;
        let parts = [".".as_ref(), plan.file_name().unwrap_or_default(), ".unsaved".as_ref()];
        let path = plan.with_file_name(OsString::from_iter(parts));
        if path.is_symlink() {
            return Err(io::Error::other(format!("{} is a link", path.display())));
        }
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options.read(true).append(true).create(true).open(&path)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Err(ErrorKind::WouldBlock.into()),
            // Some network drives have no locks, and the edits are worth keeping all the same.
            Ok(()) | Err(TryLockError::Error(_)) => Ok(Self { path, file, is_current: false }),
        }
    }

    pub(super) fn recover(&mut self) -> io::Result<Option<Recovered>> {
        let mut bytes = Vec::new();
        self.file.read_to_end(&mut bytes)?;
        let mut recovered = None;
        for text in bytes.split(|byte| *byte == b'\n') {
            let Line { version, base, edit } = match serde_json::from_slice(text) {
                Err(error) if error.is_eof() => continue,
                line => line?,
            };
            if version != VERSION {
                return Err(io::Error::other("they are in a later version's format"));
            } else if let Some(Base { saved, conflicts }) = base {
                recovered = Some(Recovered { saved: saved.into(), edits: edit, conflicts });
            } else if let Some(recovered) = &mut recovered {
                recovered.edits.extend(edit);
            }
        }
        Ok(recovered)
    }

    /// Copies edits that cannot be recovered to a file of their own, and gives its path.
    pub(super) fn set_aside(&mut self) -> io::Result<PathBuf> {
        let mut prefix = self.path.file_name().unwrap_or_default().to_owned();
        prefix.push("-");
        let folder = self.path.parent().unwrap_or(Path::new("."));
        let (_, path) = tempfile::Builder::new().prefix(&prefix).tempfile_in(folder)?.keep()?;
        fs::copy(&self.path, &path)?;
        Ok(path)
    }

    /// Records all that is unsaved. If `latest` is the one edit since the last call, it will do.
    pub(super) fn keep(
        &mut self,
        saved: &Plan,
        unsaved: &Delta,
        conflicts: &BTreeSet<Key>,
        latest: Option<&Delta>,
    ) -> io::Result<()> {
        let latest = latest.filter(|_| self.is_current);
        self.is_current = false;
        if unsaved.is_empty() {
            return self.file.set_len(0);
        }
        let base = || Base { saved: saved.into(), conflicts: conflicts.clone() };
        let line = Line {
            version: VERSION,
            base: latest.is_none().then(base),
            edit: latest.unwrap_or(unsaved).clone(),
        };
        // A line that was cut short must not run into this one.
        self.file.write_all(&[b"\n", &serde_json::to_vec(&line)?[..]].concat())?;
        self.is_current = true;
        Ok(())
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if self.file.metadata().is_ok_and(|metadata| metadata.len() == 0) {
            _ = fs::remove_file(&self.path);
        }
    }
}
