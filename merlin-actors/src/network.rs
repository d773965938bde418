//! Building a network.

mod check;
mod flowchart;

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, Ordering};

use merlin_core::time::Duration;
use merlin_core::value::ValueMapper;

pub use check::{CheckError, NetworkProblem};

use crate::client::Periods;
use crate::client::ports::Signals;
use crate::clients::{LogAccess, Logger, Sampler};
use crate::handle::{ActorId, Bootstrap, Consumer};
use crate::node::{Node, Runner};
use crate::persist::{Admits, Codecs};
use crate::ring::AnyRing;
use crate::{Actor, Output, Ready, Signal, Transient, Update};

/// Actors and the links between them, while they are being wired.
///
/// `Kind` is [`Persistent`](crate::Persistent) for a network that a mission can hold.
///
/// [`actorscript!`](crate::actorscript) only calls `add`, `link`, `resample`, `log` and `ignore`,
/// which you can also call by hand. To make a reusable group of actors, write a function that calls
/// them inside [`subsystem`](Self::subsystem) and returns the group's ports. Such groups nest, and
/// add no delay.
///
/// ```
/// use merlin_actors::clients::{Average, Gain, Source};
/// use merlin_actors::{Actor, Input, Network, Output, Signal, actorscript};
/// use merlin_core::time::TimeUnits;
///
/// #[derive(Signal)]
/// struct Light;
/// #[derive(Signal)]
/// struct Counts;
///
/// fn camera(network: &mut Network, name: &str) -> (Input<Light, 1>, Output<Counts, 2>) {
///     network.subsystem(name, |network| {
///         let exposure: Actor<_, 1, 2> = network.add("exposure", Average::new());
///         let readout: Actor<_, 2> = network.add("readout", Gain::new(10.0));
///         network.link(exposure.output(Light), readout);
///         (exposure.input(Light), readout.output(Counts))
///     })
/// }
///
/// let mut network = Network::new(1.milliseconds());
/// let (aperture, frames) = camera(&mut network, "guider");
/// let star = Source::new([1.0, 2.0, 3.0, 4.0, 5.0]);
/// actorscript! { network;
///     1: star[Light] -> {aperture};
///     2: {frames}$counts;
/// }
/// assert!(network.to_mermaid().contains(r#"subgraph s0 ["guider"]"#));
///
/// let outcome = network.check()?.run().wait()?;
/// assert_eq!(outcome[counts].samples(), [10.0, 25.0, 45.0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Panics
///
/// Its methods panic if given a port of another network.
pub struct Network<Kind = Transient> {
    pub(crate) draft: Draft,
    pub(crate) kind: Kind,
}

/// A network, apart from its kind.
pub(crate) struct Draft {
    pub id: u64,
    pub base: Duration,
    /// The path of the sub-system being built, with a trailing slash.
    scope: String,
    actors: Vec<Entry>,
    names: HashSet<String>,
    links: Vec<Link>,
    ignored: HashSet<Port>,
    /// The sampler that brings a plain output to a period.
    samplers: HashMap<(Port, u64), ActorId>,
}

struct Entry {
    name: String,
    /// The path of its sub-system.
    scope: String,
    periods: Periods,
    inputs: Vec<String>,
    outputs: Vec<String>,
    node: Box<dyn Node>,
    rings: Vec<Box<dyn AnyRing>>,
    codecs: Option<Codecs>,
    log: Option<LogAccess>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Port {
    actor: usize,
    index: usize,
}

struct Link {
    from: Port,
    to: Port,
    bootstrap: Bootstrap,
}

impl Link {
    fn is_bootstrapped(&self) -> bool {
        !matches!(self.bootstrap, Bootstrap::None)
    }
}

impl Network {
    /// An empty network whose periods are multiples of `base_step`.
    pub fn new(base_step: Duration) -> Self {
        Self::empty(base_step, Transient::default())
    }

