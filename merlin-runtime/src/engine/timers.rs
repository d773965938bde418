use std::cmp::Reverse;
use std::collections::BinaryHeap;

use merlin_core::time::Duration;

/// Tasks or nodes, by the time at which they want attention.
///
/// An entry cannot be cancelled. Its owner checks that it still holds when it comes up, and calls
/// [`sweep`](Self::sweep) so that dead ones do not pile up.
#[derive(Default)]
pub(super) struct Timers {
    heap: BinaryHeap<Reverse<(Duration, u32)>>,
    /// How many entries the last sweep left.
    live: usize,
}

impl Timers {
    /// The earliest time, or [`Duration::MAX`].
    #[inline]
    pub(super) fn next(&self) -> Duration {
        self.heap.peek().map_or(Duration::MAX, |Reverse((at, _))| *at)
    }

    #[inline]
    pub(super) fn push(&mut self, at: Duration, owner: u32) {
        self.heap.push(Reverse((at, owner)));
    }

    /// An owner whose time is `now`.
    #[inline]
    pub(super) fn pop(&mut self, now: Duration) -> Option<u32> {
        if self.next() > now {
            return None;
        }
        self.heap.pop().map(|Reverse((_, owner))| owner)
    }

    /// Drops dead entries, if there may be more of them than live ones.
    #[inline]
    pub(super) fn sweep(&mut self, is_live: impl Fn(Duration, u32) -> bool) {
        if self.heap.len() > 2 * self.live + 1024 {
            let mut entries = std::mem::take(&mut self.heap).into_vec();
            entries.retain(|&Reverse((at, owner))| is_live(at, owner));
            entries.sort_unstable();
            entries.dedup();
            self.live = entries.len();
            self.heap = entries.into();
        }
    }
}
