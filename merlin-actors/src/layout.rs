//! What never changes once a network is checked.

use std::ops::Range;

use petgraph::graph::DiGraph;

use crate::client::Periods;
use crate::clients::LogAccess;
use crate::node::Progress;
use crate::persist::Codecs;
use crate::ring::Tap;

/// An edge leads from producer to consumer, and a node's index is its actor's.
pub(crate) type Graph = DiGraph<(), (), usize>;

pub(crate) struct Layout {
    pub network: u64,
    pub actors: Vec<Wiring>,
    /// The schedule: producers come before their consumers, and a stage of several actors is a loop.
    pub stages: Vec<Vec<usize>>,
    pub graph: Graph,
}

impl Layout {
    pub(crate) fn shortest_period(&self) -> u64 {
        self.actors.iter().map(|actor| actor.periods.shorter()).min().unwrap_or(1)
    }
}

/// One actor's place in the network.
pub(crate) struct Wiring {
    pub name: String,
    pub periods: Periods,
    pub taps: Vec<Tap>,
    /// For each input, its producer and whether the link is bootstrapped.
    pub producers: Vec<(usize, bool)>,
    pub consumers: Vec<usize>,
    /// The rings of its outputs.
    pub rings: Range<usize>,
    /// Whether any link from it is bootstrapped.
    pub bootstraps: bool,
    pub codecs: Option<Codecs>,
    pub log: Option<LogAccess>,
}

impl Wiring {
    /// The first step that the actor cannot do yet, for want of a sample or because it has ended.
    #[inline]
    pub(crate) fn reach(&self, own: &Progress, all: &[Progress]) -> u64 {
        let supplies = self.producers.iter();
        supplies.fold(own.end, |reach, &(producer, late)| {
            reach.min(all[producer].supplied[usize::from(late)])
        })
    }

    /// How many ring positions one output period takes.
    pub(crate) fn stride(periods: Periods) -> u64 {
        if periods.decimates() { 2 } else { 1 }
    }

    /// By how many ring positions a bootstrapped link trails a plain one.
    pub(crate) fn lag(periods: Periods) -> u64 {
        if periods.decimates() { 1 } else { periods.ratio() }
    }

    /// The ring size that lets the actor work `lead` steps ahead of its consumers.
    pub(crate) fn capacity(&self, lead: u64) -> u64 {
        let lag = if self.bootstraps { Self::lag(self.periods) } else { 0 };
        lead.div_ceil(self.periods.output) * Self::stride(self.periods) + lag
    }
}