    /// Checks the wiring and works out the schedule. The error lists every problem found.
    pub fn check(self) -> Result<Ready, CheckError> {
        self.draft.check(Vec::new()).map(Ready::new)
    }
}

impl<Kind> Network<Kind> {
    pub(crate) fn empty(base: Duration, kind: Kind) -> Self {
        static NETWORKS: AtomicU64 = AtomicU64::new(0);
        let draft = Draft {
            id: NETWORKS.fetch_add(1, Ordering::Relaxed),
            base,
            scope: String::new(),
            actors: Vec::new(),
            names: HashSet::new(),
            links: Vec::new(),
            ignored: HashSet::new(),
            samplers: HashMap::new(),
        };
        Self { draft, kind }
    }

    /// Adds an actor. Its periods come from the type of the handle, as in
    /// `let filter: Actor<_, 1, 10> = ..`, and one must divide the other:
    ///
    /// ```compile_fail,E0080
    /// # use merlin_actors::{Actor, Network, clients::Timer};
    /// # use merlin_core::time::TimeUnits;
    /// let timer: Actor<_, 2, 3> = Network::new(1.seconds()).add("timer", Timer::new(1));
    /// ```
    pub fn add<C: Update, const IN: u64, const OUT: u64>(
        &mut self,
        name: &str,
        client: C,
    ) -> Actor<C, IN, OUT>
    where
        Kind: Admits<C>,
    {
        const { check_periods(IN, OUT) };
        self.insert(format!("{}{name}", self.draft.scope), client)
    }

    fn insert<C: Update, const IN: u64, const OUT: u64>(
        &mut self,
        name: String,
        client: C,
    ) -> Actor<C, IN, OUT>
    where
        Kind: Admits<C>,
    {
        let id = ActorId { network: self.draft.id, index: self.draft.actors.len() };
        self.draft.names.insert(name.clone());
        self.draft.actors.push(Entry {
            name,
            scope: self.draft.scope.clone(),
            periods: Periods { input: IN, output: OUT },
            inputs: C::Inputs::names(),
            outputs: C::Outputs::names(),
            node: Box::new(Runner::<C, IN, OUT>(client)),
            rings: C::Outputs::rings(),
            codecs: Kind::codecs(),
            log: None,
        });
        Actor { id, client: PhantomData }
    }

    /// Adds an actor that reads `from`, and names it after that port and its `role`.
    #[track_caller]
    pub(crate) fn attach<U: Signal, C: Update, const IN: u64, const OUT: u64>(
        &mut self,
        from: Output<U, IN>,
        role: &str,
        client: C,
    ) -> Actor<C, IN, OUT>
    where
        Kind: Admits<C>,
    {
        let port = self.draft.port(from.actor, from.port);
        let stem = format!("{}/{}{role}", self.draft.actors[port.actor].name, U::name());
        let actor = self.insert(self.draft.unused_name(&stem), client);
        let to = Port { actor: actor.id.index, index: 0 };
        self.draft.links.push(Link { from: port, to, bootstrap: from.bootstrap });
        actor
    }

    /// Links an output to an [`Input`](crate::Input), or to an [`Actor`] that reads its signal.
    #[track_caller]
    pub fn link<U: Signal, Position, const PERIOD: u64>(
        &mut self,
        mut from: Output<U, PERIOD>,
        to: impl Consumer<U, PERIOD, Position>,
    ) where
        Kind: Admits<Sampler<U>>,
    {
        let to = to.port();
        // An actor cannot borrow a ring to read it and to write it at once.
        if from.actor == to.actor {
            let relay: Actor<_, PERIOD> = self.attach(from, " relay", Sampler::<U>::new());
            from = Output::plain(relay.id, 0);
        }
        self.draft.links.push(Link {
            from: self.draft.port(from.actor, from.port),
            to: self.draft.port(to.actor, to.port),
            bootstrap: from.bootstrap,
        });
    }

