use super::curve::Curve;
use super::past;
use super::pieces::Pieces;
use super::violation::{Evidence, Label};
use crate::protocol::Linear;

use super::{Interval, RealProfile, Windows};
use crate::time::Duration;
use crate::value::{Value, ValueMapper};

/// A value over time that changes in steps, such as a mode. At the instant of a change it already
/// has the new value.
///
/// ```
/// use merlin_core::constraints::DiscreteProfile;
/// use merlin_core::time::TimeUnits;
///
/// let open = DiscreteProfile::new("cover", 0.hours()..=9.hours(), [(0.hours(), false), (2.hours(), true)]);
/// assert_eq!(open.is(true).total(), 7.hours());
/// assert!(open.transition(false, true).contains(2.hours()));
/// ```
#[derive(Clone, Debug)]
pub struct DiscreteProfile<T> {
    pub(super) label: Label,
    pub(super) steps: Pieces<T>,
}

impl<T: ValueMapper + PartialEq> DiscreteProfile<T> {
    /// A profile from outside the model. Each segment is a start and a value.
    ///
    /// # Panics
    /// If the segments are out of order, or begin after the scope does.
    #[track_caller]
    pub fn new(
        name: &str,
        scope: impl Into<Interval>,
        segments: impl IntoIterator<Item = (Duration, T)>,
    ) -> Self {
        Self { label: Label::new(name, None), steps: Pieces::new(scope.into(), segments) }
    }

    /// The value at this instant, if that is in the scope.
    pub fn at(&self, time: Duration) -> Option<&T> {
        past::needed_from(time, "at");
        self.steps.at(time).map(|step| step.value)
    }

    /// The same profile in a narrower scope.
    #[must_use]
    pub fn during(&self, scope: impl Into<Interval>) -> Self {
        let scope = scope.into();
        past::needed_from(scope.start(), "during");
        Self { label: self.label.clone(), steps: self.steps.during(scope) }
    }

    /// Where it has this value.
    pub fn is(&self, value: T) -> Windows {
        self.matches(|other| *other == value)
    }

    /// Where its value passes a test.
    pub fn matches(&self, test: impl Fn(&T) -> bool) -> Windows {
        self.windows(self.steps.iter().filter(|step| test(step.value)).map(|step| step.extent))
    }

    /// The instants at which it changes.
    pub fn changes(&self) -> Windows {
        past::needed_by("changes");
        self.changes_where(|_, _| true)
    }

    /// The instants at which it goes straight from one value to another.
    pub fn transition(&self, from: T, to: T) -> Windows {
        past::needed_by("transition");
        self.changes_where(|before, after| *before == from && *after == to)
    }

    /// A number made from each value, for arithmetic and comparisons.
    ///
    /// # Panics
    /// If `number` gives NaN or an infinity.
    pub fn to_real(&self, number: impl Fn(&T) -> f64) -> RealProfile {
        let lines = self.steps.map(|value| {
            let initial = number(value);
            assert!(initial.is_finite(), "a value of `{}` became {initial}", self.label.name);
            Linear { initial, rate: 0.0 }
        });
        RealProfile::of(Curve::new(self.label.clone(), lines))
    }

    fn changes_where(&self, test: impl Fn(&T, &T) -> bool) -> Windows {
        let changes = self.steps.iter().filter(|step| {
            step.previous.is_some_and(|before| before != step.value && test(before, step.value))
        });
        self.windows(changes.map(|step| (step.extent.start()..=step.extent.start()).into()))
    }

    fn windows(&self, intervals: impl Iterator<Item = Interval>) -> Windows {
        let mut windows = Windows::from_sorted(self.steps.scope, intervals, Evidence::default());
        let (profile, holds) = (self.clone(), windows.clone());
        windows.evidence = Evidence::default().witnessed(move |window, truth| {
            let holds = holds.within(window);
            let time =
                if truth { holds } else { !holds }.intervals().find_map(Interval::instants)?[0];
            Some(profile.label.reading(Value::of(profile.steps.at(time)?.value), time))
        });
        windows
    }
}
