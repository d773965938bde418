//! Resources that show what another one was.

use std::sync::Arc;

use super::{Discrete, Handle};
use crate::builder::{self, Builder};
use crate::protocol::{Expiring, Querier, Resource};
use crate::time::Duration;
use crate::value::ValueMapper;

impl Builder {
    /// Adds a copy of `source` that runs `by` behind it, recorded under `name`.
    ///
    /// Until then it holds the value that `source` has while the model is built.
    ///
    /// # Panics
    /// If `by` is negative.
    #[track_caller]
    pub fn delayed<S: Handle<Value: PartialEq + Sync>>(
        &mut self,
        name: impl AsRef<str>,
        source: S,
        by: Duration,
    ) -> <S::Plain as Handle>::Plain {
        assert!(
            by >= Duration::ZERO,
            "`{}` cannot be delayed by a negative time ({by})",
            name.as_ref()
        );
        source.delayed(name.as_ref(), by).recorded(name.as_ref())
    }

    /// Adds the value that `source` had at the last multiple of `period`, recorded under `name`.
    ///
    /// Each sample is taken after all else that happens at its instant.
    ///
    /// # Panics
    /// If `period` is not above zero.
    #[track_caller]
    pub fn sampled<S: Handle<Value: PartialEq>>(
        &mut self,
        name: impl AsRef<str>,
        source: S,
        period: Duration,
    ) -> Discrete<S::Value> {
        let name = name.as_ref();
        let sampler = SampleAndHold { source, period: positive(name, period) };
        Discrete::from(builder::derive(Some(name), sampler, |value| value)).recorded(name)
    }
}

#[track_caller]
pub(super) fn positive(name: &str, period: Duration) -> Duration {
    assert!(period > Duration::ZERO, "the period of `{name}` must be above zero, not {period}");
    period
}

/// The first multiple of `period` after `time`.
pub(super) fn next_multiple(time: Duration, period: Duration) -> Duration {
    (time - time % period).saturating_add(period)
}

struct SampleAndHold<S> {
    source: S,
    period: Duration,
}

impl<S: Handle> Resource for SampleAndHold<S> {
    type Dynamics = S::Value;

    fn dynamics(&self, query: &mut dyn Querier, held: Option<&S::Value>) -> Expiring<S::Value> {
        let now = query.now();
        let held = held.filter(|_| now % self.period != Duration::ZERO).cloned();
        let value = held.unwrap_or_else(|| self.source.value(query));
        Expiring { value, expiry: Some(next_multiple(now, self.period)) }
    }
}

/// `source` as it was `by` ago, and `before` until then.
#[track_caller]
pub(super) fn delay_line<T: ValueMapper + PartialEq + Sync>(
    name: &str,
    source: Discrete<T>,
    by: Duration,
    before: T,
) -> Discrete<T> {
    builder::derive(Some(name), DelayLine { source, by, before }, |(shown, _)| shown).into()
}

struct DelayLine<T> {
    source: Discrete<T>,
    by: Duration,
    before: T,
}

/// Values on their way, in order, each with the time at which it is due.
///
/// Every evaluation copies the memory, so it is kept in shared batches. Each is merged into the one
/// before it on reaching that one's size, which keeps their number logarithmic.
type Batches<T> = Vec<Arc<Vec<(Duration, T)>>>;

impl<T: ValueMapper + PartialEq + Sync> Resource for DelayLine<T> {
    /// The value shown, and those to come.
    type Dynamics = (T, Batches<T>);

    fn dynamics(
        &self,
        query: &mut dyn Querier,
        last: Option<&Self::Dynamics>,
    ) -> Expiring<Self::Dynamics> {
        let now = query.now();
        let (mut shown, mut batches) =
            last.cloned().unwrap_or_else(|| (self.before.clone(), Vec::new()));
        let arrived = |batch: &[(Duration, T)]| batch.partition_point(|(due, _)| *due <= now);
        batches.retain(|batch| {
            let (past, coming) = batch.split_at(arrived(batch));
            if let Some((_, value)) = past.last() {
                shown.clone_from(value);
            }
            !coming.is_empty()
        });

        let newest = self.source.node().query(query);
        if self.by == Duration::ZERO {
            shown.clone_from(newest);
        } else if batches.last().and_then(|batch| batch.last()).map_or(&shown, |(_, value)| value)
            != newest
        {
            let mut batch = vec![(now.saturating_add(self.by), newest.clone())];
            while let Some(earlier) = batches.pop_if(|earlier| earlier.len() <= batch.len()) {
                batch.splice(..0, earlier[arrived(&earlier)..].iter().cloned());
            }
            batches.push(Arc::new(batch));
        }
        let expiry = batches.first().map(|batch| batch[arrived(batch)].0);
        Expiring { value: (shown, batches), expiry }
    }
}
