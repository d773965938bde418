//! Tasks that wait for conditions.

use std::mem;

use merlin_core::protocol::{Condition, Window};
use merlin_core::time::Duration;
use slab::Slab;

use super::Engine;
use super::graph::Waiter;
use super::tasks::TaskState;

impl Engine {
    /// The condition is first asked when the round is over.
    pub(super) fn await_condition(&mut self, task: u32, condition: Box<dyn Condition>) {
        self.tasks[task as usize].condition = Some(condition);
        let waiter = self.new_ticket(task);
        self.graph.voided.push(waiter);
    }

    /// Makes the entries that earlier evaluations left on nodes dead.
    fn new_ticket(&mut self, task: u32) -> Waiter {
        self.serial += 1;
        self.tasks[task as usize].ticket = self.serial;
        Waiter { task, ticket: self.serial }
    }

    /// Asks each condition whose prediction is void for a new one.
    #[inline(never)]
    pub(super) fn check_conditions(&mut self) {
        let mut voided = mem::take(&mut self.graph.voided);
        for waiter in voided.drain(..) {
            match waiter.ticket {
                Waiter::KEYED => self.check_keyed(waiter.task),
                _ => self.check(waiter),
            }
        }
        self.graph.voided = voided;
        if self.graph.contention.has_newcomers() {
            self.refuse_deadlock();
        }
    }

    #[inline]
    fn check(&mut self, waiter: Waiter) {
        if is_live(&self.tasks, waiter) {
            self.predict(waiter.task, self.graph.now);
        }
    }

    /// Asks only those whose turn has come, so that serving a line does not cost its square.
    fn check_keyed(&mut self, cell: u32) {
        let mut keys = Vec::new();
        self.graph.slot(cell).keys(&mut |key| keys.push(key));
        self.graph.watch_keys(cell);
        for key in keys {
            for waiter in self.graph.keyed.remove(&(cell, key)).unwrap_or_default() {
                if is_live(&self.tasks, waiter) {
                    self.graph.contention.end(waiter.task);
                    self.predict(waiter.task, self.graph.now);
                }
            }
        }
    }

    pub(super) fn predict(&mut self, task: u32, from: Duration) {
        self.work += 1;
        self.running = Some(task);
        let window = Window { from, until: self.settings.horizon.max(from) };
        let state = &self.tasks[task as usize];
        let condition = state.condition.as_ref().expect("a task with a ticket has a condition");
        let wake =
            condition.next(&mut self.graph, true, window).map_or(Duration::MAX, |at| at.max(from));
        self.running = None;

        if wake == self.graph.now {
            self.graph.reads.clear();
            self.graph.keyed_reads.clear();
            self.timers.set(task, Duration::MAX);
            self.tasks[task as usize].ticket = 0;
            return self.due.push(task);
        }
        self.timers.set(task, wake);
        let waiter = self.new_ticket(task);
        while let Some(node) = self.graph.reads.pop() {
            let waiters = &mut self.graph.nodes[node as usize].waiters;
            // A node that never changes would otherwise keep every waiter that something else woke.
            if waiters.len() == waiters.capacity() {
                waiters.retain(|old| old.ticket == Waiter::KEYED || is_live(&self.tasks, *old));
                waiters.reserve(waiters.len());
            }
            waiters.push(waiter);
        }
        while let Some((cell, key)) = self.graph.keyed_reads.pop() {
            self.graph.keyed.entry((cell, key)).or_default().push(waiter);
            self.graph.watch_keys(cell);
            if wake == Duration::MAX {
                self.note_keyed_wait(task, cell, key);
            }
        }
    }
}

#[inline]
fn is_live(tasks: &Slab<TaskState>, waiter: Waiter) -> bool {
    tasks.get(waiter.task as usize).is_some_and(|state| state.ticket == waiter.ticket)
}
