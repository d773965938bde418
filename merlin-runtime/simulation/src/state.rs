//! Saved states: the final state of one run, from which another goes on.

mod capture;
mod checksum;
mod configuration;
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
pub(crate) use earlier::KEPT_OF_A_TYPE;
pub use earlier::StartedActivity;
pub(crate) use files::Succession;
pub(crate) use format::{Kept, State};
pub(crate) use past::{Past, PastEvents, PastSpan};
pub use pending::{PendingDirective, PendingStart};
pub(crate) use resume::{idle_initials, resume};
pub(crate) use values::{Shown, shown};

use crate::OutputFile;

/// The final state of a run, from which another can [go on](crate::RunOptions::resume).
/// Clones are cheap.
///
/// A state holds every cell, each task that is delayed or waiting, the daemons, the random streams,
/// the actor networks and the pending directives.
///
/// # The resumed run
///
/// The state is taken just before the last instant of the run. That instant is in both results, and
/// directives of the next plan that start at it join in as they would in one long run.
///
/// Random numbers are those of an unbroken run if the directives have the same ids. The next plan
/// may reuse ids, which then draw other numbers. A file records a curve as lines, which may be cut
/// elsewhere within the same tolerance.
///
/// Notes on the resume, such as on a gap or a changed file, are in
/// [`Results::notes`](crate::Results::notes), the answer of `check`, the report and a sweep's
/// `warning` column.
///
/// # Pending directives
///
/// The run that saves names the directives that it hands on, and the next run names those that it
/// inherits. They have no directive id in its results.
///
/// A directive of the next plan with the same type, arguments and instant takes the place of a
/// pending one, whatever its id. Switching it off cancels the pending directive, along with those
/// anchored to its end. A directive whose anchor is still running has no instant yet, so it cannot
/// be repeated or canceled.
///
/// # Another configuration
///
/// The next plan's configuration applies to formulas, to code and to the parameters of actors. The
/// run warns of an initial value that has changed, since that has no effect.
///
/// A pool takes its new capacity at the save time. If the pool has grown, it admits waiting tasks.
/// If it has shrunk, holders keep their units and nobody is admitted until there is room. A waiting
/// request that is now larger than the whole pool is a deadlock.
///
/// # Another model
///
/// A task is refused if it would now have read, emitted, started or delayed for something else.
/// Conditions cannot be compared: a past wait keeps the time at which it ended, and the present
/// wait uses the new code. For a cell of your own, implement `EffectTrait::describe` so that a
/// changed effect is noticed.
///
/// # Size
///
/// A state has an entry for each directive of the plan that has started, and holds what each
/// running task has read since it began. Reactions and `repeat` forget each pass, so they add
/// nothing as time goes by. For goals, a state also keeps the latest 64 children of each type.
/// Of the plans before the last, it keeps the latest directive with each set of arguments, again up
/// to 64 of each type.
///
/// A state also holds the past that the constraints read. To learn what they read, a run that saves
/// keeps its profiles and spans in memory, as `check` does.
///
/// # The file
///
/// The file is one line of JSON: `{"format": "merlin-state", "version": 2, "checksum": .., "state":
/// {..}}`. The checksum is the CRC-32 of the text of `state`. Parts of the model are keyed by name.
/// Version 1 lacks the past and the fingerprints of data files, and every later release reads both
/// versions. A file that does not name this format in its first 4 kB is refused without reading the
/// rest.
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

    /// The activities that it remembers.
    ///
    /// It has every directive that has started in the plan that was running, and of the plans before
    /// it the latest with each type and arguments, up to 64 of a type. Of the other activities that
    /// have ended, such as children, it has the latest 64 of each type.
    pub fn started(&self) -> impl Iterator<Item = StartedActivity> {
        self.state.started_directives().chain(self.state.ended_children())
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
