use std::any::Any;

use merlin_core::protocol::{Linear, ResourceType, Segments};
use merlin_core::time::Duration;
use merlin_core::value::{AnyValue, Value, ValueMapper};

use super::Results;

/// One resource over time.
#[derive(Clone, Copy, Debug)]
pub struct Profile<'a> {
    pub(super) results: &'a Results,
    pub(crate) index: usize,
}

/// A stretch of a profile.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Segment<'a> {
    /// Its first instant.
    pub start: Duration,
    /// Where the next one starts, or the results end.
    pub end: Duration,
    /// The value, or for a real resource a [`Linear`].
    pub dynamics: &'a dyn AnyValue,
}

impl<'a> Profile<'a> {
    /// Its name, schema and kind.
    pub fn resource(self) -> &'a ResourceType {
        &self.results.header.catalog.resources[self.index]
    }

    /// There is none if the run halted in its first instant.
    pub(crate) fn stored(self) -> Option<&'a dyn Segments> {
        self.results.profiles[self.index].as_deref()
    }

    /// Its segments, back to back. Only the last can have no length.
    pub fn segments(self) -> impl ExactSizeIterator<Item = Segment<'a>> + DoubleEndedIterator {
        (0..self.stored().map_or(0, Segments::len)).map(move |index| self.segment(index))
    }

    fn segment(self, index: usize) -> Segment<'a> {
        let stored = self.stored().expect("a profile with segments is stored");
        let (start, dynamics) = stored.segment(index);
        let end = if index + 1 < stored.len() {
            stored.segment(index + 1).0
        } else {
            self.results.conclusion.end
        };
        Segment { start, end, dynamics }
    }

    /// The start and content of each segment, if they hold a `T`. Real resources hold [`Linear`].
    pub fn typed<T: ValueMapper>(self) -> Option<&'a [(Duration, T)]> {
        self.stored().map_or(Some(&[]), |stored| {
            (stored as &dyn Any).downcast_ref::<Vec<_>>().map(Vec::as_slice)
        })
    }

    /// The value once all that happens at `time` has, or `None` outside the results.
    pub fn at(self, time: Duration) -> Option<Value> {
        let stored = self.stored().filter(|_| self.results.window().contains(&time))?;
        let (mut low, mut high) = (0, stored.len());
        while low < high {
            let middle = low.midpoint(high);
            if stored.segment(middle).0 <= time { low = middle + 1 } else { high = middle }
        }
        let (start, dynamics) = stored.segment(low.checked_sub(1)?);
        Some(match (dynamics as &dyn Any).downcast_ref::<Linear>() {
            Some(line) => Value::Real(line.after(time - start)),
            None => Value::of(dynamics),
        })
    }
}

impl std::fmt::Debug for Segment<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}..{}: {}", self.start, self.end, Value::of(self.dynamics))
    }
}
