//! Keeps a rule that relates different times from giving a verdict on a resumed run, whose results
//! lack the time before the save.

use std::cell::Cell;

thread_local! {
    static IS_MISSING: Cell<bool> = const { Cell::new(false) };
}

/// Says whether the past is missing, until it is dropped.
pub(super) struct Past(bool);

impl Past {
    pub(super) fn missing(is_missing: bool) -> Self {
        Self(IS_MISSING.replace(is_missing))
    }
}

impl Drop for Past {
    fn drop(&mut self) {
        IS_MISSING.set(self.0);
    }
}

/// Has the constraint reported as not checked, if the past is missing.
pub(super) fn needed_by(operation: &str) {
    assert!(
        !IS_MISSING.get(),
        "`{operation}` needs the time before the save, which a resumed run lacks; check one plan that covers both"
    );
}
