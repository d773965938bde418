//! Keeps a rule that relates different times from giving a verdict on a resumed run, whose results
//! lack the time before the save.

use std::cell::Cell;

use crate::time::Duration;

thread_local! {
    /// Zero unless the run being checked resumed another.
    static SAVED_AT: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// Says up to when the past is missing, until it is dropped.
pub(super) struct Past(Duration);

impl Past {
    pub(super) fn missing_before(time: Duration) -> Self {
        Self(SAVED_AT.replace(time))
    }
}

impl Drop for Past {
    fn drop(&mut self) {
        SAVED_AT.set(self.0);
    }
}

/// Has the constraint reported as not checked, if any of the past is missing.
pub(super) fn needed_by(operation: &str) {
    needed_from(Duration::ZERO, operation);
}

/// The same, for an operation that looks no further back than `time`.
pub(super) fn needed_from(time: Duration, operation: &str) {
    if SAVED_AT.get() > time.max(Duration::ZERO) {
        let reason = format!(
            "`{operation}` needs the time before the save, which a resumed run lacks; check one plan that covers both"
        );
        // It is no mistake in the code, so it gets no source line or backtrace.
        std::panic::resume_unwind(Box::new(reason));
    }
}
