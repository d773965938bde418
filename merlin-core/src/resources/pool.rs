//! Units that tasks take turns with.

mod line;

use std::panic::Location;

use super::conditions::Test;
use super::ordered::{Ordered, this_task};
use super::{Discrete, Handle};
use crate::actions::wait_until;
use crate::builder::Builder;
use crate::context;
use crate::node::{Node, Topic, ask};
use crate::protocol::{Claim, Querier, TaskIdentity};
use line::{Holders, Line, PoolCell, Request, Step};

/// A number of units that tasks wait for, hold and give back. A pool of one is a lock.
///
/// Tasks are served in the order in which they ask, and nobody overtakes a task that needs more
/// than is free. Of those that ask in the same round, daemons go first, and then the lowest
/// directive id. It reads as a [`Discrete`]: the number of units that are free.
///
/// If a run resumes with a smaller capacity than is held, nobody is admitted until there is room.
pub struct Pool {
    free: Discrete<u32>,
    capacity: u32,
    holders: Node<Holders>,
    topic: Topic<(TaskIdentity, Step)>,
}

handle!(Pool, free: Discrete<u32>);

impl Builder {
    /// Adds a [`Pool`] of `capacity` units. The number that are free is recorded under `name`.
    #[track_caller]
    pub fn pool(&mut self, name: impl AsRef<str>, capacity: u32) -> Pool {
        let (topic, name) = (self.topic(), name.as_ref());
        let line = Line::default();
        let holders =
            self.follow_viewed(topic, Ordered::step, name, PoolCell { capacity }, line, |line| {
                &line.holders
            });
        let free = Discrete::derived(move |query| holders.query(query).free(capacity));
        Pool { free: free.recorded(name), capacity, holders, topic }
    }
}

impl Pool {
    /// Waits for `units`, holds them for as long as `work` takes, and gives them back.
    ///
    /// A wait that nothing can end halts the run as a deadlock. That is so if the task asks for more
    /// than the pool has beside what the task and its callers hold, or if tasks wait for each other.
    #[track_caller]
    pub fn using<F: Future>(self, units: u32, work: F) -> impl Future<Output = F::Output> {
        let source = Location::caller();
        async move {
            let task = this_task();
            wait_until(Test(self.join_line(task, units, source))).await;
            context::with_claims(|claims| {
                claims.last_mut().expect("the task has joined the line").is_granted = true;
            });
            let output = work.await;
            self.give_back(task, units, source);
            output
        }
    }

    /// Asks for units, and gives the test of whether the task has them.
    fn join_line(
        self,
        task: TaskIdentity,
        units: u32,
        source: &'static Location<'static>,
    ) -> impl Fn(&mut dyn Querier) -> bool {
        let (pool, capacity) = (self.holders.id(), self.capacity);
        let read = ask(Some(pool), |query| self.holders.query(query).requests_of(task));
        // In a state that the first release saved, the answer lists all holders.
        let held_before = read.iter().filter(|request| request.is_from(task)).count();

        context::emit(self.topic.id(), &(task, Step::Ask(Request::new(task, units))), source);
        context::with_claims(|claims| {
            claims.push(Claim { pool, capacity, units, is_granted: false, source });
        });
        move |query| self.holders.query_for_key(query, task.path).count_of(task) > held_before
    }

    fn give_back(self, task: TaskIdentity, units: u32, source: &'static Location<'static>) {
        context::emit(self.topic.id(), &(task, Step::Return(Request::new(task, units))), source);
        let is_this = |claim: &Claim| {
            claim.is_granted && claim.pool == self.holders.id() && claim.units == units
        };
        context::with_claims(|claims| {
            claims.remove(claims.iter().rposition(is_this).expect("the task holds the units"));
        });
    }
}
