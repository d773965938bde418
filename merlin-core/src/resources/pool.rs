//! Units that tasks take turns with.

mod line;

use std::panic::Location;

use super::conditions::Test;
use super::ordered::{Ordered, this_task};
use super::{Discrete, Handle};
use crate::actions::{delay, race, wait_until};
use crate::builder::Builder;
use crate::context;
use crate::node::{Node, Topic, ask};
use crate::protocol::{Claim, Querier, Strand, TaskIdentity};
use crate::time::Duration;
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
    ///
    /// A child is another task, so it waits for units that its parent holds. The fault comes at the
    /// instant in which the deadlock forms, and names the tasks and the pools. A holder that is in
    /// a delay or waits for a condition may still give its units back, so waiting for that holder
    /// is no deadlock. Nor is a wait that can be interrupted.
    #[track_caller]
    pub fn using<F: Future>(self, units: u32, work: F) -> impl Future<Output = F::Output> {
        let source = Location::caller();
        async move {
            let (mut ticket, is_granted) = self.join_line(units, source);
            ticket.claim();
            wait_until(Test(is_granted)).await;
            ticket.granted();
            work.await
        }
    }

    /// Like [`using`](Self::using), but it gives up and yields `None` if the units have not come within
    /// `limit`. Once they have, `work` takes as long as it needs.
    #[track_caller]
    pub fn using_within<F: Future>(
        self,
        limit: Duration,
        units: u32,
        work: F,
    ) -> impl Future<Output = Option<F::Output>> {
        let (source, patience) = (Location::caller(), delay(limit));
        async move {
            let (mut ticket, is_granted) = self.join_line(units, source);
            let served = async {
                wait_until(Test(is_granted)).await;
                Some(())
            };
            let given_up = async {
                patience.await;
                // Units that come free at the limit itself are handed on a round later.
                delay(Duration::ZERO).await;
                None
            };
            race(served, given_up).await?;
            ticket.claim();
            ticket.granted();
            Some(work.await)
        }
    }

    /// Asks for units, and also gives the test of whether the task has them.
    fn join_line(
        self,
        units: u32,
        source: &'static Location<'static>,
    ) -> (Ticket, impl Fn(&mut dyn Querier) -> bool) {
        let task = this_task();
        let read =
            ask(Some(self.holders.id()), |query| self.holders.query(query).requests_of(task));
        // In a state that the first release saved, the answer lists all holders.
        let held_before = read.iter().filter(|request| request.is_from(task)).count();
        context::emit(self.topic.id(), &(task, Step::Ask(Request::new(task, units))), source);
        let ticket =
            Ticket { pool: self, task, units, source, is_granted: false, claimed_by: None };
        (ticket, move |query: &mut dyn Querier| {
            self.holders.query_for_key(query, task.path).count_of(task) > held_before
        })
    }
}

/// A place in a pool's line, and then its units. Dropping it gives up either.
struct Ticket {
    pool: Pool,
    task: TaskIdentity,
    units: u32,
    source: &'static Location<'static>,
    is_granted: bool,
    claimed_by: Option<Strand>,
}

impl Ticket {
    /// Shows it to the search for deadlocks, unless it can be interrupted.
    fn claim(&mut self) {
        let Self { pool: Pool { holders, capacity, .. }, task, units, source, .. } = *self;
        let (pool, key, strand) = (holders.id(), task.path, context::place().strand);
        if !strand.is_interruptible() {
            self.claimed_by = Some(strand);
            let claim = Claim { pool, key, strand, capacity, units, is_granted: false, source };
            context::with_claims(|claims| claims.push(claim));
        }
    }

    fn granted(&mut self) {
        self.is_granted = true;
        if let Some(strand) = self.claimed_by {
            context::with_claims(|claims| {
                let claim = claims.iter_mut().rfind(|claim| claim.strand == strand);
                claim.expect("the strand has joined the line").is_granted = true;
            });
        }
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let Self { pool, task, units, source, is_granted, claimed_by } = *self;
        let request = Request::new(task, units);
        let step = if is_granted { Step::Return(request) } else { Step::Withdraw(request) };
        context::emit(pool.topic.id(), &(task, step), source);
        if let Some(strand) = claimed_by {
            // The claims of one strand nest, so this is its last.
            context::with_claims(|claims| {
                let place = claims.iter().rposition(|claim| claim.strand == strand);
                if let Some(place) = place {
                    claims.remove(place);
                }
            });
        }
    }
}
