//! The run that a rule is being held to.
//!
//! Windows and profiles can be made from outside data, with no run in sight. This tells them what
//! time was simulated, and takes note when a plain answer is drawn from time that lacks data.

use std::cell::{Cell, RefCell};

use super::Interval;
use crate::time::Duration;

thread_local! {
    static SIMULATED: Cell<Option<Interval>> = const { Cell::new(None) };
    static LACKING: RefCell<Vec<Interval>> = const { RefCell::new(Vec::new()) };
}

/// Holds the outer context, and puts it back when dropped.
pub(super) struct Context {
    simulated: Option<Interval>,
    lacking: Vec<Interval>,
}

impl Context {
    pub(super) fn enter(simulated: Interval) -> Self {
        Self { simulated: SIMULATED.replace(Some(simulated)), lacking: LACKING.take() }
    }

    /// Gives the times that were noted as lacking data.
    pub(super) fn leave(self) -> Vec<Interval> {
        LACKING.take()
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        SIMULATED.set(self.simulated);
        LACKING.set(std::mem::take(&mut self.lacking));
    }
}

/// The time that was simulated, if a rule or a query is running.
pub(super) fn simulated() -> Option<Interval> {
    SIMULATED.get()
}

/// Has the rule reported as not checked at these times.
pub(super) fn lacks(times: impl IntoIterator<Item = Interval>) {
    if simulated().is_some() {
        for time in times {
            LACKING.with_borrow_mut(|lacking| lacking.push(time));
        }
    }
}

/// Has the rule reported as not checked if the run resumed another, and so lacks the time before
/// the save.
pub(super) fn needs_past(operation: &str) {
    needs_past_from(Duration::ZERO, operation);
}

/// The same, for an operation that looks no further back than `time`.
pub(super) fn needs_past_from(time: Duration, operation: &str) {
    if simulated().is_some_and(|simulated| simulated.start() > time.max(Duration::ZERO)) {
        let reason = format!(
            "`{operation}` needs the time before the save, which a resumed run lacks; check one plan that covers both"
        );
        // It is no mistake in the code, so it gets no source line or backtrace.
        std::panic::resume_unwind(Box::new(reason));
    }
}
