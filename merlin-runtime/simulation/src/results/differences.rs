//! Where the resources of two runs differ. Runs are compared by date, wherever each counts from.

use merlin_core::constraints::{Interval, RealProfile};
use merlin_core::protocol::{ProfileKind, Segments};
use merlin_core::time::Duration;
use merlin_core::value::{Shape, Value};

use super::{Profile, Results};

/// Two curves agree if they are closer than this share of their size. The same curve, worked out from
/// another instant, differs by rounding.
const ROUNDING: f64 = 1e-12;

/// Where one resource differs between two runs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ResourceChange {
    /// Its name.
    pub name: String,
    /// Where the runs part. Curves that drift apart still have the same value at this instant.
    pub first: Difference,
    /// Where they are furthest apart, if it holds numbers.
    pub largest: Option<Difference>,
}

/// The values of one resource in two runs, at one date.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The date, as a time of the second run.
    pub time: Duration,
    /// The value in the first run, unless that has no such resource.
    pub before: Option<Value>,
    /// The value in the second run, unless that has no such resource.
    pub after: Option<Value>,
}

impl Difference {
    /// How much higher the second value is, if both are numbers.
    pub fn amount(&self) -> Option<f64> {
        match (self.before.as_ref()?, self.after.as_ref()?) {
            // Large whole numbers can differ by less than a float can tell.
            (Value::Int(before), Value::Int(after)) => Some(after.saturating_sub(*before) as f64),
            (before, after) => Some(after.as_f64()? - before.as_f64()?),
        }
    }
}

/// Two runs on one time line, which is that of the run with the earlier zero.
struct Pair<'a> {
    runs: [&'a Results; 2],
    /// Where on that line each run's own zero lies.
    zeros: [Duration; 2],
    /// The first and the last instant to compare.
    start: Duration,
    end: Duration,
}

impl Results {
    /// What must be added to a time of `other` to give the same date in these results.
    pub(crate) fn offset_of(&self, other: &Self) -> Duration {
        Duration::between(self.header.epoch, other.header.epoch)
    }

    /// The resources that differ from those of `before` within a window, the earliest first.
    pub(crate) fn resource_changes(&self, before: &Self, window: Interval) -> Vec<ResourceChange> {
        let offset = self.offset_of(before);
        let zeros = [offset.max(Duration::ZERO), (-offset).max(Duration::ZERO)];
        let (mut start, mut end) = (window.start() + zeros[1], window.end() + zeros[1]);
        for (run, zero) in [before, self].into_iter().zip(zeros) {
            // A fault cuts its instant short, before the resources are recorded.
            let cut = if run.fault().is_some() { Duration::MICROSECOND } else { Duration::ZERO };
            start = start.max(*run.window().start() + zero);
            end = end.min(*run.window().end() - cut + zero);
        }
        if start > end {
            return Vec::new();
        }
        let pair = Pair { runs: [before, self], zeros, start, end };
        let gone =
            before.header.written_resources().filter(|(_, it)| self.profile(&it.name).is_none());
        let resources = self.header.written_resources().chain(gone);
        let mut changes = Vec::from_iter(resources.filter_map(|(_, it)| pair.change_of(&it.name)));
        changes.sort_by_key(|change| change.first.time);
        changes
    }
}

impl Pair<'_> {
    fn change_of(&self, name: &str) -> Option<ResourceChange> {
        let profiles = self.runs.map(|run| run.profile(name));
        let at = |time: Duration| {
            let [before, after] = [0, 1].map(|run| profiles[run]?.at(time - self.zeros[run]));
            Difference { time: time - self.zeros[1], before, after }
        };
        let [Some(before), Some(after)] = profiles else {
            return Some(ResourceChange {
                name: name.into(),
                first: at(self.start),
                largest: None,
            });
        };
        let starts = self.starts([before.stored()?, after.stored()?]);
        if [before, after].iter().any(|it| it.resource().kind == ProfileKind::Real) {
            let curves = [self.curve(before, self.zeros[0])?, self.curve(after, self.zeros[1])?];
            let [first, largest] = self.parting_and_widest(curves, &starts)?.map(at);
            return Some(ResourceChange { name: name.into(), first, largest: Some(largest) });
        }

        let mut differences = starts.into_iter().map(at).filter(|it| it.before != it.after);
        let first = differences.next()?;
        let mut largest = None;
        if matches!(after.resource().schema.shape, Shape::Real | Shape::Int | Shape::Duration) {
            let size = |difference: &Difference| difference.amount().map(f64::abs);
            let wider = |best, next| if size(&next) > size(&best) { next } else { best };
            largest = Some(differences.fold(first.clone(), wider)).filter(|it| size(it).is_some());
        }
        Some(ResourceChange { name: name.into(), first, largest })
    }

    /// The first instant, and each later one at which a segment of either run starts.
    fn starts(&self, stored: [&dyn Segments; 2]) -> Vec<Duration> {
        let mut starts = vec![self.start];
        for (segments, zero) in stored.into_iter().zip(self.zeros) {
            let own = (0..segments.len()).map(|index| segments.segment(index).0 + zero);
            starts.extend(own.filter(|time| (self.start..=self.end).contains(time)));
        }
        starts.sort();
        starts.dedup();
        starts
    }

    fn curve(&self, profile: Profile<'_>, zero: Duration) -> Option<RealProfile> {
        let segments = profile.stored()?;
        let scope = (segments.segment(0).0..=self.end).into();
        let curve = RealProfile::recorded(profile.resource(), segments, scope);
        Some(if zero == Duration::ZERO { curve } else { curve.delayed(zero) })
    }

    /// The start of the first piece in which two curves differ, and the instant of their widest gap.
    fn parting_and_widest(
        &self,
        curves: [RealProfile; 2],
        starts: &[Duration],
    ) -> Option<[Duration; 2]> {
        let gap = curves[1].clone() - curves[0].clone();
        let lasts = starts[1..].iter().map(|next| *next - Duration::MICROSECOND).chain([self.end]);
        let (mut parting, mut widest, mut width) = (None, self.start, 0.0);
        for (&first, last) in starts.iter().zip(lasts) {
            let piece = gap.during(first..=last);
            let mut extremes = Vec::from_iter([piece.min(), piece.max()].into_iter().flatten());
            extremes.retain(|extreme| extreme.value != 0.0);
            extremes.sort_by_key(|extreme| extreme.time);
            for extreme in extremes {
                let times = [first, extreme.time, last];
                let values = curves.iter().flat_map(|curve| times.map(|time| curve.at(time)));
                let noise = ROUNDING * values.flatten().fold(0.0, |size, it| it.abs().max(size));
                // A gap that stays as it is has its widest point where it is first reached.
                if extreme.value.abs() > width + noise {
                    parting.get_or_insert(first);
                    (widest, width) = (extreme.time, extreme.value.abs());
                }
            }
        }
        Some([parting?, widest])
    }
}
