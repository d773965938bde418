//! A checked network and its state.
//!
//! An actor's work at a step depends only on its own state and on samples whose positions the
//! periods fix. Any order of work that waits for those samples therefore gives the same results,
//! and the executors use that freedom: each visit to an actor covers as many steps as it can.
//! Only the end of a run could tell the orders apart, so no actor passes the *horizon*, the
//! earliest step at which some client may end it.

mod pacing;
mod snapshot;
mod threads;

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use merlin_core::protocol::panic_message;
use petgraph::visit::Dfs;

pub use pacing::Executor;

use crate::ClientError;
use crate::client::Clock;
use crate::handle::ActorId;
use crate::layout::{Layout, Progress, Wiring};
use crate::node::{Job, Node};
use crate::ring::AnyRing;

pub(crate) struct Machine {
    pub layout: Arc<Layout>,
    pub clock: Clock,
    pub nodes: Vec<Box<dyn Node>>,
    pub rings: Vec<Box<dyn AnyRing>>,
    pub progress: Vec<Progress>,
    /// Every actor has done all that it can of the steps before this one.
    pub step: u64,
    /// The earliest failure.
    pub failure: Option<Failure>,
}

pub(crate) struct Failure {
    pub step: u64,
    pub actor: usize,
    pub cause: ClientError,
}

impl Failure {
    /// Halts a failed actor. The others still complete its step, so that the failure which is
    /// reported does not depend on who ran first.
    #[cold]
    fn record(self, earliest: &mut Option<Self>, wiring: &Wiring, progress: &mut Progress) {
        progress.supply(wiring.periods);
        (progress.end, progress.horizon) = (self.step, self.step + 1);
        if earliest.as_ref().is_none_or(|other| (self.step, self.actor) < (other.step, other.actor))
        {
            *earliest = Some(self);
        }
    }
}

/// Turns a panic into an error.
#[inline(always)]
fn guard(work: impl FnOnce() -> Result<(), ClientError>) -> Result<(), ClientError> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(describe(&*panic)))
}

#[cold]
fn describe(panic: &dyn Any) -> ClientError {
    format!("panicked: {}", panic_message(panic).unwrap_or("no message")).into()
}

impl Machine {
    pub(crate) fn new(
        layout: Layout,
        clock: Clock,
        nodes: Vec<Box<dyn Node>>,
        rings: Vec<Box<dyn AnyRing>>,
    ) -> Self {
        let progress = vec![Progress::default(); nodes.len()];
        let layout = Arc::new(layout);
        let mut machine = Self { layout, clock, nodes, rings, progress, step: 0, failure: None };
        machine.reserve(|_| 1);
        machine.refresh();
        machine
    }

    /// Works out each actor's progress from the step and its client, after either was set.
    pub(crate) fn refresh(&mut self) {
        let actors = self.layout.actors.iter().zip(&self.nodes).zip(&mut self.progress);
        for ((wiring, node), progress) in actors {
            progress.next = self.step.next_multiple_of(wiring.periods.shorter());
            progress.supply(wiring.periods);
            progress.promise(node.remaining(), wiring.periods.input, !wiring.taps.is_empty());
        }
    }

    pub(crate) fn horizon(&self) -> u64 {
        self.progress.iter().map(|actor| actor.horizon).min().unwrap_or(0)
    }

    #[track_caller]
    pub(crate) fn client<C: 'static>(&self, actor: ActorId) -> &C {
        self.nodes[actor.within(self.layout.network)].client().downcast_ref().expect(TYPED)
    }

    #[track_caller]
    pub(crate) fn client_mut<C: 'static>(&mut self, actor: ActorId) -> &mut C {
        self.nodes[actor.within(self.layout.network)].client_mut().downcast_mut().expect(TYPED)
    }

    /// Makes room for each actor to work `lead` steps ahead of its consumers.
    fn reserve(&mut self, lead: impl Fn(&Wiring) -> u64) {
        for wiring in &self.layout.actors {
            let capacity = wiring.capacity(lead(wiring));
            self.rings[wiring.rings.clone()].iter_mut().for_each(|ring| ring.reserve(capacity));
        }
    }

    /// Goes through the schedule on this thread until all work before the step `end` is done.
    /// The rings must have room for that.
    pub(crate) fn sweep(&mut self, end: u64) {
        let Self { layout, clock, nodes, rings, progress, failure, .. } = self;
        for stage in &layout.stages {
            // The actors of a loop take turns, until none of them can move.
            let mut stuck = 0;
            for &actor in stage.iter().cycle() {
                let wiring = &layout.actors[actor];
                let until = wiring.reach(&progress[actor], progress).min(end);
                let progress = &mut progress[actor];
                if progress.next < until {
                    let job = Job { wiring, progress, clock, until };
                    if let Err(cause) = guard(|| nodes[actor].run(job, rings)) {
                        let step = progress.next;
                        Failure { step, actor, cause }.record(failure, wiring, progress);
                    }
                    stuck = 0;
                } else {
                    stuck += 1;
                    if stuck == stage.len() {
                        break;
                    }
                }
            }
        }
        self.step = end;
    }

    /// Once the horizon is reached, delivers the samples that bootstraps still hold back to the
    /// actors downstream of those that ended the run, up to the step `limit`.
    fn drain(&mut self, limit: u64) {
        let layout = Arc::clone(&self.layout);
        let mut downstream = Dfs::empty(&layout.graph);
        let ended =
            (0..self.nodes.len()).filter(|&actor| self.progress[actor].horizon <= self.step);
        downstream.stack.extend(ended.map(petgraph::graph::NodeIndex::new));
        while downstream.next(&layout.graph).is_some() {}
        for (actor, progress) in self.progress.iter_mut().enumerate() {
            if !downstream.discovered.contains(actor) {
                progress.end = progress.next;
            }
        }

        let end = self.step;
        while self.failure.is_none() {
            let actors = layout.actors.iter().zip(&self.progress);
            let able = actors.filter(|(wiring, own)| own.next < wiring.reach(own, &self.progress));
            match able.map(|(_, own)| own.next).min() {
                Some(step) if step < limit => self.sweep(step + 1),
                _ => break,
            }
        }
        self.step = end;
    }
}

const TYPED: &str = "a handle has the type of its client";

pub(crate) fn thread() -> std::thread::Builder {
    std::thread::Builder::new().name("merlin-actors".into())
}
