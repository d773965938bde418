//! The one test of whether a plan has got worse by a rule.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Included, Unbounded};

use merlin_core::constraints::{Interval, Reading, Violation, Windows};
use merlin_core::time::Duration;
use merlin_core::value::Value;

use crate::check::Finding;

/// A worst value has not changed unless it moves by more than this share of its size.
const ROUNDING: f64 = 1e-12;

/// How one constraint's verdict differs between two runs. A waived violation counts as none.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RuleChange {
    /// The constraint's name.
    pub name: String,
    /// Whether a plan that breaks it still passes.
    pub is_warning: bool,
    /// The second run's violations that reach into times when the first had fewer, or none.
    pub gained: Vec<ViolationChange>,
    /// The first run's violations that reach into times when the second is known to have fewer.
    pub lost: Vec<ViolationChange>,
    /// Where both runs break the rule, and the second goes further beyond the limit.
    pub worsened: Vec<WorstChange>,
    /// Where both do, and the second goes less far.
    pub eased: Vec<WorstChange>,
    /// Why the second run could not be checked, if the first could be at such a time.
    pub unchecked: Option<String>,
    /// How many violations are waived in the first run, and how many in the second.
    pub waived: [usize; 2],
}

/// A violation that one run has and the other lacks, wholly or in part.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ViolationChange {
    /// The whole violation. Its activities are those of its own run.
    pub violation: Violation,
    /// The parts of it that the other run lacks, in order.
    pub times: Vec<Interval>,
    /// Whether the other run does break the rule in those parts, under a waiver.
    pub is_waived: bool,
}

/// The worst values of violations that overlap in two runs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WorstChange {
    /// The worst value in the first run.
    pub before: Reading,
    /// The worst value in the second run.
    pub after: Reading,
}

impl RuleChange {
    /// Compares what one constraint made of one window before and after some edits, as
    /// [`Resimulation::check_during`](crate::Resimulation::check_during) gives it.
    ///
    /// For runs whose windows may differ, take a [`Diff`](super::Diff).
    pub fn new(before: &Finding, after: &Finding) -> Self {
        Self::by_date(before, after, Duration::ZERO, always())
    }

    /// `offset` makes the first run's times into the second's, and `simulated` is the second's window.
    pub(super) fn by_date(
        before: &Finding,
        after: &Finding,
        offset: Duration,
        simulated: Interval,
    ) -> Self {
        let (old, new) = (Verdict::of(before, offset), Verdict::of(after, Duration::ZERO));
        let is_newly_unchecked =
            (new.unchecked.clone() & !old.unchecked.clone()).iter().next().is_some();
        let checked = !new.unchecked.clone() & union([simulated]);
        let mut change = Self {
            name: after.name.clone(),
            is_warning: after.is_warning,
            // Where the first run is not known to break the rule, the doubt counts against the second.
            gained: parts_in(&new.violations, new.outnumbers(&old), &old.waived),
            lost: parts_in(&old.violations, old.outnumbers(&new) & checked, &new.waived),
            worsened: Vec::new(),
            eased: Vec::new(),
            unchecked: after.error.clone().filter(|_| is_newly_unchecked),
            waived: [before.waived.len(), after.waived.len()],
        };
        change.compare_worst(&old.violations, &new.violations);
        change
    }

    /// Whether the second run breaks the rule at a time when the first kept it, has a worse worst
    /// value, or can no longer be checked. A warning is never worse.
    pub fn is_worse(&self) -> bool {
        let is_no_worse =
            self.gained.is_empty() && self.worsened.is_empty() && self.unchecked.is_none();
        !self.is_warning && !is_no_worse
    }

    pub(super) fn is_empty(&self) -> bool {
        [&self.gained, &self.lost].iter().all(|list| list.is_empty())
            && [&self.worsened, &self.eased].iter().all(|list| list.is_empty())
            && self.unchecked.is_none()
            && self.waived[0] == self.waived[1]
    }

    /// Compares the two runs within each chain of violations that overlap.
    fn compare_worst(&mut self, before: &[Violation], after: &[Violation]) {
        let mut all =
            Vec::from_iter(before.iter().map(|it| (it, 0)).chain(after.iter().map(|it| (it, 1))));
        all.sort_by_key(|(violation, _)| {
            (violation.window.start(), !violation.window.includes_start())
        });
        let end_of = |window: Interval| (window.end(), window.includes_end());
        let mut rest = all.into_iter().peekable();
        while let Some(&(first, _)) = rest.peek() {
            let (mut furthest, mut worst) = (first.window, [Worst::new(), Worst::new()]);
            while let Some((violation, run)) =
                rest.next_if(|(next, _)| !next.window.intersection(furthest).is_empty())
            {
                furthest = std::cmp::max_by_key(furthest, violation.window, |it| end_of(*it));
                for reading in violation.worst.iter().chain(&violation.other_worst) {
                    let excess = Excess::of(reading).unwrap_or(Excess::unmeasured(reading));
                    let side = (excess.reading.quantity.as_str(), excess.is_above);
                    let known = worst[run].entry(side).or_insert(excess);
                    if excess.exceeds(*known) {
                        *known = excess;
                    }
                }
            }
            self.compare_chain(&worst);
        }
    }

