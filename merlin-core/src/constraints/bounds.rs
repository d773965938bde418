//! Carries what is unknown through the operations that relate different times.
//!
//! Such an operation is applied both to the windows that are surely true and to those that may be.
//! The answer is unknown wherever the two disagree.

use super::Interval;
use super::reach::Reach;
use super::truths::{Truth, Truths};
use crate::time::Duration;

/// What has been made of the least and of the most that some windows can be.
#[derive(Clone, Debug)]
pub(super) struct Bounds<T> {
    pub(super) reach: Reach,
    pub(super) domain: Interval,
    sure: T,
    /// With the unknown time as true, if there is any.
    possible: Option<T>,
    /// With the excused time as true too, if only a part of the windows was narrowed.
    unrefuted: Option<T>,
}

impl Bounds<Vec<Interval>> {
    pub(super) fn of(truths: &Truths, reach: Reach) -> Self {
        let domain = reach.domain();
        let stretches = truths.over(domain);
        let is_uncertain = stretches.select(Truth::is_uncertain).next().is_some();
        let is_partly_excused = !reach.wholly_asked.encloses(domain);
        Self {
            reach,
            domain,
            sure: stretches.select(Truth::is_true).collect(),
            possible: is_uncertain.then(|| stretches.select(Truth::may_be_true).collect()),
            unrefuted: is_partly_excused.then(|| stretches.select(|it| !it.is_false()).collect()),
        }
    }
}

impl<T> Bounds<T> {
    pub(super) fn sure(&self) -> &T {
        &self.sure
    }

    pub(super) fn possible(&self) -> &T {
        self.possible.as_ref().unwrap_or(&self.sure)
    }

    pub(super) fn map<U>(&self, convert: impl Fn(&T) -> U) -> Bounds<U> {
        Bounds {
            reach: self.reach,
            domain: self.domain,
            sure: convert(&self.sure),
            possible: self.possible.as_ref().map(&convert),
            unrefuted: self.unrefuted.as_ref().map(&convert),
        }
    }

    /// For an operation that is excused for as long as it looks back into excused time.
    pub(super) fn looking_back(mut self, width: Duration) -> Self {
        self.reach.wholly_asked = self.reach.wholly_asked.shift(width, Duration::ZERO);
        self
    }

    /// Each function is given the least and the most. The first says where the answer is surely
    /// true, and the second where it may be.
    pub(super) fn judge(
        &self,
        surely: impl Fn(&T, &T) -> Truths,
        possibly: impl Fn(&T, &T) -> Truths,
    ) -> Truths {
        let mut truths = surely(&self.sure, self.possible());
        if let Some(possible) = &self.possible {
            truths = truths | possibly(&self.sure, possible) & Truths::always(Truth::UNKNOWN);
        }
        if let Some(unrefuted) = &self.unrefuted {
            // Outside the time that every part was asked about, only what no answer there could
            // make true is false.
            let outside = !Truths::within(Interval::ALWAYS, [self.reach.wholly_asked]);
            let open = if self.possible.is_some() { Truth::UNKNOWN } else { Truth::EXCUSED };
            truths = truths | outside & possibly(&self.sure, unrefuted) & Truths::always(open);
        }
        truths.confined(self.domain, Truth::UNKNOWN)
    }
}
