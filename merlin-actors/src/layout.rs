//! The shape of a checked network, and how far it lets each actor work.

use std::ops::Range;

use petgraph::graph::DiGraph;

use crate::client::Periods;
use crate::clients::LogAccess;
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

/// How far an actor has come. All of these are step numbers.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Progress {
    /// The next step at which it has work.
    pub next: u64,
    /// The first steps for which its plain and its bootstrapped links lack a sample.
    pub supplied: [u64; 2],
    /// The step at which it may refuse to go on.
    pub end: u64,
    /// The step before which the whole network must halt in case it does.
    pub horizon: u64,
}

impl Progress {
    #[inline(always)]
    pub(crate) fn supply(&mut self, periods: Periods) {
        let plain = self.next.next_multiple_of(periods.output);
        let late = if periods.decimates() {
            (self.next + 1).next_multiple_of(periods.output)
        } else {
            plain + periods.input
        };
        self.supplied = [plain, late];
    }

    /// Takes note of a client's [`remaining`](crate::Update::remaining).
    #[inline(always)]
    pub(crate) fn promise(&mut self, remaining: Option<u64>, input: u64, reads: bool) {
        let steps = remaining.map_or(u64::MAX, |updates| updates.saturating_mul(input));
        self.end = self.next.next_multiple_of(input).saturating_add(steps);
        // An actor with inputs ends by refusing samples, so the step that made them completes.
        self.horizon = self.end.saturating_add(reads.into());
    }
}
