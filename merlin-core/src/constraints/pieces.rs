use std::ops::Range;
use std::sync::Arc;

use super::interval::Cut;
use super::needs::Margins;
use super::reach::Reach;
use super::{Interval, context};
use crate::time::Duration;

/// A function of time in pieces, each lasting until the next begins, seen through a scope.
#[derive(Debug)]
pub(super) struct Pieces<T> {
    /// Where it has a value and has not been narrowed away.
    pub(super) scope: Interval,
    pub(super) reach: Reach,
    /// Whether nothing at all came before its first piece.
    is_fresh: bool,
    starts: Arc<Vec<(Duration, T)>>,
    /// Where the function begins. Arithmetic in a narrower scope drops the pieces before that scope.
    origin: Duration,
}

/// One piece, whole, though it may reach outside the scope.
pub(super) struct Piece<'a, T> {
    pub(super) extent: Interval,
    pub(super) value: &'a T,
    pub(super) previous: Option<&'a T>,
}

impl<T> Pieces<T> {
    /// The starts must not decrease. Of several pieces with one start, the last counts.
    #[track_caller]
    pub(super) fn new(scope: Interval, pieces: impl IntoIterator<Item = (Duration, T)>) -> Self {
        let mut starts: Vec<_> = pieces.into_iter().collect();
        assert!(starts.is_sorted_by_key(|piece| piece.0), "segments must be in order of time");
        starts.dedup_by(|later, earlier| {
            let replaces = later.0 == earlier.0;
            if replaces {
                std::mem::swap(later, earlier);
            }
            replaces
        });
        Self::shared(scope, Arc::new(starts))
    }

    /// The starts must increase.
    #[track_caller]
    pub(super) fn shared(scope: Interval, starts: Arc<Vec<(Duration, T)>>) -> Self {
        let covers = starts.first().is_some_and(|first| first.0 <= scope.start());
        assert!(covers, "a profile needs a value from the start of its scope");
        Self { scope, reach: Reach::of(scope), is_fresh: false, origin: starts[0].0, starts }
    }

    pub(super) fn narrow(&mut self, scope: Interval) {
        self.scope = self.scope.intersection(scope);
        self.reach = self.reach.during(scope);
    }

    /// Whether it begins later than the time of interest, so that what came before is unknown.
    pub(super) fn begins_late(&self) -> bool {
        !self.is_fresh && self.origin > self.reach.world().start()
    }

    pub(super) fn begin_afresh(&mut self) {
        self.is_fresh = true;
    }

    pub(super) fn origin(&self) -> Duration {
        self.origin
    }

    /// The parts of `window` that are asked about and have no value.
    pub(super) fn gaps(&self, window: Interval) -> impl Iterator<Item = Interval> {
        self.reach.domain().intersection(window).without(self.scope)
    }

    /// The pieces that share some time with the scope.
    pub(super) fn iter(&self) -> impl Iterator<Item = Piece<'_, T>> {
        self.reaching(self.scope)
    }

    /// The pieces that share some time with `window`, whether or not that is in the scope.
    pub(super) fn reaching(&self, window: Interval) -> impl Iterator<Item = Piece<'_, T>> {
        self.indices(window).map(|index| self.piece(index))
    }

    fn indices(&self, window: Interval) -> Range<usize> {
        let starts = &self.starts[..];
        let first = starts.partition_point(|piece| piece.0 <= window.start()).saturating_sub(1);
        let end = starts.partition_point(|piece| Cut::before(piece.0) < window.to);
        first..if window.is_empty() { first } else { end }
    }

    /// The piece at an instant in the scope. A rule that asks where data is lacking is not checked there.
    #[inline]
    pub(super) fn at(&self, time: Duration) -> Option<Piece<'_, T>> {
        if !self.scope.contains(time) {
            context::lacks(self.gaps(Interval::instant(time)));
            return None;
        }
        Some(self.piece(self.starts.partition_point(|piece| piece.0 <= time) - 1))
    }

    #[inline(always)]
    fn piece(&self, index: usize) -> Piece<'_, T> {
        let (start, value) = &self.starts[index];
        let to = self.starts.get(index + 1).map_or(self.scope.to, |next| Cut::before(next.0));
        let previous = index.checked_sub(1).map(|before| &self.starts[before].1);
        Piece { extent: Interval { from: Cut::before(*start), to }, value, previous }
    }

    /// A piece for each overlap of one of these with one of the other's, given its start.
    pub(super) fn zip<U, V>(
        &self,
        other: &Pieces<U>,
        mut combine: impl FnMut(Duration, &Piece<'_, T>, &Piece<'_, U>) -> V,
    ) -> Pieces<V> {
        let scope = self.scope.intersection(other.scope);
        let (mut lefts, mut rights) = (self.indices(scope), other.indices(scope));
        let mut pieces = Vec::with_capacity(lefts.len().max(rights.len()));
        while !lefts.is_empty() && !rights.is_empty() {
            let (left, right) = (self.piece(lefts.start), other.piece(rights.start));
            let start = left.extent.start().max(right.extent.start());
            pieces.push((start, combine(start, &left, &right)));
            lefts.start += usize::from(left.extent.to <= right.extent.to);
            rights.start += usize::from(right.extent.to <= left.extent.to);
        }
        let reach = self.reach.shared(other.reach);
        let is_fresh = self.is_fresh && other.is_fresh;
        Pieces {
            scope,
            reach,
            is_fresh,
            starts: Arc::new(pieces),
            origin: self.origin.max(other.origin),
        }
    }

    pub(super) fn map<U>(&self, mut convert: impl FnMut(&Piece<'_, T>) -> U) -> Pieces<U> {
        let pieces = self.iter().map(|piece| (piece.extent.start(), convert(&piece)));
        let starts = Arc::new(pieces.collect());
        Pieces {
            scope: self.scope,
            reach: self.reach,
            is_fresh: self.is_fresh,
            starts,
            origin: self.origin,
        }
    }

    /// Every piece `delay` later. What `hold` makes of the first fills the time that opens up,
    /// unless the function begins late, when that time is unknown.
    #[track_caller]
    pub(super) fn delayed(&self, delay: Duration, hold: impl Fn(&T) -> T) -> Self
    where
        T: Clone,
    {
        assert!(delay >= Duration::ZERO, "a profile cannot be delayed by a negative time");
        if self.scope.is_empty() {
            return self.clone();
        }
        let first = self.starts.first().filter(|first| first.0 >= self.scope.start() - delay);
        let held = first.map(|(start, value)| (*start, hold(value)));
        let reach = self.scope.shift(-delay - Duration::MICROSECOND, -delay);
        assert!(
            self.starts[0].0 <= self.origin.max(self.scope.start() - delay),
            "`delayed` needs the time before this profile's scope; call it before `during`"
        );
        let later = self
            .reaching(reach)
            .map(|piece| (piece.extent.start().saturating_add(delay), piece.value.clone()));
        let starts = Self::new(self.scope, held.into_iter().chain(later)).starts;
        let mut delayed = Self { starts, reach: self.reach.then(Margins::back(delay)), ..*self };
        if self.begins_late() {
            delayed.origin = self.origin.saturating_add(delay);
            delayed.scope.from = self.scope.from.max(Cut::before(delayed.origin));
        }
        delayed
    }
}

impl<T> Clone for Pieces<T> {
    fn clone(&self) -> Self {
        Self { starts: Arc::clone(&self.starts), ..*self }
    }
}
