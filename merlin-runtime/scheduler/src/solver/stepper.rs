//! How far a search moves on after a start has failed.

use merlin_core::time::Duration;

use super::compose::Shape;
use crate::stretch::{SECOND, Stretch, TICK};

/// After this many steps, a search begins to pass over whole pieces of room.
const THOROUGH_STEPS: usize = 64;

/// Each step is at least this fraction of the way that the search has come, so that it soon ends.
const STRIDE: i64 = 8;

/// A start that did not pass.
pub(super) struct Miss {
    pub(super) start: Duration,
    /// Its shape, if it got as far as ending.
    pub(super) shape: Option<Shape>,
    /// When the trouble showed.
    pub(super) time: Stretch,
}

pub(super) struct Stepper {
    /// The starts that there were to begin with.
    range: Stretch,
    is_late: bool,
    steps: usize,
    /// The last start that failed.
    pub(super) neighbour: Option<Duration>,
    /// Whether the step from it went to where its trouble ended.
    pub(super) took_hint: bool,
}

impl Stepper {
    pub(super) fn new(range: Stretch, is_late: bool) -> Self {
        Self { range, is_late, steps: 0, neighbour: None, took_hint: false }
    }

    /// How far to go from `passed`. Of the `open` starts, the `usable` ones lie in the same piece of
    /// room, and `length` is that of the activity.
    pub(super) fn step(
        &mut self,
        miss: &Miss,
        passed: Duration,
        usable: Stretch,
        open: Stretch,
        length: Duration,
    ) -> Duration {
        let Self { range, is_late, .. } = *self;
        let come = if is_late { range.to - passed } else { passed - range.from };
        let usual = if length > Duration::ZERO { length / 2 } else { SECOND * 60 };
        let mut step = whole_seconds(usual.min(range.length() / 4).max(come / STRIDE)).max(SECOND);
        // Trouble that comes long after any of the starts will hardly depend on which it is.
        if miss.time.from > range.to + length + range.length() {
            step = step.max(range.length());
        }
        // Where the trouble ends is a likely place for a start, and so is the end of the room.
        let hint = if is_late { passed + length - miss.time.from } else { miss.time.to - passed };
        let is_thorough = self.steps < THOROUGH_STEPS;
        self.took_hint = is_thorough && !self.took_hint && Duration::ZERO < hint && hint <= step;
        (self.steps, self.neighbour) = (self.steps + 1, Some(passed));
        let step = if self.took_hint { hint } else { step };
        let left = if is_late { passed - usable.from } else { usable.to - passed };
        if is_thorough || usable == open { step.min(left.max(TICK)) } else { step }
    }
}

/// Planners prefer times without fractions.
pub(super) fn whole_seconds(time: Duration) -> Duration {
    time - time % SECOND
}
