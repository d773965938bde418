use std::any::Any;
use std::sync::Arc;

use super::curve::Curve;
use super::interval::Cut;
use super::needs::Margins;
use super::pieces::Pieces;
use super::truths::{Truth, Truths};
use super::violation::{Evidence, Label};
use super::{Interval, RealProfile, Windows};
use crate::protocol::{Linear, ResourceType, Segments};
use crate::time::Duration;
use crate::value::{DecodeError, Value, ValueMapper};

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
    /// A profile from outside the model. Each segment is a start and a value. Outside the scope,
    /// the value is unknown.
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

    /// A driver's way to the profile of a discrete resource that it recorded over `window`. Values
    /// of another type than `T` are decoded as `T`.
    ///
    /// # Panics
    /// If the segments begin after the window does.
    #[track_caller]
    pub fn recorded(
        resource: &ResourceType,
        segments: &dyn Segments,
        window: Interval,
    ) -> Result<Self, DecodeError> {
        let steps = match (segments as &dyn Any).downcast_ref::<Vec<(Duration, T)>>() {
            Some(steps) => steps.clone(),
            None => (0..segments.len())
                .map(|index| segments.segment(index))
                .map(|(start, value)| Ok((start, T::decode(&Value::of(value))?)))
                .collect::<Result<_, DecodeError>>()?,
        };
        let label = Label::new(&resource.name, resource.schema.unit.as_deref());
        Ok(Self { label, steps: Pieces::shared(window, Arc::new(steps)) })
    }

    /// The value at this instant, if that is in the scope.
    pub fn at(&self, time: Duration) -> Option<&T> {
        self.steps.reach.is_read(Interval::instant(time));
        self.steps.at(time).map(|step| step.value)
    }

    /// The same profile, of which nothing is asked outside `scope`.
    #[must_use]
    pub fn during(&self, scope: impl Into<Interval>) -> Self {
        let mut narrowed = self.clone();
        narrowed.steps.narrow(scope.into());
        narrowed
    }

    /// Where it has this value.
    pub fn is(&self, value: T) -> Windows {
        self.matches(|other| *other == value)
    }

    /// Where its value passes a test.
    pub fn matches(&self, test: impl Fn(&T) -> bool) -> Windows {
        let passing = self.steps.iter().filter(|step| test(step.value));
        self.windows(self.steps.scope, passing.map(|step| step.extent))
    }

    /// The instants at which it changes.
    pub fn changes(&self) -> Windows {
        self.changes_where(|_, _| true)
    }

    /// The instants at which it goes straight from one value to another.
    pub fn transition(&self, from: T, to: T) -> Windows {
        self.changes_where(|before, after| *before == from && *after == to)
    }

    /// A number made from each value, for arithmetic and comparisons.
    ///
    /// # Panics
    /// If `number` gives NaN or an infinity.
    pub fn to_real(&self, number: impl Fn(&T) -> f64) -> RealProfile {
        let lines = self.steps.map(|step| {
            let initial = number(step.value);
            assert!(initial.is_finite(), "a value of `{}` became {initial}", self.label.name);
            Linear { initial, rate: 0.0 }
        });
        RealProfile::of(Curve::new(self.label.clone(), lines))
    }

    fn changes_where(&self, test: impl Fn(&T, &T) -> bool) -> Windows {
        let changes = self.steps.iter().filter(|step| {
            step.previous.is_some_and(|before| before != step.value && test(before, step.value))
        });
        let mut known = self.steps.scope;
        if self.steps.begins_late() {
            // The first value may be a change from whatever came before.
            known.from = known.from.max(Cut::after(self.steps.origin()));
        }
        let instants = changes.map(|step| Interval::instant(step.extent.start()));
        let mut windows = self.windows(known, instants);
        windows.reach = windows.reach.then(Margins::back(Duration::MICROSECOND));
        windows
    }

    fn windows(&self, known: Interval, intervals: impl Iterator<Item = Interval>) -> Windows {
        let truths = Truths::within(known, intervals);
        let (profile, holds) = (self.clone(), truths.clone());
        let evidence = Evidence::default().witnessed(move |window, truth| {
            let stretches = holds.over(window.intersection(known));
            let mut agreeing =
                stretches.select(if truth { Truth::is_true } else { Truth::is_false });
            let [time, _] = agreeing.find_map(Interval::instants)?;
            Some(profile.label.reading(Value::of(profile.steps.at(time)?.value), time))
        });
        Windows::of(truths, self.steps.reach, evidence)
    }
}
