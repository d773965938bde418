//! How far a run got, and what it left out.

use std::fmt;

use merlin_core::clock::MissionClock;
use merlin_core::time::{Duration, Timestamp};
use merlin_engine::Fault;

use crate::{Error, wording};

/// How a run ended.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Conclusion {
    /// The time up to which its results hold.
    pub end: Duration,
    /// Whether that is the end of its window, and no writes conflicted on the way.
    pub is_complete: bool,
    pub(crate) has_reached_end: bool,
    /// What halted it. A run that is incomplete without a fault or a conflict was canceled.
    pub fault: Option<Box<Fault>>,
    /// See [`Results::conflicts`](crate::Results::conflicts).
    pub conflicts: Vec<Fault>,
    /// How many conflicts there were, listed or not.
    pub conflict_count: usize,
    /// The directives that did not run, in the order of their ids.
    pub skipped: Vec<Skipped>,
}

impl Conclusion {
    pub(crate) fn stopped_at(end: Duration) -> Self {
        Self {
            end,
            is_complete: false,
            has_reached_end: false,
            fault: None,
            conflicts: Vec::new(),
            conflict_count: 0,
            skipped: Vec::new(),
        }
    }

    pub(crate) fn unless_stopped(&self) -> Result<(), Error> {
        match (&self.fault, self.conflicts.first()) {
            (None, _) if !self.has_reached_end => Err(Error::Canceled),
            (_, Some(conflict)) => Err(Box::new(conflict.clone()).into()),
            (Some(fault), None) => Err(fault.clone().into()),
            (None, None) => Ok(()),
        }
    }
}

/// A directive that did not run. It displays as a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Skipped {
    /// Its id.
    pub directive: i64,
    /// Why it did not.
    pub reason: SkipReason,
    /// Whether it is pending in the state that the run has saved, so that the next plan inherits it.
    pub is_handed_on: bool,
}

/// Why a directive did not run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SkipReason {
    /// It is switched off.
    Disabled,
    /// It starts before the simulated window.
    BeforeWindow,
    /// It starts at this date, after the simulated window.
    AfterWindow(Timestamp),
    /// The run halted or was canceled before it would have started, at this date.
    NotReached(Timestamp),
    /// It counts from the end of the directive with this id, which had not ended when the run did.
    AnchorUnfinished(i64),
    /// It counts from the end of the directive with this id, which did not run.
    AnchorSkipped(i64),
}

impl SkipReason {
    /// A name for programs, such as `after_window`.
    pub fn code(self) -> &'static str {
        match self {
            Self::Disabled => "disabled",
            Self::BeforeWindow => "before_window",
            Self::AfterWindow(_) => "after_window",
            Self::NotReached(_) => "not_reached",
            Self::AnchorUnfinished(_) => "anchor_unfinished",
            Self::AnchorSkipped(_) => "anchor_skipped",
        }
    }

    /// The reason in words, with its date on the mission's clock if there is one.
    pub fn worded(self, clock: Option<&MissionClock>) -> String {
        let when = |date| wording::date(date, clock);
        match self {
            Self::Disabled => "it is switched off".into(),
            Self::BeforeWindow => "it starts before the simulated window".into(),
            Self::AfterWindow(date) => {
                format!("it starts at {}, after the simulated window", when(date))
            }
            Self::NotReached(date) => format!("the run stopped before its start at {}", when(date)),
            Self::AnchorUnfinished(id) => {
                format!("it waits for the end of directive {id}, which has not ended")
            }
            Self::AnchorSkipped(id) => {
                format!("it waits for the end of directive {id}, which does not run")
            }
        }
    }
}

impl fmt::Display for SkipReason {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.worded(None))
    }
}

impl Skipped {
    /// The sentence, with its date on the mission's clock if there is one.
    pub fn worded(self, clock: Option<&MissionClock>) -> String {
        let verdict =
            if self.is_handed_on { "is handed on in the saved state" } else { "does not run" };
        format!("directive {} {verdict}: {}", self.directive, self.reason.worded(clock))
    }
}

impl fmt::Display for Skipped {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.worded(None))
    }
}
