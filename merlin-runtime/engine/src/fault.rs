//! Why a run halted.

use std::fmt;
use std::panic::Location;

use merlin_core::time::{Duration, Timestamp};
use merlin_core::value::printable;

/// How many activities of a long chain are shown at each of its ends.
const CHAIN_ENDS: usize = 8;

/// Something that went wrong in a model, and halted the run at that instant.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fault {
    /// What sort of thing.
    pub kind: FaultKind,
    /// What happened.
    pub message: String,
    /// When, counted from the start of the simulation.
    pub time: Duration,
    /// When, as a date.
    pub date: Timestamp,
    /// When, on the mission's clock, if it has one.
    pub mission_time: Option<String>,
    /// The resource or cell concerned, if any.
    pub resource: Option<String>,
    /// The task that failed, or some of those that conflicted, kept waking each other or were in a deadlock.
    pub culprits: Vec<Culprit>,
    /// The line of the model at which it happened, if that is known.
    pub source: Option<SourceLocation>,
}

/// The sorts of [`Fault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultKind {
    /// The model's code panicked.
    Panic,
    /// A task returned an error, or waited in a way that it may not.
    Error,
    /// A cell refused an effect, as a register does concurrent writes of different values.
    Effect,
    /// A NaN or an infinity would have been recorded.
    NotFinite,
    /// Tasks kept waking each other in one instant.
    Livelock,
    /// An activity did not last as long as it declares.
    Duration,
    /// Tasks waited for pools, and nothing could ever have served them.
    Deadlock,
    /// Concurrent writes disagreed, and the run was asked to keep going. Otherwise that is an
    /// [`Effect`](Self::Effect). This alone does not halt a run.
    Conflict,
}

/// A task that had a part in something.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Culprit {
    /// The directive from which it descends, if any.
    pub directive: Option<i64>,
    /// The daemon from which it descends, if any.
    pub daemon: Option<String>,
    /// The types of the activities that it ran within, outermost first.
    pub activities: Vec<String>,
    /// The line of the model that it was at, if that is known.
    pub source: Option<SourceLocation>,
}

/// A place in a model's source code.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceLocation {
    /// The file, as the compiler named it.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
}

impl From<&Location<'_>> for SourceLocation {
    fn from(location: &Location<'_>) -> Self {
        Self { file: location.file().into(), line: location.line(), column: location.column() }
    }
}

impl fmt::Display for SourceLocation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl fmt::Display for Culprit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.directive.iter().try_for_each(|id| write!(formatter, "directive {id}"))?;
        self.daemon.iter().try_for_each(|name| write!(formatter, "daemon `{name}`"))?;
        if self.directive.is_none() && self.daemon.is_none() && !self.activities.is_empty() {
            formatter.write_str("a directive of an earlier plan")?;
        }
        let hidden = CHAIN_ENDS..self.activities.len().saturating_sub(CHAIN_ENDS);
        for (index, activity) in self.activities.iter().enumerate() {
            if !hidden.contains(&index) {
                write!(formatter, "{}{activity}", if index == 0 { ": " } else { " > " })?;
            } else if index == hidden.start {
                write!(formatter, " > ({} more)", hidden.len())?;
            }
        }
        self.source.iter().try_for_each(|source| write!(formatter, ", at {source}"))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = self.mission_time.clone().unwrap_or_else(|| self.time.to_string());
        let what = match self.kind {
            FaultKind::Conflict => "writes conflicted",
            _ => "the simulation halted",
        };
        write!(formatter, "{what} at {time} ({}): ", self.date)?;
        self.resource.iter().try_for_each(|name| write!(formatter, "`{}`: ", printable(name)))?;
        formatter.write_str(&printable(&self.message))?;
        match (&self.culprits[..], &self.source) {
            ([], Some(source)) => write!(formatter, "\n  at {source}"),
            (culprits, _) => {
                culprits.iter().try_for_each(|culprit| write!(formatter, "\n  in {culprit}"))
            }
        }
    }
}

impl std::error::Error for Fault {}