    /// The signal at another period, through a [`Sampler`] unless the two are equal. One must
    /// divide the other.
    #[track_caller]
    pub fn resample<U: Signal, const FROM: u64, const TO: u64>(
        &mut self,
        from: Output<U, FROM>,
    ) -> Output<U, TO>
    where
        Kind: Admits<Sampler<U>>,
    {
        const { check_periods(FROM, TO) };
        if FROM == TO {
            return from.cast();
        }
        let plain = matches!(from.bootstrap, Bootstrap::None);
        let key = (self.draft.port(from.actor, from.port), TO);
        if plain && let Some(&sampler) = self.draft.samplers.get(&key) {
            return Output::plain(sampler, 0);
        }
        let sampler: Actor<_, FROM, TO> =
            self.attach(from, &format!(" every {TO}"), Sampler::<U>::new());
        if plain {
            self.draft.samplers.insert(key, sampler.id);
        }
        Output::plain(sampler.id, 0)
    }

    /// Keeps every sample of a signal. The log is named `actor/Signal`.
    #[track_caller]
    pub fn log<U: Signal<Data: ValueMapper>, const PERIOD: u64>(
        &mut self,
        from: Output<U, PERIOD>,
    ) -> Actor<Logger<U>, PERIOD>
    where
        Kind: Admits<Logger<U>>,
    {
        let logger = self.attach(from, "", Logger::new(self.draft.base, PERIOD));
        self.draft.actors[logger.id.index].log = Some(LogAccess::of::<U>());
        logger
    }

    /// Tells the check that an output is meant to have no reader.
    #[track_caller]
    pub fn ignore<U: Signal, const PERIOD: u64>(&mut self, output: Output<U, PERIOD>) {
        self.draft.ignored.insert(self.draft.port(output.actor, output.port));
    }

    /// Builds a sub-system: the actors that `build` adds are named `name/..` and drawn together.
    /// It returns what `build` does, typically the sub-system's ports.
    pub fn subsystem<Ports>(
        &mut self,
        name: &str,
        build: impl FnOnce(&mut Self) -> Ports,
    ) -> Ports {
        let outer = self.draft.scope.len();
        self.draft.scope.extend([name, "/"]);
        let ports = build(self);
        self.draft.scope.truncate(outer);
        ports
    }

    /// The network as a Mermaid flowchart. Bootstrapped links are dotted.
    pub fn to_mermaid(&self) -> String {
        flowchart::draw(&self.draft, &flowchart::MERMAID)
    }

    /// The network in Graphviz's DOT language. Bootstrapped links are dotted.
    pub fn to_dot(&self) -> String {
        flowchart::draw(&self.draft, &flowchart::DOT)
    }
}

impl<Kind> fmt::Debug for Network<Kind> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.draft.actors.iter().map(|actor| &actor.name)).finish()
    }
}

impl Draft {
    pub(crate) fn name(&self, actor: usize) -> String {
        self.actors[actor].name.clone()
    }

    pub(crate) fn loggers(&self) -> impl Iterator<Item = String> {
        self.actors.iter().filter(|actor| actor.log.is_some()).map(|actor| actor.name.clone())
    }

    #[track_caller]
    fn port(&self, actor: ActorId, index: usize) -> Port {
        Port { actor: actor.within(self.id), index }
    }

    fn unused_name(&self, stem: &str) -> String {
        let mut name = stem.to_owned();
        let mut count = 1;
        while self.names.contains(&name) {
            count += 1;
            name = format!("{stem} #{count}");
        }
        name
    }
}

const fn check_periods(a: u64, b: u64) {
    assert!(a > 0 && b > 0, "a period is at least 1, even on a side that has no ports");
    assert!(
        a.is_multiple_of(b) || b.is_multiple_of(a),
        "one of the two periods must divide the other"
    );
    assert!(a <= 1 << 40 && b <= 1 << 40, "a period is at most 2^40 base steps");
}
