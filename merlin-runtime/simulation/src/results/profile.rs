use std::any::Any;

use merlin_core::constraints::RealProfile;
use merlin_core::protocol::{ProfileKind, ResourceType, Segments};
use merlin_core::time::Duration;
use merlin_core::value::{AnyValue, Value, ValueMapper};

use super::Results;

/// One resource as a file holds it. To ask about its values, take [`Results::real`] or
/// [`Results::discrete`].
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
    /// The value, or for a real resource a [`Linear`](merlin_core::protocol::Linear).
    pub dynamics: &'a dyn AnyValue,
}

impl<'a> Profile<'a> {
    /// Its name, schema and kind.
    pub fn resource(self) -> &'a ResourceType {
        &self.results.header.catalog.resources[self.index]
    }

    /// There is none if the run halted in its first instant.
    pub(crate) fn stored(self) -> Option<&'a dyn Segments> {
        self.results.profiles[self.index].as_deref().filter(|stored| stored.len() > 0)
    }

    /// The same, with the curves of a real resource made into lines.
    fn written(self) -> Option<&'a dyn Segments> {
        let stored = self.stored()?;
        if self.resource().kind == ProfileKind::Discrete {
            return Some(stored);
        }
        Some(self.results.lines(self.index, || {
            let mut chords = stored.chords().expect("a real profile has chords");
            let mut lines = Vec::new();
            chords.feed(stored, &mut lines);
            chords.close(*self.results.window().end(), &mut lines);
            lines
        }))
    }

    /// Its segments, back to back. Only the last can have no length.
    ///
    /// A curve comes as lines that keep its tolerance.
    pub fn segments(self) -> impl ExactSizeIterator<Item = Segment<'a>> + DoubleEndedIterator {
        let written = self.written();
        (0..written.map_or(0, Segments::len)).map(move |index| {
            let written = written.expect("a profile with segments is stored");
            let (start, dynamics) = written.segment(index);
            let end = if index + 1 < written.len() {
                written.segment(index + 1).0
            } else {
                *self.results.window().end()
            };
            Segment { start, end, dynamics }
        })
    }

    /// The start and content of each segment, if they hold a `T`. Real resources hold
    /// [`Linear`](merlin_core::protocol::Linear).
    pub fn typed<T: ValueMapper>(self) -> Option<&'a [(Duration, T)]> {
        self.written().map_or(Some(&[]), |written| {
            (written as &dyn Any).downcast_ref::<Vec<_>>().map(Vec::as_slice)
        })
    }

    /// The value once all that happens at `time` has, or `None` outside the results. That of a
    /// curve is exact.
    pub fn at(self, time: Duration) -> Option<Value> {
        let stored = self.stored().filter(|_| self.results.window().contains(&time))?;
        if self.resource().kind == ProfileKind::Real {
            let curve =
                RealProfile::recorded(self.resource(), stored, self.results.window().into());
            return curve.at(time).map(Value::Real);
        }
        let (mut low, mut high) = (0, stored.len());
        while low < high {
            let middle = low.midpoint(high);
            if stored.segment(middle).0 <= time { low = middle + 1 } else { high = middle }
        }
        Some(Value::of(stored.segment(low.checked_sub(1)?).1))
    }
}

impl std::fmt::Debug for Segment<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}..{}: {}", self.start, self.end, Value::of(self.dynamics))
    }
}
