//! Units that tasks take turns with.

use std::collections::VecDeque;
use std::panic::Location;

use super::conditions::Test;
use super::ordered::{Described, Ordered, this_task};
use super::quantity::described_as;
use super::{Discrete, Handle};
use crate::actions::wait_until;
use crate::activity::Failure;
use crate::auto_value_mapper;
use crate::builder::Builder;
use crate::context;
use crate::node::{Node, Topic};
use crate::protocol::{CellType, Querier, TaskIdentity};
use crate::time::Duration;
use crate::value::Encoder;

/// A number of units that tasks wait for, hold and give back. A pool of one is a lock.
///
/// Tasks are served in the order in which they ask, and nobody overtakes a task that needs more
/// than is free. Of those that ask in the same round, daemons go first, and then the lowest
/// directive id. It reads as a [`Discrete`]: the number of units that are free.
pub struct Pool {
    free: Discrete<u32>,
    capacity: u32,
    holders: Node<Vec<Claim>>,
    topic: Topic<(TaskIdentity, Step)>,
}

handle!(Pool, free: Discrete<u32>);

impl Builder {
    /// Adds a [`Pool`] of `capacity` units. The number that are free is recorded under `name`.
    #[track_caller]
    pub fn pool(&mut self, name: impl AsRef<str>, capacity: u32) -> Pool {
        let (topic, name) = (self.topic(), name.as_ref());
        let line = Line { holders: Vec::new(), waiting: VecDeque::new() };
        let holders =
            self.follow_viewed(topic, Ordered::step, name, PoolCell { capacity }, line, |line| {
                &line.holders
            });
        let free = Discrete::derived(move |query| capacity - held(holders.query(query)));
        Pool { free: free.recorded(name), capacity, holders, topic }
    }
}

impl Pool {
    /// Waits for `units`, holds them for as long as `work` takes, and gives them back.
    ///
    /// # Panics
    /// If the pool could never serve the task, counting what the task already holds.
    #[track_caller]
    pub fn using<F: Future>(self, units: u32, work: F) -> impl Future<Output = F::Output> {
        let source = Location::caller();
        async move {
            let task = this_task();
            let is_own = move |claim: &&Claim| claim.task == (task.directive, task.path);
            let own = self
                .holders
                .read(|holders| holders.iter().filter(is_own).cloned().collect::<Vec<_>>());
            assert!(
                units <= self.capacity - held(&own),
                "the task at {source} would wait for ever: it asks for {units} of a pool of {}, and holds {} already",
                self.capacity,
                held(&own),
            );
            let claim = Claim { task: (task.directive, task.path), units };
            context::emit(self.topic.id(), &(task, Step::Ask(claim.clone())), source);
            let is_served = move |query: &mut dyn Querier| {
                let holders = self.holders.query_for_key(query, task.path);
                holders.iter().filter(is_own).count() > own.len()
            };
            wait_until(Test(is_served)).await;
            let output = work.await;
            context::emit(self.topic.id(), &(task, Step::Return(claim)), source);
            output
        }
    }
}

#[auto_value_mapper]
struct Claim {
    task: (Option<i64>, u64),
    units: u32,
}

fn held(holders: &[Claim]) -> u32 {
    holders.iter().map(|claim| claim.units).sum()
}

#[auto_value_mapper]
struct Line {
    holders: Vec<Claim>,
    waiting: VecDeque<Claim>,
}

#[auto_value_mapper]
enum Step {
    Ask(Claim),
    Return(Claim),
}

impl Described for Step {
    fn describe(&self, out: &mut dyn Encoder) {
        match self {
            Self::Ask(claim) => described_as("ask", &claim.units, out),
            Self::Return(claim) => described_as("give_back", &claim.units, out),
        }
    }
}

struct PoolCell {
    capacity: u32,
}

impl CellType for PoolCell {
    type State = Line;
    type Effect = Ordered<Step>;

    fn apply(&self, line: &mut Line, effect: Self::Effect, _: Duration) -> Result<(), Failure> {
        for step in effect.steps() {
            match step {
                Step::Ask(claim) => line.waiting.push_back(claim),
                Step::Return(claim) => {
                    let place = line.holders.iter().rposition(|held| *held == claim);
                    line.holders
                        .remove(place.ok_or("a task gave back units that it does not hold")?);
                }
            }
        }
        let mut free = self.capacity - held(&line.holders);
        while let Some(claim) = line.waiting.pop_front_if(|claim| claim.units <= free) {
            free -= claim.units;
            line.holders.push(claim);
        }
        Ok(())
    }

    fn keys(&self, line: &Line, list: &mut dyn FnMut(u64)) {
        line.holders.iter().for_each(|claim| list(claim.task.1));
    }
}
