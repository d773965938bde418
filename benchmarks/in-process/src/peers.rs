//! `ticks` on other simulators, each written as its own guide shows.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;
use std::sync::Mutex;
use std::time::Duration;

use missions::next_delay;
use nexosim::model::{Context, Model, schedulable};
use nexosim::simulation::{Mailbox, SimInit};
use nexosim::time::MonotonicTime;
use serde::{Deserialize, Serialize};

use crate::{Work, timed, work};

pub const TASKS: u64 = 100;
pub const STEPS: u32 = 10_000;

/// The time of each change, and the counter's value after it.
type Log = Vec<(u64, usize)>;

fn measured(run: impl FnOnce() -> Log) -> (f64, Work) {
    let (seconds, log) = timed(run);
    (seconds, work(log.into_iter().map(|(time, _)| time)))
}

/// A bare loop over the standard heap, with no tasks, cells or isolation.
pub fn floor() -> (f64, Work) {
    measured(|| {
        let mut tasks: Vec<_> = (1..=TASKS).map(|seed| (seed, STEPS)).collect();
        let mut heap: BinaryHeap<_> = (0..tasks.len()).map(|task| Reverse((0, task))).collect();
        let mut log = Log::new();
        while let Some(Reverse((now, task))) = heap.pop() {
            log.push((now, log.len() + 1));
            let (state, left) = &mut tasks[task];
            *left -= 1;
            if *left > 0 {
                heap.push(Reverse((now + next_delay(state), task)));
            }
        }
        log
    })
}

pub fn simu() -> (f64, Work) {
    measured(|| {
        let mut env = simu::SimEnv::with_seed(0);
        let log = Rc::new(RefCell::new(Log::new()));
        for mut state in 1..=TASKS {
            let (handle, log) = (env.handle(), log.clone());
            env.spawn(async move {
                for left in (0..STEPS).rev() {
                    let count = log.borrow().len() + 1;
                    log.borrow_mut().push((handle.now() as u64, count));
                    if left > 0 {
                        handle.timeout(next_delay(&mut state) as f64).await;
                    }
                }
            });
        }
        env.run();
        log.take()
    })
}

/// One model holds the counter, so that no step pays for a message to another.
#[derive(Serialize, Deserialize)]
struct Ticker {
    log: Log,
    running: u64,
}

static FINISHED: Mutex<Log> = Mutex::new(Vec::new());

#[Model]
impl Ticker {
    #[nexosim(init)]
    async fn start(&mut self, cx: &Context<Self>) {
        (1..=TASKS).for_each(|seed| self.tick((seed, STEPS), cx));
    }

    #[nexosim(schedulable)]
    fn tick(&mut self, (mut state, left): (u64, u32), cx: &Context<Self>) {
        self.log.push((
            cx.time().duration_since(MonotonicTime::EPOCH).as_micros() as u64,
            self.log.len() + 1,
        ));
        if left > 1 {
            let wait = Duration::from_micros(next_delay(&mut state));
            return cx.schedule_event(wait, schedulable!(Self::tick), (state, left - 1)).unwrap();
        }
        self.running -= 1;
        if self.running == 0 {
            *FINISHED.lock().unwrap() = std::mem::take(&mut self.log);
        }
    }
}

pub fn nexosim(threads: usize) -> (f64, Work) {
    measured(|| {
        let ticker = Ticker { log: Log::new(), running: TASKS };
        let bench = SimInit::with_num_threads(threads).add_model(ticker, Mailbox::new(), "ticker");
        bench.init(MonotonicTime::EPOCH).unwrap().run().unwrap();
        std::mem::take(&mut FINISHED.lock().unwrap())
    })
}
