//! Runs actors concurrently. A free thread takes the actor that is furthest behind among those
//! with samples to read and room to write.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use super::{Failure, Machine, guard};
use crate::client::Clock;
use crate::layout::{Layout, Progress, Wiring};
use crate::node::{Job, Node};
use crate::ring::AnyRing;

/// How many blocks, or samples if that is more, a producer may be ahead of its consumers.
const LEAD: u64 = 4;
/// How long an idle thread looks for work before it sleeps. Inside a loop, work comes sooner than
/// a sleeping thread wakes.
const PATIENCE: Duration = Duration::from_micros(100);
const UNPOISONED: &str = "no client runs while the board is locked";

struct Crew<'a> {
    layout: &'a Layout,
    clock: &'a Clock,
    rings: &'a [Box<dyn AnyRing>],
    block: u64,
    stop: &'a AtomicBool,
    board: Mutex<Board<'a>>,
    changed: Condvar,
    /// Counts finished jobs. It changes only while the board is locked.
    finished: AtomicU64,
}

struct Board<'a> {
    /// A node is missing while a thread works on it.
    nodes: Vec<Option<&'a mut dyn Node>>,
    progress: &'a mut [Progress],
    failure: &'a mut Option<Failure>,
    /// The actors that may be able to move, by their next step.
    candidates: BinaryHeap<Reverse<(u64, usize)>>,
    /// The actors that wait for the horizon to recede.
    parked: Vec<usize>,
    /// Whether an actor is in either of the above.
    listed: Vec<bool>,
    /// The actors that may end the run, and the horizon that they set.
    finite: Vec<usize>,
    horizon: u64,
    goal: u64,
    /// The end of the furthest job so far.
    furthest: u64,
    busy: usize,
    asleep: usize,
}

fn lead(wiring: &Wiring, block: u64) -> u64 {
    LEAD * block.max(wiring.periods.output)
}

impl Machine {
    /// Does all work before the step `goal`, or before the horizon or `stop` if sooner.
    pub(super) fn sweep_on_threads(
        &mut self,
        threads: usize,
        block: u64,
        goal: u64,
        stop: &AtomicBool,
    ) {
        self.reserve(|wiring| lead(wiring, block));
        self.rings.iter_mut().for_each(|ring| ring.share());
        let helpers = threads.min(self.nodes.len()).saturating_sub(1);
        let (actors, horizon) = (0..self.nodes.len(), self.horizon());
        let crew = Crew {
            layout: &self.layout,
            clock: &self.clock,
            rings: &self.rings,
            block,
            stop,
            board: Mutex::new(Board {
                nodes: self.nodes.iter_mut().map(|node| Some(&mut **node as _)).collect(),
                candidates: actors.clone().map(|actor| Reverse((0, actor))).collect(),
                parked: Vec::new(),
                listed: vec![true; actors.len()],
                finite: actors.filter(|&actor| self.progress[actor].horizon < u64::MAX).collect(),
                horizon,
                progress: &mut self.progress,
                failure: &mut self.failure,
                goal,
                furthest: self.step,
                busy: 0,
                asleep: 0,
            }),
            changed: Condvar::new(),
            finished: AtomicU64::new(0),
        };
        std::thread::scope(|scope| {
            for _ in 0..helpers {
                // If the system refuses a thread, the others do its share.
                let _ = super::thread().spawn_scoped(scope, || crew.work());
            }
            crew.work();
        });
        let goal = crew.lock().goal;
        self.step = goal.min(self.horizon());
        self.rings.iter_mut().for_each(|ring| ring.unshare());
    }
}

impl Board<'_> {
    /// Lists the actors that an actor's job may have unblocked.
    fn list_after(&mut self, actor: usize, wiring: &Wiring) {
        let producers = wiring.producers.iter().map(|(producer, _)| producer);
        for &other in producers.chain(&wiring.consumers).chain([&actor]) {
            if !std::mem::replace(&mut self.listed[other], true) {
                self.candidates.push(Reverse((self.progress[other].next, other)));
            }
        }
        let horizons = self.finite.iter().map(|&actor| self.progress[actor].horizon);
        let horizon = horizons.min().unwrap_or(u64::MAX);
        if std::mem::replace(&mut self.horizon, horizon) < horizon {
            let parked = self.parked.drain(..);
            self.candidates.extend(parked.map(|actor| Reverse((self.progress[actor].next, actor))));
        }
    }
}

impl<'a> Crew<'a> {
    fn lock(&self) -> MutexGuard<'_, Board<'a>> {
        self.board.lock().expect(UNPOISONED)
    }

    fn work(&self) {
        let mut board = self.lock();
        loop {
            if self.stop.load(Ordering::Relaxed) {
                board.goal = board.furthest;
            }
            let Some((actor, until)) = self.choose(&mut board) else {
                if board.busy == 0 {
                    return;
                }
                board = self.wait(board);
                continue;
            };
            let node = board.nodes[actor].take().expect("the chosen actor is idle");
            let (wiring, mut progress) = (&self.layout.actors[actor], board.progress[actor]);
            board.furthest = board.furthest.max(until);
            board.busy += 1;
            drop(board);

            let job = Job { wiring, progress: &mut progress, clock: self.clock, until };
            let result = guard(|| node.run_shared(job, self.rings));

            board = self.lock();
            if let Err(cause) = result {
                let failure = Failure { step: progress.next, actor, cause };
                failure.record(board.failure, wiring, &mut progress);
                board.finite.push(actor);
            }
            board.progress[actor] = progress;
            board.nodes[actor] = Some(node);
            board.list_after(actor, wiring);
            board.busy -= 1;
            self.finished.fetch_add(1, Ordering::Relaxed);
            if board.asleep > 0 {
                self.changed.notify_all();
            }
        }
    }

    /// An idle actor that can move, and the step that it can move to.
    fn choose(&self, board: &mut Board) -> Option<(usize, u64)> {
        let end = board.goal.min(board.horizon);
        while let Some(Reverse((_, actor))) = board.candidates.pop() {
            let (wiring, own) = (&self.layout.actors[actor], &board.progress[actor]);
            if own.next >= end {
                board.parked.push(actor);
                continue;
            }
            board.listed[actor] = false;
            let consumers = wiring.consumers.iter().map(|&other| board.progress[other].next);
            let room = consumers.min().map_or(end, |slowest| slowest + lead(wiring, self.block));
            let until = wiring.reach(own, board.progress).min(room).min(end);
            if own.next < until && board.nodes[actor].is_some() {
                return Some((actor, until.min(own.next + self.block)));
            }
        }
        None
    }

    /// Returns once another thread has finished a job.
    fn wait<'g>(&'g self, board: MutexGuard<'g, Board<'a>>) -> MutexGuard<'g, Board<'a>> {
        let seen = self.finished.load(Ordering::Relaxed);
        let unchanged = || self.finished.load(Ordering::Relaxed) == seen;
        drop(board);
        let start = Instant::now();
        while unchanged() && start.elapsed() < PATIENCE {
            std::thread::yield_now();
        }
        let mut board = self.lock();
        board.asleep += 1;
        board = self.changed.wait_while(board, |_| unchanged()).expect(UNPOISONED);
        board.asleep -= 1;
        board
    }
}
