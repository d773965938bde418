//! Declaring the parts of a model.

use std::any::{Any, TypeId, type_name};
use std::marker::PhantomData;
use std::ops::RangeInclusive;
use std::panic::Location;
use std::rc::Rc;

use jiff::SignedDuration;

use crate::activity::DaemonOutcome;
pub(crate) use crate::building::{Recording, is_building, with};
use crate::clock::MissionClock;
use crate::context;
use crate::node::{CellRef, Node, Topic};
use crate::protocol::{
    BoxTask, CellSlot, CellType, Derivation, Derived, NodeId, Publication, Resource, ResourceType,
    Sampler, Slot, TopicId, Track,
};
use crate::scope::Scope;
use crate::scope::layout::joined;
use crate::time::{Duration, Timestamp};
use crate::value::{AnyValue, Schema, ValueMapper};

/// Declares a model's resources, cells and daemons. A mission's `new` receives it.
///
/// Names are paths such as `power/load`. They identify things in results and in saved states, so
/// two of a kind cannot share one.
#[derive(Debug)]
pub struct Builder {
    /// The model under construction is in a thread-local, where operators on handles find it too.
    this_thread: PhantomData<*const ()>,
}

impl Builder {
    /// It works only while a model is being built on this thread.
    pub(crate) fn new() -> Self {
        Self { this_thread: PhantomData }
    }

    /// The date and time at which the simulation starts.
    pub fn start(&self) -> Timestamp {
        with(|building| building.start)
    }

    /// The clock that the mission declares.
    ///
    /// # Panics
    /// If it declares none.
    #[track_caller]
    pub fn clock(&self) -> MissionClock {
        MissionClock::required(with(|building| building.parts.clock.clone()))
    }

    /// The dates that this run covers. Those of a resumed run begin at the save, while
    /// [`start`](Self::start) stays that of the first run.
    ///
    /// Use it to prepare only the data that is needed. No value or task may depend on it, or a run
    /// that is saved and resumed would differ from an unbroken one.
    pub fn window(&self) -> RangeInclusive<Timestamp> {
        let (start, window) = with(|building| (building.start, building.initializer.window()));
        let date = |time: &Duration| {
            start
                .checked_add(SignedDuration::from_micros(time.as_micros()))
                .unwrap_or(Timestamp::MAX)
        };
        date(window.start())..=date(window.end())
    }

    /// Puts `name/` before the names of all that `declare` declares.
    pub fn scope<T>(&mut self, name: impl AsRef<str>, declare: impl FnOnce(&mut Self) -> T) -> T {
        let outer = with(|building| building.enter(name.as_ref()));
        let declared = declare(self);
        with(|building| building.parts.path = outer);
        declared
    }

    /// A name with its scope, for messages.
    pub(crate) fn full_name(&self, name: &str) -> String {
        with(|building| joined(&building.parts.path, name))
    }

