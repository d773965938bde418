use std::any::Any;

use merlin_core::time::Duration;
use merlin_core::value::ValueMapper;

use crate::client::Clock;
use crate::persist::persist;
use crate::{Read, Signal, Update};

/// Every sample of a signal, kept in memory. [`Network::log`](crate::Network::log) makes one.
#[derive(Clone, Debug)]
pub struct Logger<U: Signal> {
    samples: Vec<U::Data>,
    clock: Clock,
    period: u64,
}

impl<U: Signal> Logger<U> {
    pub(crate) fn new(base: Duration, period: u64) -> Self {
        Self { samples: Vec::new(), clock: Clock { origin: Duration::ZERO, base }, period }
    }

    /// The samples, oldest first.
    pub fn samples(&self) -> &[U::Data] {
        &self.samples
    }

    /// For each sample, the time at which it was taken.
    pub fn times(&self) -> impl ExactSizeIterator<Item = Duration> {
        (0..self.samples.len()).map(|index| self.clock.time(index as u64 * self.period))
    }
}

impl<U: Signal> Update for Logger<U> {
    type Inputs = (U,);
    type Outputs = ();
}

impl<U: Signal> Read<U> for Logger<U> {
    #[inline]
    fn read(&mut self, sample: &U::Data) {
        self.samples.push(sample.clone());
    }
}

persist!([U: Signal<Data: ValueMapper>] Logger<U>: samples);

/// Reaches into a logger whose signal is erased.
pub(crate) struct LogAccess {
    pub truncate: fn(&mut dyn Any, u64),
    #[cfg(feature = "export")]
    pub sample: fn(&dyn Any, usize) -> Option<&dyn merlin_core::value::AnyValue>,
}

impl LogAccess {
    pub(crate) fn of<U: Signal<Data: ValueMapper>>() -> Self {
        const TYPED: &str = "the client is a logger of this signal";
        Self {
            truncate: |logger, length| {
                logger.downcast_mut::<Logger<U>>().expect(TYPED).samples.truncate(length as usize);
            },
            #[cfg(feature = "export")]
            sample: |logger, index| {
                Some(logger.downcast_ref::<Logger<U>>().expect(TYPED).samples.get(index)?)
            },
        }
    }
}
