use super::needs::Margins;
use super::{Interval, context};

/// The time that some windows or a profile speak of.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reach {
    /// The time that their data covers.
    extent: Interval,
    /// Where some part of them is asked about. Only `during` narrows it.
    pub(super) asked: Interval,
    /// Where every part of them is.
    pub(super) wholly_asked: Interval,
    pub(super) margins: Margins,
}

impl Reach {
    pub(super) fn of(extent: Interval) -> Self {
        let (asked, margins) = (Interval::ALWAYS, Margins::default());
        Self { extent, asked, wholly_asked: asked, margins }
    }

    /// The reach after an operation that has these margins.
    pub(super) fn then(self, margins: Margins) -> Self {
        Self { margins: self.margins.then(margins), ..self }
    }

    /// Notes that a plain answer is drawn from a window of it.
    pub(super) fn is_read(self, window: Interval) {
        context::looks_at(self.asked.intersection(window), self.margins);
    }

    /// The time of interest: that of the data and of the run. What lies beyond is not unknown, but
    /// absent, so a window that its border cuts has only its visible length.
    pub(super) fn world(self) -> Interval {
        context::simulated().map_or(self.extent, |simulated| simulated.hull(self.extent))
    }

    /// The part of the world that is asked about.
    pub(super) fn domain(self) -> Interval {
        self.world().intersection(self.asked)
    }

    pub(super) fn during(self, scope: Interval) -> Self {
        Self {
            asked: self.asked.intersection(scope),
            wholly_asked: self.wholly_asked.intersection(scope),
            ..self
        }
    }

    /// The reach of `&` and `|`, where either side can settle the answer.
    pub(super) fn joined(self, other: Self) -> Self {
        Self { asked: self.asked.hull(other.asked), ..self.shared(other) }
    }

    /// The reach of arithmetic, which needs both sides.
    pub(super) fn shared(self, other: Self) -> Self {
        let extent = match context::simulated() {
            // Data beyond the run counts only as far as both sides have it.
            Some(_) => self.world().intersection(other.world()),
            None => self.extent.hull(other.extent),
        };
        Self {
            extent,
            asked: self.asked.intersection(other.asked),
            wholly_asked: self.wholly_asked.intersection(other.wholly_asked),
            margins: self.margins.widest(other.margins),
        }
    }
}
