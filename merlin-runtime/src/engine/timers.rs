//! When each task or node next wants attention.

use std::hint::select_unpredictable;

use merlin_core::time::Duration;

/// A time and its owner.
type Timer = (Duration, u32);

const NEVER: Timer = (Duration::MAX, 0);

/// A time for each owner, kept as a tournament: every node of a binary tree holds the earlier of its
/// two children. Unlike in a heap, an owner's time can be replaced, and the path that an update takes
/// is known beforehand, so the processor need not guess.
pub(super) struct Timers {
    /// The root is at 1, and the owners fill the second half.
    tree: Vec<Timer>,
    /// A copy of the root's time, which every instant asks for several times.
    next: Duration,
}

impl Default for Timers {
    fn default() -> Self {
        Self { tree: vec![NEVER; 2], next: Duration::MAX }
    }
}

impl Timers {
    /// The earliest time, or [`Duration::MAX`].
    #[inline]
    pub(super) fn next(&self) -> Duration {
        self.next
    }

    /// An owner's time, or [`Duration::MAX`].
    #[inline]
    pub(super) fn get(&self, owner: u32) -> Duration {
        self.tree.get(self.tree.len() / 2 + owner as usize).map_or(Duration::MAX, |leaf| leaf.0)
    }

    /// Replaces an owner's time. [`Duration::MAX`] is never.
    #[inline(always)]
    pub(super) fn set(&mut self, owner: u32, at: Duration) {
        if at != self.get(owner) {
            self.replace(owner, at);
        }
    }

    fn replace(&mut self, owner: u32, at: Duration) {
        if at < self.get(owner) {
            self.bring_forward(owner, at);
        } else {
            self.put_off(owner, at);
        }
    }

    /// Like [`set`](Self::set), for an owner that has no time or a later one.
    #[inline(always)]
    pub(super) fn bring_forward(&mut self, owner: u32, at: Duration) {
        if owner as usize >= self.tree.len() / 2 {
            self.grow(owner);
        }
        self.next = self.next.min(at);
        let tree = &mut self.tree[..];
        let mut node = tree.len() / 2 + owner as usize;
        while at < tree[node].0 && node > 0 {
            tree[node] = (at, owner);
            node /= 2;
        }
    }

    /// The owner of the earliest time, unless another has that time too.
    #[inline(always)]
    pub(super) fn sole_earliest(&self) -> Option<u32> {
        let mask = self.tree.len() - 1;
        let tree = &self.tree[..=mask];
        let (at, owner) = tree[1 & mask];
        let mut node = mask / 2 + 1 + owner as usize;
        while node > 1 {
            if tree[(node ^ 1) & mask].0 == at {
                return None;
            }
            node /= 2;
        }
        Some(owner)
    }

    /// The owner of the earliest time, which then has none.
    pub(super) fn pop(&mut self) -> u32 {
        let owner = self.tree[1].1;
        self.put_off(owner, Duration::MAX);
        owner
    }

    /// Pops all whose time is `now`, in one walk.
    pub(super) fn pop_all(&mut self, now: Duration, owners: &mut Vec<u32>) {
        fn walk(tree: &mut [Timer], node: usize, now: Duration, owners: &mut Vec<u32>) {
            if node >= tree.len() / 2 {
                return owners.push(std::mem::replace(&mut tree[node], NEVER).1);
            }
            for child in [2 * node, 2 * node + 1] {
                if tree[child].0 <= now {
                    walk(tree, child, now, owners);
                }
            }
            tree[node] = earlier(tree[2 * node], tree[2 * node + 1]);
        }
        if self.next <= now {
            walk(&mut self.tree, 1, now, owners);
            self.next = self.tree[1].0;
        }
    }

    /// Like [`set`](Self::set), for an owner that has an earlier time.
    #[inline(always)]
    pub(super) fn put_off(&mut self, owner: u32, at: Duration) {
        // The mask changes no index, but shows the compiler that none needs a check.
        let mask = self.tree.len() - 1;
        let tree = &mut self.tree[..=mask];
        let (mut node, mut winner) = (mask / 2 + 1 + owner as usize, (at, owner));
        while node > 1 {
            tree[node & mask] = winner;
            winner = earlier(winner, tree[(node ^ 1) & mask]);
            node /= 2;
        }
        tree[1 & mask] = winner;
        self.next = winner.0;
    }

    #[cold]
    fn grow(&mut self, owner: u32) {
        let owners = (owner as usize + 1).next_power_of_two();
        let mut tree = vec![NEVER; 2 * owners];
        let leaves = &self.tree[self.tree.len() / 2..];
        tree[owners..][..leaves.len()].copy_from_slice(leaves);
        for node in (1..owners).rev() {
            tree[node] = earlier(tree[2 * node], tree[2 * node + 1]);
        }
        self.tree = tree;
    }
}

#[inline(always)]
fn earlier(one: Timer, other: Timer) -> Timer {
    select_unpredictable(other.0 < one.0, other, one)
}
