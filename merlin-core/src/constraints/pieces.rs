use std::rc::Rc;

use super::Interval;
use super::interval::Cut;
use crate::time::Duration;

/// A function of time in pieces, each lasting until the next begins, seen through a scope.
#[derive(Debug)]
pub(super) struct Pieces<T> {
    pub(super) scope: Interval,
    starts: Rc<Vec<(Duration, T)>>,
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
        let covers = starts.first().is_some_and(|first| first.0 <= scope.start());
        assert!(covers, "a profile needs a value from the start of its scope");
        Self { scope, origin: starts[0].0, starts: Rc::new(starts) }
    }

    pub(super) fn during(&self, scope: Interval) -> Self {
        Self { scope: self.scope.intersection(scope), starts: Rc::clone(&self.starts), ..*self }
    }

    /// The pieces that share some time with the scope.
    pub(super) fn iter(&self) -> impl Iterator<Item = Piece<'_, T>> {
        self.reaching(self.scope)
    }

    /// The pieces that share some time with `window`, whether or not that is in the scope.
    pub(super) fn reaching(&self, window: Interval) -> impl Iterator<Item = Piece<'_, T>> {
        let starts = &self.starts[..];
        let first = starts.partition_point(|piece| piece.0 <= window.start()).saturating_sub(1);
        let end = starts.partition_point(|piece| Cut::before(piece.0) < window.to);
        (first..if window.is_empty() { first } else { end }).map(move |index| {
            let (start, value) = &starts[index];
            let to = starts.get(index + 1).map_or(self.scope.to, |next| Cut::before(next.0));
            let previous = index.checked_sub(1).map(|before| &starts[before].1);
            Piece { extent: Interval { from: Cut::before(*start), to }, value, previous }
        })
    }

    pub(super) fn at(&self, time: Duration) -> Option<Piece<'_, T>> {
        self.reaching(self.scope.intersection((time..=time).into())).next()
    }

    /// A piece for each overlap of one of these with one of the other's, given its start.
    pub(super) fn zip<U, V>(
        &self,
        other: &Pieces<U>,
        combine: impl Fn(Duration, &Piece<'_, T>, &Piece<'_, U>) -> V,
    ) -> Pieces<V> {
        let scope = self.scope.intersection(other.scope);
        let mut lefts = self.reaching(scope).peekable();
        let mut rights = other.reaching(scope).peekable();
        let mut pieces = Vec::new();
        while let (Some(left), Some(right)) = (lefts.peek(), rights.peek()) {
            let common = left.extent.intersection(right.extent);
            pieces.push((common.start(), combine(common.start(), left, right)));
            lefts.next_if(|piece| piece.extent.to == common.to);
            rights.next_if(|piece| piece.extent.to == common.to);
        }
        Pieces { scope, starts: Rc::new(pieces), origin: self.origin.max(other.origin) }
    }

    pub(super) fn map<U>(&self, convert: impl Fn(&T) -> U) -> Pieces<U> {
        let pieces = self.iter().map(|piece| (piece.extent.start(), convert(piece.value)));
        Pieces { scope: self.scope, starts: Rc::new(pieces.collect()), origin: self.origin }
    }

    /// Every piece `delay` later. What `hold` makes of the first fills the time that opens up.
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
        Self { origin: self.origin, ..Self::new(self.scope, held.into_iter().chain(later)) }
    }
}

impl<T> Clone for Pieces<T> {
    fn clone(&self) -> Self {
        self.during(self.scope)
    }
}
