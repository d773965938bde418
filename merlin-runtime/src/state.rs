//! Saved states: the final conditions of one run, from which another goes on.

mod capture;
mod directives;
mod format;
mod resume;

use std::fmt;
use std::path::PathBuf;

pub(crate) use capture::{Origin, capture, initial_checksums};
pub(crate) use directives::{Reconciled, reconcile};
pub(crate) use format::State;
pub(crate) use resume::resume;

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
