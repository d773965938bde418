//! What stands in the way of a placement.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;

use merlin_core::time::Duration;
use merlin_core::value::printable;
use merlin_simulation::Error;
use merlin_simulation::plan::PlanError;

use crate::stretch::{Stretch, TICK};

/// Why something could not be placed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Obstacle {
    /// What sort of thing is in the way.
    pub kind: ObstacleKind,
    /// The name of the rule, condition or goal, if it is one of those.
    pub name: String,
    /// What went wrong.
    pub message: String,
}

/// The sorts of [`Obstacle`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ObstacleKind {
    /// One of the mission's constraints would be broken, or broken by more.
    Rule,
    /// A condition of the goals file would not hold.
    Condition,
    /// The simulation would halt.
    Fault,
    /// The model refuses the arguments, or they fail a validation.
    Validation,
    /// A goal would lose what it has, or has failed as a whole.
    Goal,
    /// The activity does not fit the times that it is given.
    Timing,
    /// The search reached its limit, or was canceled.
    Effort,
}

impl ObstacleKind {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Rule => "rule",
            Self::Condition => "condition",
            Self::Fault => "fault",
            Self::Validation => "validation",
            Self::Goal => "goal",
            Self::Timing => "timing",
            Self::Effort => "effort",
        }
    }

    pub(crate) fn because(self, message: impl Display) -> Obstacle {
        self.named("", message)
    }

    pub(crate) fn named(self, name: &str, message: impl Display) -> Obstacle {
        Obstacle { kind: self, name: name.into(), message: message.to_string() }
    }
}

impl Obstacle {
    pub(crate) fn at(self, time: Stretch) -> Trouble {
        Trouble { time, obstacle: self }
    }
}

impl Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.kind.word())?;
        if !self.name.is_empty() {
            write!(out, " `{}`", printable(&self.name))?;
        }
        write!(out, ": {}", printable(&self.message))
    }
}

impl std::error::Error for Obstacle {}

impl From<PlanError> for Obstacle {
    fn from(error: PlanError) -> Self {
        let problems = error.problems.iter().map(|it| format!("{}: {}", it.path, it.message));
        ObstacleKind::Validation.because(Vec::from_iter(problems).join("; "))
    }
}

impl From<Error> for Obstacle {
    fn from(error: Error) -> Self {
        ObstacleKind::Fault.because(error)
    }
}

/// An obstacle, and when it shows.
#[derive(Clone, Debug)]
pub(crate) struct Trouble {
    pub(crate) time: Stretch,
    pub(crate) obstacle: Obstacle,
}

impl Trouble {
    /// The time that must be simulated to see it.
    pub(crate) fn extent(&self) -> Stretch {
        match self.obstacle.kind {
            ObstacleKind::Goal => self.time,
            _ => Stretch::new(self.time.from, self.time.from + TICK),
        }
    }
}

/// Some starts that one obstacle has blocked.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attempt {
    /// The earliest and the latest of them.
    pub starts: RangeInclusive<Duration>,
    /// How many were simulated. There are none if they could be ruled out without that.
    pub count: usize,
    /// What blocked the first.
    pub obstacle: Obstacle,
}

impl Attempt {
    pub(crate) fn untried(starts: Stretch, obstacle: Obstacle) -> Self {
        Self { starts: starts.from.min(starts.to)..=starts.to.max(starts.from), count: 0, obstacle }
    }
}

/// Adds to a list of attempts. Neighbours with one cause merge.
pub(crate) fn note(list: &mut Vec<Attempt>, new: Attempt) {
    fn cause(attempt: &Attempt) -> (ObstacleKind, &str) {
        (attempt.obstacle.kind, &attempt.obstacle.name)
    }
    match list.last_mut() {
        Some(last) if cause(last) == cause(&new) => {
            last.starts = Stretch::from(last.starts.clone()).hull(new.starts.into()).range();
            // What a simulation has shown says more than a lack of room.
            if last.count == 0 {
                last.obstacle = new.obstacle;
            }
            last.count += new.count;
        }
        _ => list.push(new),
    }
}
