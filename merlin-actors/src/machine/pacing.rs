//! Chooses how many steps to do at a time, and on how many threads.
//!
//! Both choices follow from timing the run itself. Neither can change its results.

use std::num::NonZero;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::Machine;

/// A block of steps should take about this long. Large samples are slow to make, so this also
/// bounds the memory of the rings.
const BLOCK_TIME: Duration = Duration::from_micros(400);
/// The most samples in a block, which keeps the rings of a light network in the fastest cache.
const BLOCK_SAMPLES: u64 = 255;
/// How long to time one thread before first thinking of more.
const FIRST_TRIAL: Duration = Duration::from_millis(1);
/// How long threads run between comparisons with one.
const SPELL: Duration = Duration::from_millis(250);
/// Seconds per actor and step, below which handing work between threads costs more than it saves.
const HEAVY: f64 = 0.5e-6;

/// Which threads a network runs on. The results are the same with each.
///
/// Periods are fixed, so `check` orders the actors once. One thread goes through that order in
/// blocks of up to 255 samples, with no lock and no allocation. A loop's block is as long as its
/// delay, and no block passes a step at which a client may end the run.
///
/// The default executor times the run as it goes. When actors take more than about half a
/// microsecond a step, it tries one thread per core, linked by bounded channels, and keeps them
/// while they are faster. Parallel branches and the stages of a chain both overlap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Executor {
    /// One thread, or one per core for as long as that proves faster.
    #[default]
    Automatic,
    /// One thread.
    OneThread,
    /// This many threads, but no more than there are actors.
    Threads(NonZero<usize>),
}

struct Pacer<'a> {
    machine: &'a mut Machine,
    limit: u64,
    stop: &'a AtomicBool,
    /// The steps in a block.
    block: u64,
    largest_block: u64,
}

impl Machine {
    /// Runs until the step `limit`, the end, a failure or `stop`.
    pub(crate) fn run(&mut self, executor: Executor, limit: u64, stop: &AtomicBool) {
        let largest_block = BLOCK_SAMPLES * self.layout.shortest_period();
        let mut pacer = Pacer { machine: self, limit, stop, block: 1, largest_block };
        match executor {
            Executor::Automatic => pacer.automatic(),
            Executor::OneThread => drop(pacer.alone(Duration::MAX)),
            Executor::Threads(threads) => {
                while pacer.unfinished() {
                    pacer.together(threads.get(), pacer.block * 16);
                }
            }
        }
        if self.step >= self.horizon() {
            self.drain(limit);
        }
    }
}

impl Pacer<'_> {
    fn unfinished(&self) -> bool {
        self.machine.step < self.limit.min(self.machine.horizon())
            && !self.stop.load(Ordering::Relaxed)
    }

    fn automatic(&mut self) {
        let actors = self.machine.layout.actors.iter();
        let visits: f64 = actors.map(|actor| 1.0 / actor.periods.shorter() as f64).sum();
        let mut trial = FIRST_TRIAL;
        while self.unfinished() {
            let alone = self.alone(trial);
            if alone < HEAVY * visits {
                continue;
            }
            let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
            // Spells start short, in case the trial was slow by chance, and trials grow long, so
            // that a network which gains nothing from threads seldom tries them.
            let mut spell = trial * 8;
            while cores.min(self.machine.nodes.len()) > 1 && self.unfinished() {
                let steps = (spell.as_secs_f64() / alone) as u64;
                let pace = self.together(cores, steps.max(self.block * 16));
                if pace > alone || pace * (cores as f64) < HEAVY * visits {
                    break;
                }
                spell = SPELL.min(spell * 4);
            }
            trial = (SPELL * 8).min(trial * 4);
        }
    }

    /// Runs on this thread for about `time`, and returns the seconds that a step took.
    fn alone(&mut self, time: Duration) -> f64 {
        let (start, first) = (Instant::now(), self.machine.step);
        let mut now = start;
        while self.unfinished() && now - start < time {
            let full = self.machine.step + self.block;
            let end = full.min(self.limit).min(self.machine.horizon());
            self.machine.sweep(end);
            let before = std::mem::replace(&mut now, Instant::now());
            self.adapt(now - before, end == full);
        }
        (now - start).as_secs_f64() / (self.machine.step - first) as f64
    }

    /// Runs `steps` on several threads, and returns the seconds that one took.
    fn together(&mut self, threads: usize, steps: u64) -> f64 {
        let (start, first) = (Instant::now(), self.machine.step);
        let goal = first.saturating_add(steps).min(self.limit);
        self.machine.sweep_on_threads(threads, self.block, goal, self.stop);
        let pace = start.elapsed().as_secs_f64() / (self.machine.step - first).max(1) as f64;
        self.adapt(Duration::from_secs_f64(pace * self.block as f64), true);
        pace
    }

    /// Resizes the block, given the time that the last one took.
    fn adapt(&mut self, time: Duration, was_full: bool) {
        if time > BLOCK_TIME * 2 {
            self.block = self.block.div_ceil(2);
        } else if was_full && time < BLOCK_TIME / 2 && self.block < self.largest_block {
            self.block = self.largest_block.min(self.block * 2);
            self.machine.reserve(|_| self.block);
        }
    }
}
