//! Tasks that wait for conditions.

use std::mem;

use merlin_core::protocol::{Condition, Window};
use merlin_core::time::Duration;

use super::Engine;
use super::graph::Waiter;
use super::tasks::TaskState;
use crate::ids::{Arena, NodeIndex, TaskId};

impl Engine {
    /// The condition is first asked when the round is over.
    pub(super) fn await_condition(&mut self, task: TaskId, condition: Box<dyn Condition>) {
        self.tasks[task].condition = Some(condition);
        let waiter = self.new_ticket(task);
        self.graph.voided.push(waiter);
    }

    /// Makes a task that awaits a condition due in the next round, unless it is already.
    pub(super) fn wake_early(&mut self, task: TaskId) {
        // Its strands go by the last predictions, so those must be up to date.
        if self.tasks[task].ticket != 0 {
            self.predict(task, self.graph.now);
        }
        if mem::take(&mut self.tasks[task].ticket) != 0 {
            self.timers.set(task, Duration::MAX);
            self.due.push(task);
        }
    }

    /// Makes the entries that earlier evaluations left on nodes dead.
    fn new_ticket(&mut self, task: TaskId) -> Waiter {
        self.serial += 1;
        self.tasks[task].ticket = self.serial;
        Waiter::Task { task, ticket: self.serial }
    }

    /// Asks each condition whose prediction is void for a new one.
    #[inline(never)]
    pub(super) fn check_conditions(&mut self) {
        let mut voided = mem::take(&mut self.graph.voided);
        for waiter in voided.drain(..) {
            if let Waiter::Keyed(cell) = waiter {
                self.check_keyed(cell);
            } else if let Some(task) = live_task(&self.tasks, waiter) {
                self.predict(task, self.graph.now);
            }
        }
        self.graph.voided = voided;
        if self.graph.contention.has_newcomers() {
            self.refuse_deadlock();
        }
    }

    /// Asks only those whose turn has come, so that serving a line does not cost its square.
    fn check_keyed(&mut self, cell: NodeIndex) {
        let mut keys = Vec::new();
        self.graph.slot(cell).keys(&mut |key| keys.push(key));
        self.graph.watch_keys(cell);
        for key in keys {
            self.graph.contention.end(cell, key);
            for waiter in self.graph.keyed.remove(&(cell, key)).unwrap_or_default() {
                if let Some(task) = live_task(&self.tasks, waiter) {
                    self.predict(task, self.graph.now);
                }
            }
        }
    }

    pub(super) fn predict(&mut self, task: TaskId, from: Duration) {
        self.work += 1;
        self.running = Some(task);
        let window = Window { from, until: self.settings.horizon.max(from) };
        let state = &self.tasks[task];
        let condition = state.condition.as_ref().expect("a task with a ticket has a condition");
        let wake =
            condition.next(&mut self.graph, true, window).map_or(Duration::MAX, |at| at.max(from));
        self.running = None;

        if wake == self.graph.now {
            self.graph.reads.clear();
            self.graph.keyed_reads.clear();
            self.timers.set(task, Duration::MAX);
            self.tasks[task].ticket = 0;
            return self.due.push(task);
        }
        self.timers.set(task, wake);
        let waiter = self.new_ticket(task);
        while let Some(node) = self.graph.reads.pop() {
            let waiters = &mut self.graph.nodes[node].waiters;
            // A node that never changes would otherwise keep every waiter that something else woke.
            if waiters.len() == waiters.capacity() {
                waiters.retain(|old| {
                    matches!(old, Waiter::Keyed(_)) || live_task(&self.tasks, *old).is_some()
                });
                waiters.reserve(waiters.len());
            }
            waiters.push(waiter);
        }
        while let Some((cell, key)) = self.graph.keyed_reads.pop() {
            self.graph.keyed.entry((cell, key)).or_default().push(waiter);
            self.graph.watch_keys(cell);
            self.note_keyed_wait(task, cell, key);
        }
    }
}

/// The waiter's task, if that still waits with the same ticket.
#[inline]
fn live_task(tasks: &Arena<TaskId, TaskState>, waiter: Waiter) -> Option<TaskId> {
    let Waiter::Task { task, ticket } = waiter else { return None };
    (tasks.get(task)?.ticket == ticket).then_some(task)
}
