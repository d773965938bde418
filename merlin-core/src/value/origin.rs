//! Whether the value that is being decoded comes from a plan.
//!
//! A mapper that is written by hand passes only a value to the mappers of its parts, so the answer
//! cannot travel as an argument.

use std::cell::Cell;

thread_local!(static IS_FROM_PLAN: Cell<bool> = const { Cell::new(false) });

/// Runs `decode` on a value from a plan, which may set nothing but parameters at any depth.
#[inline]
pub(crate) fn from_plan<T>(decode: impl FnOnce() -> T) -> T {
    /// Puts the earlier answer back, even if a mapper panics.
    struct Earlier(bool);

    impl Drop for Earlier {
        #[inline]
        fn drop(&mut self) {
            IS_FROM_PLAN.set(self.0);
        }
    }

    let _earlier = Earlier(IS_FROM_PLAN.replace(true));
    decode()
}

pub(super) fn is_from_plan() -> bool {
    IS_FROM_PLAN.get()
}
