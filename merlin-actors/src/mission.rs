//! A network as a part of a mission model.
//!
//! The network's state is one cell, and a reaction advances it by an effect per step. Tasks never
//! read that cell, which could copy it: the reaction passes what changed on to ordinary registers,
//! so what is derived from an output is not worked out again until the output moves.

mod cell;
mod latch;

use std::fmt;
use std::rc::Rc;

use merlin_core::node::CellRef;
use merlin_core::prelude::*;
use merlin_core::protocol::Querier;
use merlin_core::value::{Value, ValueMapper};

use self::cell::{Change, Changes, NetworkCell, State};
use self::latch::Latch;
use crate::client::ports::Savable;
use crate::machine::Machine;
use crate::persist::{Admits, Codec, Codecs};
use crate::{Actor, CheckError, Network, NetworkProblem, Output, Persist, Ready, Signal, Update};

/// Marks a [`Network`] whose clients and samples can all be saved, so that a mission can hold it.
#[derive(Default)]
pub struct Persistent {
    senses: Vec<Exchange<Box<dyn Fn() -> Value>>>,
    publications: Vec<Exchange<Connect>>,
}

/// Given the network's cell, makes the function that brings a register up to date.
type Connect = Box<dyn FnOnce(&mut Builder, CellRef<NetworkCell>) -> Box<dyn Fn()>>;

/// An actor through which the network meets the mission.
struct Exchange<F> {
    actor: usize,
    period: u64,
    function: F,
}

impl fmt::Debug for Persistent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Persistent").finish_non_exhaustive()
    }
}

impl<C: Update<Outputs: Savable> + Persist> Admits<C> for Persistent {
    fn codecs() -> Option<Codecs> {
        Some(Codecs { client: Codec::of::<C>(), rings: C::Outputs::codecs() })
    }
}

impl Network<Persistent> {
    /// As [`Network::new`], for a network that can run inside a mission as well as on its own.
    pub fn persistent(base_step: Duration) -> Self {
        Self::empty(base_step, Persistent::default())
    }

    /// Adds a source that takes each sample from the mission, as in `move || sunlight.get()`.
    pub fn sense<U: Signal<Data: ValueMapper>, const PERIOD: u64>(
        &mut self,
        name: &str,
        read: impl Fn() -> U::Data + 'static,
    ) -> Output<U, PERIOD> {
        let latch: Actor<_, PERIOD> = self.add(name, Latch::<U, (), (U,)>::new());
        let function = Box::new(move || Value::snapshot(&read()));
        self.kind.senses.push(Exchange { actor: latch.id.index, period: PERIOD, function });
        Output::plain(latch.id, 0)
    }

    /// Makes a signal a resource, recorded under `name`. It is `initial` until the first step, and
    /// keeps its last value while the network is stopped.
    ///
    /// To record fewer segments, publish the signal at a longer period or through a
    /// [`Deadband`](crate::clients::Deadband).
    #[track_caller]
    pub fn publish<U: Signal<Data: ValueMapper + PartialEq>, const PERIOD: u64>(
        &mut self,
        model: &mut Builder,
        name: impl AsRef<str>,
        from: Output<U, PERIOD>,
        initial: U::Data,
    ) -> Discrete<U::Data> {
        let register = model.driven_register(name.as_ref(), initial);
        let latch: Actor<_, PERIOD> = self.attach(from, " published", Latch::<U, (U,), ()>::new());
        let function: Connect = Box::new(move |model, cell| {
            let latest = watch(model, cell, move |machine| {
                machine.client::<Latch<U, (U,), ()>>(latch.id).sample.clone()
            });
            Box::new(move || {
                let held = |sample: &U::Data| register.node().read(|held| held == sample);
                if let Some(sample) = latest.get().filter(|sample| !held(sample)) {
                    register.set(sample);
                }
            })
        });
        self.kind.publications.push(Exchange { actor: latch.id.index, period: PERIOD, function });
        *register
    }

    /// Checks the network to run on its own. The error lists every problem found.
    pub fn check(self) -> Result<Ready, CheckError> {
        let Persistent { senses, publications } = &self.kind;
        let actors = senses.iter().map(|sense| sense.actor);
        let actors = actors.chain(publications.iter().map(|publication| publication.actor));
        let problems =
            actors.map(|actor| NetworkProblem::NeedsMission(self.draft.name(actor))).collect();
        self.draft.check(problems).map(Ready::new)
    }