    /// Adds a background task, which starts before any directive and has no span.
    ///
    /// Its body receives the mission or a subsystem, as in `async |mission: &Mission| ..`. To go
    /// on for ever, it uses [`repeat`](crate::actions::repeat) and not `loop`.
    #[track_caller]
    pub fn daemon<M: 'static, R: DaemonOutcome>(
        &mut self,
        name: impl AsRef<str>,
        body: impl AsyncFn(&M) -> R + 'static,
    ) {
        let body = Rc::new(body);
        add_daemon(
            name.as_ref(),
            Box::new(move |scope| {
                let body = body.clone();
                scope
                    .nearest(TypeId::of::<M>(), type_name::<M>())
                    .task(async move |model: &M| body(model).await)
            }),
        );
    }

    /// Adds a daemon that needs only the handles it captures, for a library that knows no model.
    #[track_caller]
    pub fn background<R: DaemonOutcome>(
        &mut self,
        name: impl AsRef<str>,
        body: impl AsyncFn() -> R + 'static,
    ) {
        let body = Rc::new(body);
        add_daemon(
            name.as_ref(),
            Box::new(move |scope| {
                let body = body.clone();
                context::task(scope, async move { context::ended(body().await) })
            }),
        );
    }

    /// Adds a cell of a type of your own. Results show it only through resources derived from it.
    #[track_caller]
    pub fn cell<C: CellType>(
        &mut self,
        name: impl AsRef<str>,
        cell: C,
        initial: C::State,
    ) -> CellRef<C> {
        let topic = self.topic();
        CellRef { node: self.follow(topic, Clone::clone, name, cell, initial), topic }
    }

    /// Adds a stream of events.
    pub fn topic<E: 'static>(&mut self) -> Topic<E> {
        Topic::new(with(|building| building.initializer.topic()))
    }

    /// Adds a cell on which each event of `topic` has the effect that `project` gives.
    #[track_caller]
    pub fn follow<E: 'static, C: CellType>(
        &mut self,
        topic: Topic<E>,
        project: impl Fn(&E) -> C::Effect + 'static,
        name: impl AsRef<str>,
        cell: C,
        initial: C::State,
    ) -> Node<C::State> {
        self.follow_viewed(topic, project, name.as_ref(), cell, initial, |state| state)
    }

    /// Like [`follow`](Self::follow), where readers see only a part of the state.
    #[track_caller]
    pub(crate) fn follow_viewed<E: 'static, C: CellType, V: ValueMapper>(
        &mut self,
        topic: Topic<E>,
        project: impl Fn(&E) -> C::Effect + 'static,
        name: &str,
        cell: C,
        initial: C::State,
        view: impl Fn(&C::State) -> &V + 'static,
    ) -> Node<V> {
        Node::new(add_cell(
            name,
            topic.id(),
            CellSlot::boxed(cell, initial, project, move |state| view(state)),
        ))
    }

    /// Lists a topic's events in the results.
    #[track_caller]
    pub fn publish<E: ValueMapper>(&mut self, name: impl AsRef<str>, topic: Topic<E>) {
        self.publish_with_schema(name.as_ref(), topic, E::schema());
    }

    #[track_caller]
    pub(crate) fn publish_with_schema<E: AnyValue>(
        &mut self,
        name: &str,
        topic: Topic<E>,
        schema: Schema,
    ) {
        fn value<E: AnyValue>(event: &dyn Any) -> &dyn AnyValue {
            event.downcast_ref::<E>().expect("a topic carries one type")
        }
        let source = Location::caller();
        with(|building| {
            let name = building.claim("topics", name, source);
            building
                .initializer
                .publish(topic.id(), Publication { name, schema, value: value::<E> });
        });
    }

    /// Adds a value that is worked out from other nodes, once per change.
    #[track_caller]
    pub fn node<R: Resource>(&mut self, resource: R) -> Node<R::Dynamics> {
        derive(None, resource, |dynamics| dynamics)
    }
}

/// Adds a derived node, of which readers see a part. With a name, it has memory.
#[track_caller]
pub(crate) fn derive<R: Resource, V: ValueMapper>(
    memory: Option<&str>,
    resource: R,
    view: impl Fn(&R::Dynamics) -> &V + 'static,
) -> Node<V> {
    Node::new(add_derivation(memory, Derived::boxed(resource, move |dynamics| view(dynamics))))
}

/// Puts a node's profile in the results.
#[track_caller]
pub(crate) fn record<S: Sampler<Input: ValueMapper>>(name: &str, node: Node<S::Input>, sampler: S) {
    let source = Location::caller();
    with(|building| {
        let name = building.claim("resources", name, source);
        let resource = ResourceType { name, schema: S::Sample::schema(), kind: S::KIND };
        let recorder = Track::boxed(sampler);
        building.parts.recordings.push(Recording {
            resource,
            node: node.id(),
            recorder,
            is_wanted: true,
        });
    });
}

/// Changes how a node was last recorded, and says whether it was.
#[track_caller]
pub(crate) fn amend(node: NodeId, change: impl FnOnce(&mut Recording)) -> bool {
    with(|building| {
        let mut recordings = building.parts.recordings.iter_mut();
        recordings
            .rfind(|recording| recording.node == node && recording.is_wanted)
            .map(change)
            .is_some()
    })
}

const CELLS: &str = "cells";

#[track_caller]
fn add_cell(name: &str, topic: TopicId, slot: Box<dyn Slot>) -> NodeId {
    let source = Location::caller();
    with(|building| {
        let name = building.claim(CELLS, name, source);
        building.initializer.allocate(name, topic, slot)
    })
}

#[track_caller]
fn add_derivation(memory: Option<&str>, derivation: Box<dyn Derivation>) -> NodeId {
    let source = Location::caller();
    with(|building| {
        let memory = memory.map(|name| building.claim(CELLS, name, source));
        building.initializer.derive(memory, derivation)
    })
}

#[track_caller]
fn add_daemon(name: &str, make: Box<dyn Fn(Scope) -> BoxTask>) {
    let source = Location::caller();
    with(|building| {
        let name = building.claim("daemons", name, source);
        let path = building.parts.path.clone();
        building.initializer.daemon(name, Box::new(move |model| make(Scope::named(model, &path))));
    });
}
