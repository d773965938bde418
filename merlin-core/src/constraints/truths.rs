//! A truth value at every time, and its logic.

use std::cmp::Ordering;
use std::ops::{BitAnd, BitOr, Not};
use std::rc::Rc;

use super::Interval;
use super::interval::Cut;

/// A larger formula is worked out at once, which bounds both recursion and repeated work.
const LARGEST_FORMULA: usize = 32;

/// What holds at a time, were all data at hand. `&` takes the lesser and `|` the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    False,
    /// It depends on something that `during` has narrowed away.
    Excused,
    True,
}

impl Level {
    fn opposite(self) -> Self {
        match self {
            Self::False => Self::True,
            Self::Excused => Self::Excused,
            Self::True => Self::False,
        }
    }
}

/// The least and the most that can hold at a time. They differ where data is lacking.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Truth {
    least: Level,
    most: Level,
}

impl Truth {
    const FALSE: Self = Self { least: Level::False, most: Level::False };
    const TRUE: Self = Self { least: Level::True, most: Level::True };
    pub(super) const EXCUSED: Self = Self { least: Level::Excused, most: Level::Excused };
    pub(super) const UNKNOWN: Self = Self { least: Level::False, most: Level::True };

    pub(super) fn is_true(self) -> bool {
        self == Self::TRUE
    }

    pub(super) fn is_false(self) -> bool {
        self == Self::FALSE
    }

    pub(super) fn may_be_true(self) -> bool {
        self.most == Level::True
    }

    pub(super) fn may_be_true_or_not(self) -> bool {
        self.may_be_true() && !self.is_true()
    }

    /// Whether a rule may be broken here, and may not.
    pub(super) fn is_in_doubt(self) -> bool {
        self.least == Level::False && !self.is_false()
    }

    pub(super) fn is_uncertain(self) -> bool {
        self.least != self.most
    }

    fn and(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), most: self.most.min(other.most) }
    }

    fn or(self, other: Self) -> Self {
        Self { least: self.least.max(other.least), most: self.most.max(other.most) }
    }

    fn opposite(self) -> Self {
        Self { least: self.most.opposite(), most: self.least.opposite() }
    }
}

/// Truth values over one interval, each lasting until the next begins. Neighbours differ.
pub(super) struct Stretches {
    steps: Vec<(Cut, Truth)>,
    end: Cut,
}

impl Stretches {
    fn until(end: Cut) -> Self {
        Self { steps: Vec::new(), end }
    }

    /// Sets the truth from `from` on, which must not be before the last step.
    #[inline]
    fn push(&mut self, from: Cut, truth: Truth) {
        if from >= self.end {
            return;
        }
        self.steps.pop_if(|last| last.0 == from);
        if self.steps.last().is_none_or(|last| last.1 != truth) {
            self.steps.push((from, truth));
        }
    }

    /// Adds a true stretch, after which it is false.
    #[inline]
    fn push_window(&mut self, window: Interval) {
        if window.to < self.end && self.steps.last().is_some_and(|last| last.0 < window.from) {
            self.steps.extend([(window.from, Truth::TRUE), (window.to, Truth::FALSE)]);
        } else {
            self.push(window.from, Truth::TRUE);
            self.push(window.to, Truth::FALSE);
        }
    }

    fn negate(&mut self) {
        for (_, truth) in &mut self.steps {
            *truth = truth.opposite();
        }
    }

    /// The longest intervals in which the truth passes a test, in order.
    pub(super) fn select(&self, test: impl Fn(Truth) -> bool) -> impl Iterator<Item = Interval> {
        let mut steps = self.steps.iter();
        std::iter::from_fn(move || {
            let from = steps.find(|step| test(step.1))?.0;
            let to = steps.find(|step| !test(step.1)).map_or(self.end, |step| step.0);
            Some(Interval { from, to })
        })
    }

    /// Both must cover the same interval.
    fn zip(&self, other: &Self, combine: impl Fn(Truth, Truth) -> Truth) -> Self {
        let mut steps: Vec<(Cut, Truth)> = Vec::new();
        let (mut lefts, mut rights) = (&self.steps[..], &other.steps[..]);
        while let ([left, later_lefts @ ..], [right, later_rights @ ..]) = (lefts, rights) {
            let truth = combine(left.1, right.1);
            if steps.last().is_none_or(|last| last.1 != truth) {
                steps.push((left.0.max(right.0), truth));
            }
            let end = |later: &[(Cut, Truth)]| later.first().map_or(self.end, |next| next.0);
            match end(later_lefts).cmp(&end(later_rights)) {
                Ordering::Less => lefts = later_lefts,
                Ordering::Greater => rights = later_rights,
                Ordering::Equal => (lefts, rights) = (later_lefts, later_rights),
            }
        }
        Self { steps, end: self.end }
    }
}