    /// Checks the network and adds it to a model, stopped. Results record `name/running`.
    #[track_caller]
    pub fn install(
        self,
        model: &mut Builder,
        name: impl AsRef<str>,
    ) -> Result<Installed, CheckError> {
        let Self { draft, kind: Persistent { senses, publications } } = self;
        let (name, base) = (name.as_ref(), draft.base);
        let problems = draft.loggers().map(NetworkProblem::LogInMission).collect();
        let unstarted = draft.check(problems)?;

        let cell =
            model.cell(format!("{name}#network"), NetworkCell { unstarted }, State::Unstarted);
        let running = model.driven_register(&format!("{name}/running"), false);
        let publications = publications.into_iter().map(|Exchange { actor, period, function }| {
            Exchange { actor, period, function: function(model, cell) }
        });
        let stepper = Stepper {
            publications: publications.collect(),
            position: watch(model, cell, |machine| (machine.step, cell::has_ended(machine))),
            senses,
            network: Installed { cell, running },
            base,
        };
        model.background(format!("{name}#steps"), async move || {
            repeat(0, async |step| Some(stepper.pass(step).await)).await;
        });
        Ok(Installed { cell, running })
    }
}

/// A small part of the network's state, which a task can read without logging all of it.
fn watch<T: ValueMapper>(
    model: &mut Builder,
    cell: CellRef<NetworkCell>,
    part: impl Fn(&Machine) -> T + 'static,
) -> Discrete<Option<T>> {
    model.node(move |query: &mut dyn Querier| cell.query(query).machine().map(&part)).into()
}

/// The reaction that advances a network.
struct Stepper {
    network: Installed,
    base: Duration,
    senses: Vec<Exchange<Box<dyn Fn() -> Value>>>,
    publications: Vec<Exchange<Box<dyn Fn()>>>,
    /// How many steps the network has done, and whether a client has ended it.
    position: Discrete<Option<(u64, bool)>>,
}

impl Stepper {
    /// Does step number `step` or waits to be started, and returns the next step's number.
    async fn pass(&self, step: u64) -> u64 {
        let Installed { cell, running } = self.network;
        if !running.get() {
            wait_until(running.is(true)).await;
            return step;
        }

        let due = self.senses.iter().filter(|sense| step.is_multiple_of(sense.period));
        let feeds = due.map(|sense| Change::Feed(sense.actor, (sense.function)()));
        cell.emit(Changes(feeds.chain([Change::Step]).collect()));
        // A task that shares its round and reads its own effect would get a copy of the network.
        delay(Duration::ZERO).await;

        let (next, has_ended) = self.position.get().expect("an effect has started the network");
        if next > step {
            let due = self.publications.iter().filter(|output| step.is_multiple_of(output.period));
            due.for_each(|output| (output.function)());
        }
        if has_ended {
            running.set(false);
        }
        delay(self.base).await;
        next
    }
}

/// A network inside a mission, which tasks start, stop and retune.
///
/// The network runs on the simulation's thread, and cannot hold a logger. Each step is an effect of
/// a background task, so a step sees nothing that concurrent tasks do. Its outputs follow one round
/// later, at the same instant. A client that ends stops the network. A saved state keeps the
/// network by the names of its actors.
#[derive(Clone, Copy, Debug)]
pub struct Installed {
    cell: CellRef<NetworkCell>,
    running: Register<bool>,
}

impl Installed {
    /// Lets the network go on from where it stopped. It steps at once, unless its last step was
    /// less than a base step ago.
    #[track_caller]
    pub fn start(self) {
        self.running.set(true);
    }

    /// Pauses the network, which then costs nothing.
    #[track_caller]
    pub fn stop(self) {
        self.running.set(false);
    }

    /// Whether it has been started, and not since stopped or ended by a client.
    pub fn running(self) -> Discrete<bool> {
        *self.running
    }

    /// Changes a client before its next step. Concurrent changes to one client are a fault.
    ///
    /// `change` may be called more than once, on copies of the client, and cannot read resources.
    #[track_caller]
    pub fn retune<C: 'static, const IN: u64, const OUT: u64>(
        self,
        actor: Actor<C, IN, OUT>,
        change: impl Fn(&mut C) + 'static,
    ) {
        let change = Rc::new(move |machine: &mut Machine| change(machine.client_mut(actor.id)));
        self.cell.emit(Changes([Change::Retune(actor.id.index, change)].into_iter().collect()));
    }
}
