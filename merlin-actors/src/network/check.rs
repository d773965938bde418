//! Finds what the compiler cannot, and lays out a sound network.

use std::collections::HashSet;
use std::fmt;

use merlin_core::time::Duration;
use petgraph::algo::kosaraju_scc;

use super::{Draft, Link, Port};
use crate::client::Clock;
use crate::handle::Bootstrap;
use crate::layout::{Graph, Layout, Wiring};
use crate::machine::Machine;
use crate::ring::{AnySample, Tap};

/// The most samples that one bootstrapped link may hold back.
const MAX_LAG: u64 = 1 << 24;

/// Why a network cannot run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct CheckError {
    problems: Vec<NetworkProblem>,
}

impl CheckError {
    /// Everything that is wrong.
    pub fn problems(&self) -> &[NetworkProblem] {
        &self.problems
    }
}

impl fmt::Display for CheckError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the network cannot run:")?;
        self.problems.iter().try_for_each(|problem| write!(f, "\n- {problem}"))
    }
}

/// One flaw in a network.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NetworkProblem {
    /// The base step is zero or negative.
    #[error("the base step must be at least one microsecond")]
    BaseStep,
    /// Two actors have this name.
    #[error("two actors are named `{0}`")]
    DuplicateName(String),
    /// No link ends at an input.
    #[error("nothing is linked to the input `{signal}` of `{actor}`")]
    UnwiredInput {
        /// The consumer.
        actor: String,
        /// Its port.
        signal: String,
    },
    /// Several links end at one input.
    #[error("the input `{signal}` of `{actor}` has more than one link")]
    ContestedInput {
        /// The consumer.
        actor: String,
        /// Its port.
        signal: String,
    },
    /// An output is neither linked nor [ignored](crate::Network::ignore).
    #[error("nothing reads the output `{signal}` of `{actor}`; link, log or ignore it")]
    UnwiredOutput {
        /// The producer.
        actor: String,
        /// Its port.
        signal: String,
    },
    /// A bootstrapped output has no sample to start with.
    #[error("`{actor}` has no initial `{signal}`, so its bootstrap must be given one")]
    NoInitialSample {
        /// The producer.
        actor: String,
        /// Its port.
        signal: String,
    },
    /// A bootstrap on this actor would delay its output by more than 2²⁴ samples.
    #[error("a bootstrap on `{0}` would hold back more than {MAX_LAG} samples")]
    LongBootstrap(String),
    /// These actors wait for each other.
    #[error("the loop through `{}` has no bootstrap", .0.join("`, `"))]
    Loop(Vec<String>),
    /// This actor reads or sets a resource, but the network is to run on its own.
    #[error("`{0}` needs a mission; install the network in one")]
    NeedsMission(String),
    /// This actor is a logger, but the network is to run in a mission.
    #[error("the log `{0}` could not be read in a mission; publish the signal instead")]
    LogInMission(String),
}

impl Draft {
    /// Adds to the `problems` that the kind of network has found.
    pub(crate) fn check(self, mut problems: Vec<NetworkProblem>) -> Result<Machine, CheckError> {
        // Plain links order the work within a step, and only they can deadlock.
        let within_step = components(&self.graph(|link| !link.is_bootstrapped()));
        let initials: Vec<_> = self.links.iter().map(|link| self.initial(link)).collect();

        problems.extend((self.base <= Duration::ZERO).then_some(NetworkProblem::BaseStep));
        self.check_names(&mut problems);
        self.check_ports(&mut problems);
        self.check_bootstraps(&initials, &mut problems);
        problems.extend(within_step.iter().filter(|actors| actors.len() > 1).map(|actors| {
            NetworkProblem::Loop(actors.iter().map(|&actor| self.name(actor)).collect())
        }));
        problems.dedup();
        if !problems.is_empty() {
            return Err(CheckError { problems });
        }
        Ok(self.lay_out(&within_step.concat(), initials))
    }

    fn graph(&self, keep: impl Fn(&Link) -> bool) -> Graph {
        let mut graph = Graph::default();
        for _ in &self.actors {
            graph.add_node(());
        }
        let links = self.links.iter().filter(|link| keep(link));
        graph.extend_with_edges(links.map(|link| (link.from.actor, link.to.actor)));
        graph
    }

    fn initial(&self, link: &Link) -> Option<AnySample> {
        match &link.bootstrap {
            Bootstrap::None => None,
            Bootstrap::FromClient => self.actors[link.from.actor].node.initial(link.from.index),
            Bootstrap::With(sample) => Some(sample.clone()),
        }
    }