/// A truth value at every time.
///
/// It is kept as a formula, and worked out only over the time that is read. So a rule for each of
/// many activities can join its own short windows to those of the whole plan at little cost.
#[derive(Clone)]
pub(super) struct Truths {
    formula: Rc<Formula>,
    size: usize,
}

enum Formula {
    Given(Stretches),
    /// The first within the interval, and the given truth outside it.
    Confined(Truths, Interval, Truth),
    Not(Truths),
    And(Truths, Truths),
    Or(Truths, Truths),
}

impl Truths {
    /// True in some intervals that come in order of their starts, and unknown outside `known`.
    pub(super) fn within(known: Interval, sorted: impl IntoIterator<Item = Interval>) -> Self {
        let mut stretches = Stretches::until(Interval::ALWAYS.to);
        stretches.push(Interval::ALWAYS.from, Truth::UNKNOWN);
        if !known.is_empty() {
            stretches.push(known.from, Truth::FALSE);
            // The latest window waits here, since the next interval may extend it.
            let mut open = Interval { from: known.from, to: known.from };
            sorted.into_iter().for_each(|interval| {
                let interval = interval.intersection(known);
                if interval.from <= open.to {
                    open.to = open.to.max(interval.to);
                } else if !interval.is_empty() {
                    stretches.push_window(std::mem::replace(&mut open, interval));
                }
            });
            stretches.push_window(open);
            stretches.push(known.to, Truth::UNKNOWN);
        }
        Self::given(stretches)
    }

    pub(super) fn always(truth: Truth) -> Self {
        Self::given(Stretches {
            steps: vec![(Interval::ALWAYS.from, truth)],
            end: Interval::ALWAYS.to,
        })
    }

    /// The same, but unknown in some intervals that come in order of their starts.
    pub(super) fn unknown_in(self, sorted: impl IntoIterator<Item = Interval>) -> Self {
        let gaps = Self::within(Interval::ALWAYS, sorted);
        self & !gaps.clone() | gaps & Self::always(Truth::UNKNOWN)
    }

    /// The same within `scope`, and `outside` at all other times.
    pub(super) fn confined(self, scope: Interval, outside: Truth) -> Self {
        if scope == Interval::ALWAYS {
            return self;
        }
        Self::new(self.size + 1, Formula::Confined(self, scope, outside))
    }

    pub(super) fn over(&self, window: Interval) -> Stretches {
        let mut stretches = Stretches::until(window.to);
        if window.is_empty() {
            return stretches;
        }
        match &*self.formula {
            Formula::Given(Stretches { steps, .. }) => {
                let first = steps.partition_point(|step| step.0 <= window.from).max(1) - 1;
                let end = steps.partition_point(|step| step.0 < window.to).max(first + 1);
                stretches.steps = steps[first..end].to_vec();
                stretches.steps[0].0 = window.from;
            }
            Formula::Confined(inner, scope, _) if scope.encloses(window) => {
                return inner.over(window);
            }
            Formula::Confined(inner, scope, outside) => {
                stretches.push(window.from, *outside);
                let inside = window.intersection(*scope);
                if !inside.is_empty() {
                    for (from, truth) in inner.over(inside).steps {
                        stretches.push(from, truth);
                    }
                    stretches.push(inside.to, *outside);
                }
            }
            Formula::Not(inner) => {
                stretches = inner.over(window);
                stretches.negate();
            }
            Formula::And(one, other) => {
                return one.over(window).zip(&other.over(window), Truth::and);
            }
            Formula::Or(one, other) => return one.over(window).zip(&other.over(window), Truth::or),
        }
        stretches
    }

    fn given(stretches: Stretches) -> Self {
        Self { formula: Rc::new(Formula::Given(stretches)), size: 1 }
    }

    fn new(size: usize, formula: Formula) -> Self {
        let truths = Self { formula: Rc::new(formula), size };
        if size > LARGEST_FORMULA { Self::given(truths.over(Interval::ALWAYS)) } else { truths }
    }
}

impl BitAnd for Truths {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self::new(self.size + other.size + 1, Formula::And(self, other))
    }
}

impl BitOr for Truths {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self::new(self.size + other.size + 1, Formula::Or(self, other))
    }
}

impl Not for Truths {
    type Output = Self;

    fn not(self) -> Self {
        Self::new(self.size + 1, Formula::Not(self))
    }
}