    fn compare_chain(&mut self, [before, after]: &[Worst<'_>; 2]) {
        for (side, new) in after {
            let change = |old: &Excess<'_>| WorstChange {
                before: old.reading.clone(),
                after: new.reading.clone(),
            };
            match before.get(side) {
                Some(old) if new.exceeds(*old) => self.worsened.push(change(old)),
                Some(old) if old.exceeds(*new) => self.eased.push(change(old)),
                Some(_) => {}
                // A rule that was already broken must not hide that another of its limits now is.
                None => self.worsened.extend(before.values().next().map(change)),
            }
        }
    }
}

/// A finding, with its times made those of the second run.
struct Verdict {
    violations: Vec<Violation>,
    waived: Vec<Interval>,
    unchecked: Windows,
}

impl Verdict {
    fn of(finding: &Finding, offset: Duration) -> Self {
        let moved = |window: &Interval| window.shift(offset, offset);
        let mut violations = finding.violations.clone();
        for violation in &mut violations {
            violation.window = moved(&violation.window);
            for worst in violation.worst.iter_mut().chain(&mut violation.other_worst) {
                worst.time += offset;
            }
        }
        let is_never_checked = finding.error.is_some() && finding.unchecked.is_empty();
        Self {
            violations,
            waived: union(finding.waived.iter().map(|(it, _)| moved(&it.window))).iter().collect(),
            unchecked: union(
                finding.unchecked.iter().map(moved).chain(is_never_checked.then(always)),
            ),
        }
    }

    /// Where it has more violations at once than the other. One that lies within another is no less new.
    fn outnumbers(&self, other: &Self) -> Windows {
        // Each key is a time, and whether the change comes just after that instant.
        let mut changes = BTreeMap::<(Duration, bool), i64>::new();
        for (verdict, sign) in [(self, 1), (other, -1)] {
            for Violation { window, .. } in &verdict.violations {
                *changes.entry((window.start(), !window.includes_start())).or_default() += sign;
                *changes.entry((window.end(), window.includes_end())).or_default() -= sign;
            }
        }
        let (mut lead, mut ahead) = (0, Vec::new());
        for ((&(from, is_open), change), &(to, is_closed)) in
            changes.iter().zip(changes.keys().skip(1))
        {
            lead += change;
            let start = if is_open { Excluded(from) } else { Included(from) };
            let end = if is_closed { Included(to) } else { Excluded(to) };
            ahead.extend((lead > 0).then(|| Interval::new(start, end)));
        }
        union(ahead)
    }
}

fn always() -> Interval {
    Interval::new(Unbounded, Unbounded)
}

fn union(intervals: impl IntoIterator<Item = Interval>) -> Windows {
    Windows::new(always(), intervals)
}

/// The violations that have a part in these windows.
fn parts_in(
    violations: &[Violation],
    windows: Windows,
    waived: &[Interval],
) -> Vec<ViolationChange> {
    let windows = Vec::from_iter(windows.iter());
    let changes = violations.iter().filter_map(|violation| {
        let times = Vec::from_iter(overlaps(&windows, violation.window));
        let is_waived = times.iter().all(|part| overlaps(waived, *part).eq([*part]));
        (!times.is_empty()).then(|| ViolationChange {
            violation: violation.clone(),
            times,
            is_waived,
        })
    });
    changes.collect()
}

/// What a window shares with each of some intervals, which are in order and apart.
fn overlaps(intervals: &[Interval], window: Interval) -> impl Iterator<Item = Interval> {
    let first = intervals.partition_point(|interval| interval.end() < window.start());
    let near =
        intervals[first..].iter().take_while(move |interval| interval.start() <= window.end());
    near.map(move |interval| interval.intersection(window)).filter(|part| !part.is_empty())
}

/// The reading furthest beyond its limit, for each quantity that a rule compares and each side of it.
type Worst<'a> = BTreeMap<(&'a str, bool), Excess<'a>>;

/// How far a reading is beyond its limit, if both are numbers.
pub(crate) fn excess(reading: &Reading) -> Option<f64> {
    Excess::of(reading).map(|excess| excess.amount)
}

/// How far a reading is beyond its limit.
#[derive(Clone, Copy)]
struct Excess<'a> {
    reading: &'a Reading,
    is_above: bool,
    amount: f64,
    noise: f64,
}

impl<'a> Excess<'a> {
    fn of(reading: &'a Reading) -> Option<Self> {
        // A tally's reading gives its durations as text.
        let number = |value: &Value| match value {
            Value::String(text) => text.parse().ok().map(Duration::as_secs_f64),
            other => other.as_f64(),
        };
        let (value, limit) = (number(&reading.value)?, number(reading.limit.as_ref()?)?);
        Some(Self {
            reading,
            is_above: value > limit,
            amount: (value - limit).abs(),
            noise: ROUNDING * value.abs().max(limit.abs()),
        })
    }

    /// That of a value such as a mode, which is wrong but by no amount.
    fn unmeasured(reading: &'a Reading) -> Self {
        Self { reading, is_above: false, amount: 0.0, noise: 0.0 }
    }

    fn exceeds(self, other: Self) -> bool {
        self.amount > other.amount + self.noise.max(other.noise)
    }
}
