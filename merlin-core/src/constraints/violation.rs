use std::fmt::Display;
use std::rc::Rc;

use super::context;
use super::occupancy::Occupancy;
use super::truths::Truth;
use super::{Interval, Windows};
use crate::time::Duration;
use crate::value::Value;

/// A time during which a rule does not hold.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Violation {
    /// When.
    pub window: Interval,
    /// What the rule says of this violation, if anything.
    pub message: Option<String>,
    /// The value furthest beyond the rule's limit, if the rule compares one.
    pub worst: Option<Reading>,
    /// The same for each further comparison that counts against the rule here, if it makes several.
    pub other_worst: Vec<Reading>,
    /// The [indices](super::Activity::index) of the activities that the rule involves, in order.
    pub activities: Vec<usize>,
    /// If it involves none, up to eight top-level activities that ran between the start of the
    /// violation and its worst value.
    pub running: Vec<usize>,
}

impl Violation {
    /// A violation that a rule found by its own means.
    pub fn new(window: Interval, activities: impl IntoIterator<Item = usize>) -> Self {
        let mut violation = Self {
            window,
            message: None,
            worst: None,
            other_worst: Vec::new(),
            activities: Vec::new(),
            running: Vec::new(),
        };
        violation.involve(activities);
        violation
    }

    /// The same, with words of its own for whoever reviews the plan.
    #[must_use]
    pub fn with_message(self, message: impl Display) -> Self {
        Self { message: Some(message.to_string()), ..self }
    }

    pub(super) fn involve(&mut self, activities: impl IntoIterator<Item = usize>) {
        self.activities.extend(activities);
        self.activities.sort_unstable();
        self.activities.dedup();
    }
}

/// The value of a profile at one time.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reading {
    /// The resource's name, or the expression that was compared.
    pub quantity: String,
    /// Its value.
    pub value: Value,
    /// The limit that it is beyond, if it is a number.
    pub limit: Option<Value>,
    /// Its unit of measure.
    pub unit: Option<String>,
    /// When it had that value.
    pub time: Duration,
}

/// What a profile is called in a [`Reading`].
#[derive(Clone, Debug)]
pub(super) struct Label {
    pub(super) name: Rc<str>,
    pub(super) unit: Option<Rc<str>>,
}

impl Label {
    pub(super) fn new(name: &str, unit: Option<&str>) -> Self {
        Self { name: name.into(), unit: unit.map(Into::into) }
    }

    pub(super) fn reading(&self, value: Value, time: Duration) -> Reading {
        let unit = self.unit.as_deref().map(Into::into);
        Reading { quantity: self.name.to_string(), value, limit: None, unit, time }
    }
}

/// What a rule may return: the [`Windows`] in which it holds, a `bool` for the whole time, a list
/// of violations, or an array of these for a rule with several parts.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not say whether a constraint holds",
    note = "return the `Windows` in which it holds, a `bool`, a `Vec<Violation>` or an array of these"
)]
pub trait Verdict {
    /// The violations that fall in `scope`, cut to it. Times there that are
    /// [unknown](Windows::unknown) are no violations, but the running rule is not checked at them.
    fn violations(self, scope: Interval) -> Vec<Violation>;

    /// The same verdict, with a message for each of its violations that has none.
    fn with_message<M: Display>(self, message: M) -> WithMessage<Self, M>
    where
        Self: Sized,
    {
        WithMessage { verdict: self, message }
    }
}

/// What [`Verdict::with_message`] gives.
#[derive(Clone, Debug)]
#[must_use = "a constraint checks only the verdict that it returns"]
pub struct WithMessage<V, M> {
    verdict: V,
    message: M,
}

impl<V: Verdict, M: Display> Verdict for WithMessage<V, M> {
    fn violations(self, scope: Interval) -> Vec<Violation> {
        let mut violations = self.verdict.violations(scope);
        for violation in &mut violations {
            violation.message.get_or_insert_with(|| self.message.to_string());
        }
        violations
    }
}

impl Verdict for Windows {
    fn violations(self, scope: Interval) -> Vec<Violation> {
        let stretches = self.truths.over(scope);
        context::doubts(stretches.select(Truth::is_in_doubt));
        context::listed(self.reach.margins);
        stretches.select(Truth::is_false).map(|window| self.evidence.explain(window)).collect()
    }
}

impl Verdict for bool {
    fn violations(self, scope: Interval) -> Vec<Violation> {
        context::concluded();
        if self || scope.is_empty() { Vec::new() } else { vec![Violation::new(scope, [])] }
    }
}

impl Verdict for Vec<Violation> {
    fn violations(mut self, scope: Interval) -> Vec<Violation> {
        self.retain_mut(|violation| {
            violation.window = violation.window.intersection(scope);
            !violation.window.is_empty()
        });
        self
    }
}

impl<V: Verdict, const N: usize> Verdict for [V; N] {
    fn violations(self, scope: Interval) -> Vec<Violation> {
        self.into_iter().flat_map(|part| part.violations(scope)).collect()
    }
}

/// Given a window and a truth value, the reading that most clearly gives a comparison that value.
type Witness = Rc<dyn Fn(Interval, bool) -> Option<Reading>>;

/// What some windows were made from, carried through the algebra to explain their violations.
#[derive(Clone, Default)]
pub(super) struct Evidence {
    /// Each comparison, with the truth value at which it counts against the rule.
    witnesses: Vec<(Witness, bool)>,
    /// Each set of activities, with how far their starts and their ends have been shifted.
    occupancies: Vec<(Rc<Occupancy>, Duration, Duration)>,
}

impl Evidence {
    pub(super) fn of_activities(occupancy: Rc<Occupancy>) -> Self {
        Self {
            witnesses: Vec::new(),
            occupancies: vec![(occupancy, Duration::ZERO, Duration::ZERO)],
        }
    }

    pub(super) fn witnessed(
        &self,
        witness: impl Fn(Interval, bool) -> Option<Reading> + 'static,
    ) -> Self {
        Self { witnesses: vec![(Rc::new(witness), false)], occupancies: self.occupancies.clone() }
    }

    pub(super) fn negate(&mut self) {
        for (_, against) in &mut self.witnesses {
            *against = !*against;
        }
    }

    pub(super) fn merge(&self, other: &Self) -> Self {
        Self {
            witnesses: [&self.witnesses[..], &other.witnesses].concat(),
            occupancies: [&self.occupancies[..], &other.occupancies].concat(),
        }
    }

    /// The activities move with the windows. Readings are dropped, since they belong to other times.
    pub(super) fn shift(&self, start: Duration, end: Duration) -> Self {
        let shifted = self.occupancies.iter().map(|(each, starts, ends)| {
            (Rc::clone(each), starts.saturating_add(start), ends.saturating_add(end))
        });
        Self { witnesses: Vec::new(), occupancies: shifted.collect() }
    }

    fn explain(&self, window: Interval) -> Violation {
        let part = window.intersection(context::explained());
        if part.is_empty() {
            return Violation::new(window, []);
        }
        let running = self
            .occupancies
            .iter()
            .flat_map(|(each, starts, ends)| each.overlapping(part.shift(-*ends, -*starts)));
        let mut readings =
            self.witnesses.iter().filter_map(|(witness, against)| witness(part, *against));
        let (worst, other_worst) = (readings.next(), readings.collect());
        Violation { worst, other_worst, ..Violation::new(window, running.map(|(_, id)| id)) }
    }
}
