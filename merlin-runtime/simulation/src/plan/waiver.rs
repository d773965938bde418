//! A reviewer's leave to break a rule for a time.

use merlin_core::time::Timestamp;

/// Leave to break one rule within one interval. A violation that reaches outside it is not covered.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Waiver {
    /// The name of the constraint, as `check` gives it.
    pub rule: String,
    /// The first instant that it covers.
    pub start: Timestamp,
    /// The last instant that it covers.
    pub end: Timestamp,
    /// Why the rule may be broken.
    pub reason: String,
}

impl Waiver {
    /// A waiver that covers both ends of its interval.
    pub fn new(
        rule: impl Into<String>,
        dates: std::ops::RangeInclusive<Timestamp>,
        reason: impl Into<String>,
    ) -> Self {
        let (start, end) = dates.into_inner();
        Self { rule: rule.into(), start, end, reason: reason.into() }
    }
}
