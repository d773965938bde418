//! Typed handles on the raw parts of a model, for cells, resources and conditions of your own.
//!
//! Stock resources are built on these. Each is a small `Copy` value that works only in the
//! simulation that built it.

use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::panic::Location;

use crate::context;
use crate::protocol::{CellType, NodeId, Querier, TopicId};
use crate::value::restoring::{answered, replayed};
use crate::value::{AnyValue, ValueMapper};

/// A cell or a derived resource that holds a `T`.
pub struct Node<T> {
    id: NodeId,
    holds: PhantomData<fn() -> T>,
}

impl<T: ValueMapper> Node<T> {
    pub(crate) fn new(id: NodeId) -> Self {
        Self { id, holds: PhantomData }
    }

    /// What a driver knows it by.
    pub fn id(self) -> NodeId {
        self.id
    }

    /// Looks at the value from a task, or while the model is built. `look` cannot use other handles.
    #[inline]
    #[track_caller]
    pub fn read<R>(self, look: impl FnOnce(&T) -> R) -> R {
        let (mut look, mut seen) = (Some(look), None);
        context::read(self.id, &mut |value| {
            seen = look.take().map(|look| match (value as &dyn Any).downcast_ref() {
                Some(value) => look(value),
                None => look(&replayed(value)),
            });
        });
        seen.expect("a read gives a value")
    }

    /// The value, for a [`Resource`](crate::protocol::Resource) or a
    /// [`Condition`](crate::protocol::Condition).
    #[inline]
    pub fn query(self, query: &mut dyn Querier) -> &T {
        Self::typed(query.get(self.id))
    }

    /// See [`Querier::get_for_key`].
    pub(crate) fn query_for_key(self, query: &mut dyn Querier, key: u64) -> &T {
        Self::typed(query.get_for_key(self.id, key))
    }

    #[inline]
    fn typed(value: &dyn Any) -> &T {
        value.downcast_ref().expect("a node holds the type of its handle")
    }
}

/// A stream of events of type `E`. Any number of cells may follow it, and results may list it.
pub struct Topic<E> {
    id: TopicId,
    carries: PhantomData<fn(E)>,
}

impl<E: 'static> Topic<E> {
    pub(crate) fn new(id: TopicId) -> Self {
        Self { id, carries: PhantomData }
    }

    pub(crate) fn id(self) -> TopicId {
        self.id
    }

    /// Sends an event from the running task.
    #[inline]
    #[track_caller]
    pub fn emit(self, event: E) {
        context::emit(self.id, &event, Location::caller());
    }
}

/// A cell of a [`CellType`] of your own. It dereferences to the [`Node`] that holds its state.
pub struct CellRef<C: CellType> {
    pub(crate) node: Node<C::State>,
    pub(crate) topic: Topic<C::Effect>,
}

impl<C: CellType> CellRef<C> {
    /// Changes the cell from the running task.
    #[inline]
    #[track_caller]
    pub fn emit(self, effect: C::Effect) {
        self.topic.emit(effect);
    }

    /// The topic on which its effects travel.
    pub fn topic(self) -> Topic<C::Effect> {
        self.topic
    }
}

impl<C: CellType> Deref for CellRef<C> {
    type Target = Node<C::State>;

    fn deref(&self) -> &Self::Target {
        &self.node
    }
}

/// Derives would ask the same of the type parameter, which a handle does not hold.
macro_rules! handle {
    ($name:ident<$parameter:ident $(: $bound:path)?>, $shown:ident) => {
        impl<$parameter $(: $bound)?> Clone for $name<$parameter> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<$parameter $(: $bound)?> Copy for $name<$parameter> {}

        impl<$parameter $(: $bound)?> fmt::Debug for $name<$parameter> {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.debug_tuple(stringify!($name)).field(&self.$shown).finish()
            }
        }
    };
}

handle!(Node<T>, id);
handle!(Topic<E>, id);
handle!(CellRef<C: CellType>, node);

/// See [`Scheduler::ask`](crate::protocol::Scheduler::ask).
#[track_caller]
pub(crate) fn ask<T: ValueMapper>(
    subject: Option<NodeId>,
    question: impl Fn(&mut dyn Querier) -> T,
) -> T {
    let question = |query: &mut dyn Querier| -> Box<dyn AnyValue> { Box::new(question(query)) };
    answered(context::with(|running| running.scheduler.ask(subject, &question)))
}
