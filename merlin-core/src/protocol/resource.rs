use super::Querier;
use crate::time::Duration;
use crate::value::restoring::restored;
use crate::value::{AnyValue, DecodeError, ValueMapper};

/// A value worked out from cells and other resources.
///
/// A driver may keep the answer until something that it read changes or its expiry comes, and may
/// ask again at any time. A closure over a [`Querier`] is a resource that never expires by itself.
pub trait Resource: 'static {
    /// The value, with whatever says how it moves.
    type Dynamics: ValueMapper;

    /// The present dynamics. A panic here is a fault.
    ///
    /// A resource that was given memory gets its own answer from the end of an earlier instant as
    /// `settled`, and `None` during the first instant. Any other always gets `None`.
    fn dynamics(
        &self,
        query: &mut dyn Querier,
        settled: Option<&Self::Dynamics>,
    ) -> Expiring<Self::Dynamics>;
}

impl<T: ValueMapper, F: Fn(&mut dyn Querier) -> T + 'static> Resource for F {
    type Dynamics = T;

    fn dynamics(&self, query: &mut dyn Querier, _: Option<&T>) -> Expiring<T> {
        Expiring { value: self(query), expiry: None }
    }
}

/// A value and the end of its validity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Expiring<T> {
    /// The value.
    pub value: T,
    /// The first instant at which it no longer holds though no input has changed, if any.
    pub expiry: Option<Duration>,
}

/// A [`Resource`] with room for its last answer and its memory.
pub trait Derivation {
    /// Works the value out afresh. Gives the instant, later than now, at which it expires or else
    /// [`Duration::MAX`], and whether the value may differ from the one before.
    fn evaluate(&mut self, query: &mut dyn Querier) -> (Duration, bool);

    /// What the last evaluation gave, as [`Querier::get`] returns it.
    ///
    /// # Panics
    /// If there has been none.
    fn value(&self) -> &dyn AnyValue;

    /// Commits the last evaluation to memory. For a resource with memory, a driver evaluates and
    /// settles it at the end of the first instant, and of each in which its value may have changed.
    fn settle(&mut self);

    /// What was last settled.
    fn memory(&self) -> Option<&dyn AnyValue>;

    /// Puts back what [`memory`](Self::memory) gave, typed or as a [`Value`](crate::value::Value).
    fn restore(&mut self, memory: Option<&dyn AnyValue>) -> Result<(), DecodeError>;
}

pub(crate) struct Derived<R: Resource, V> {
    resource: R,
    view: V,
    present: Option<R::Dynamics>,
    settled: Option<R::Dynamics>,
}

impl<R: Resource, V: 'static + Fn(&R::Dynamics) -> &dyn AnyValue> Derived<R, V> {
    pub(crate) fn boxed(resource: R, view: V) -> Box<dyn Derivation> {
        Box::new(Self { resource, view, present: None, settled: None })
    }
}

impl<R: Resource, V: Fn(&R::Dynamics) -> &dyn AnyValue> Derivation for Derived<R, V> {
    fn evaluate(&mut self, query: &mut dyn Querier) -> (Duration, bool) {
        let new = self.resource.dynamics(query, self.settled.as_ref());
        let soonest = |at: Duration| at.max(query.now().saturating_add(Duration::MICROSECOND));
        let expiry = new.expiry.map_or(Duration::MAX, soonest);
        let last = self.present.as_ref().or(self.settled.as_ref());
        let has_changed = !last.is_some_and(|last| last.is_same(&new.value));
        if has_changed {
            self.present = Some(new.value);
        }
        (expiry, has_changed)
    }

    fn value(&self) -> &dyn AnyValue {
        let dynamics = self.present.as_ref().or(self.settled.as_ref());
        (self.view)(dynamics.expect("the driver evaluates a resource before reading it"))
    }

    fn settle(&mut self) {
        if self.present.is_some() {
            self.settled = self.present.take();
        }
    }

    fn memory(&self) -> Option<&dyn AnyValue> {
        Some(self.settled.as_ref()?)
    }

    fn restore(&mut self, memory: Option<&dyn AnyValue>) -> Result<(), DecodeError> {
        self.present = None;
        self.settled = memory.map(restored).transpose()?;
        Ok(())
    }
}