    fn check_names(&self, problems: &mut Vec<NetworkProblem>) {
        let mut seen = HashSet::new();
        let repeated = self.actors.iter().filter(|actor| !seen.insert(&actor.name));
        problems.extend(repeated.map(|actor| NetworkProblem::DuplicateName(actor.name.clone())));
    }

    fn check_ports(&self, problems: &mut Vec<NetworkProblem>) {
        let read: HashSet<_> = self.links.iter().map(|link| link.from).collect();
        let mut fed = HashSet::new();
        let contested: HashSet<_> =
            self.links.iter().map(|link| link.to).filter(|&port| !fed.insert(port)).collect();

        for (position, entry) in self.actors.iter().enumerate() {
            let ports = |signals: &[String]| {
                let ports = (0..).map(move |index| Port { actor: position, index });
                ports.zip(signals.to_vec()).map(|(port, signal)| (port, entry.name.clone(), signal))
            };
            for (port, actor, signal) in ports(&entry.inputs) {
                if !fed.contains(&port) {
                    problems.push(NetworkProblem::UnwiredInput { actor, signal });
                } else if contested.contains(&port) {
                    problems.push(NetworkProblem::ContestedInput { actor, signal });
                }
            }
            for (port, actor, signal) in ports(&entry.outputs) {
                if !read.contains(&port) && !self.ignored.contains(&port) {
                    problems.push(NetworkProblem::UnwiredOutput { actor, signal });
                }
            }
        }
    }

    fn check_bootstraps(&self, initials: &[Option<AnySample>], problems: &mut Vec<NetworkProblem>) {
        let links = self.links.iter().zip(initials);
        for (link, initial) in links.filter(|(link, _)| link.is_bootstrapped()) {
            let producer = &self.actors[link.from.actor];
            let actor = producer.name.clone();
            if initial.is_none() {
                let signal = producer.outputs[link.from.index].clone();
                problems.push(NetworkProblem::NoInitialSample { actor, signal });
            } else if Wiring::lag(producer.periods) > MAX_LAG {
                problems.push(NetworkProblem::LongBootstrap(actor));
            }
        }
    }

    /// `order` lists the actors so that every plain link leads forwards.
    fn lay_out(self, order: &[usize], initials: Vec<Option<AnySample>>) -> Machine {
        let graph = self.graph(|_| true);
        let mut rank = vec![0; order.len()];
        for (position, &actor) in order.iter().enumerate() {
            rank[actor] = position;
        }
        let mut stages = components(&graph);
        for stage in &mut stages {
            stage.sort_by_key(|&actor| rank[actor]);
        }

        let (mut actors, mut nodes, mut rings) = (Vec::new(), Vec::new(), Vec::new());
        for entry in self.actors {
            actors.push(Wiring {
                name: entry.name,
                periods: entry.periods,
                taps: Vec::new(),
                producers: Vec::new(),
                consumers: Vec::new(),
                rings: rings.len()..rings.len() + entry.rings.len(),
                bootstraps: false,
                codecs: entry.codecs,
                log: entry.log,
            });
            nodes.push(entry.node);
            rings.extend(entry.rings);
        }

        let mut links: Vec<_> = self.links.iter().zip(initials).collect();
        links.sort_by_key(|(link, _)| link.to.index);
        for (link, initial) in links {
            let late = link.is_bootstrapped();
            let producer = &mut actors[link.from.actor];
            producer.bootstraps |= late;
            producer.consumers.push(link.to.actor);
            let tap = Tap {
                ring: producer.rings.start + link.from.index,
                stride: Wiring::stride(producer.periods),
                lag: if late { Wiring::lag(producer.periods) } else { 0 },
                initial,
            };
            actors[link.to.actor].taps.push(tap);
            actors[link.to.actor].producers.push((link.from.actor, late));
        }

        let clock = Clock { origin: Duration::ZERO, base: self.base };
        Machine::new(Layout { network: self.id, actors, stages, graph }, clock, nodes, rings)
    }
}

/// The groups of actors that all reach each other, producers first.
fn components(graph: &Graph) -> Vec<Vec<usize>> {
    let groups = kosaraju_scc(graph).into_iter().rev();
    groups
        .map(|group| {
            let mut actors: Vec<_> = group.into_iter().map(|node| node.index()).collect();
            actors.sort_unstable();
            actors
        })
        .collect()
}
