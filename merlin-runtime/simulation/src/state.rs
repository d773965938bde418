//! Saved states: the final state of one run, from which another goes on.

mod capture;
mod checksum;
mod directives;
mod earlier;
mod files;
mod format;
mod past;
mod pending;
mod restart;
mod resume;
mod values;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use merlin_core::time::Timestamp;

pub(crate) use capture::{Origin, capture, initial_checksums};
pub(crate) use checksum::checksum;
pub(crate) use directives::{Reconciled, reconcile, typed};
pub use earlier::StartedDirective;
pub(crate) use files::Succession;
pub(crate) use format::{Kept, State};
pub(crate) use past::{Past, PastEvents, PastSpan};
pub use pending::{PendingDirective, PendingStart};
pub(crate) use resume::{idle_initials, resume};
pub(crate) use values::{Shown, shown};

use crate::OutputFile;

/// The final state of a run, from which another can [go on](crate::RunOptions::resume).
/// Clones are cheap.
#[derive(Clone)]
pub struct SavedState {
    pub(crate) state: Arc<State>,
    /// The file that it was read from, for errors to name.
    path: PathBuf,
}

impl SavedState {
    pub(crate) fn new(state: State) -> Self {
        Self { state: state.into(), path: "the saved state".into() }
    }

    /// Reads a file that this release or an earlier one wrote.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, StateError> {
        let path = path.as_ref().to_owned();
        match State::read(&path) {
            Ok(state) => Ok(Self { state: state.into(), path }),
            Err(problem) => Err(StateError { path, problems: vec![problem] }),
        }
    }

    /// Writes it, and waits for the disk. The file is then ready to be committed.
    pub fn write(&self, file: &mut OutputFile) -> io::Result<()> {
        self.state.write(file)?;
        file.sync()
    }

    /// The date at which it was saved.
    pub fn date(&self) -> Timestamp {
        merlin_engine::stream::date(self.state.epoch(), self.state.time())
    }

    /// The date at which the first run of its chain started. The times in results count from there.
    pub fn epoch(&self) -> Timestamp {
        self.state.epoch()
    }

    /// The directives that have started: all of the plan that was running, and of the plans before
    /// it the latest with each type and arguments, up to 64 of a type.
    pub fn started(&self) -> impl Iterator<Item = StartedDirective> {
        self.state.started_directives()
    }

    /// A checksum of its content, which tells it from other states.
    pub fn fingerprint(&self) -> u32 {
        let mut text = Vec::new();
        self.state.write(&mut text).expect("a state that was read or captured can be written");
        crc32fast::hash(&text)
    }

    pub(crate) fn refusal(&self, problems: Vec<String>) -> StateError {
        StateError { path: self.path.clone(), problems }
    }
}

impl fmt::Debug for SavedState {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("SavedState").field(&self.date()).finish()
    }
}

/// Why a run cannot go on from a saved state.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StateError {
    /// The file.
    pub path: PathBuf,
    /// All that is wrong with it, or that has changed since it was saved.
    pub problems: Vec<String>,
}

impl fmt::Display for StateError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "cannot resume from {}:", self.path.display())?;
        let gap = if self.problems.len() == 1 { " " } else { "\n  " };
        self.problems.iter().try_for_each(|problem| write!(formatter, "{gap}{problem}"))
    }
}

impl std::error::Error for StateError {}
