//! When each task or node next wants attention.

use std::hint::select_unpredictable;

use merlin_core::time::Duration;

use crate::ids::Id;

/// Stands for the owner of a time that several have.
#[inline(always)]
fn several<Owner: Id>() -> Owner {
    Owner::new(u32::MAX as usize)
}

/// A time for each owner, kept as a tournament: every node of a binary tree holds the earlier of its
/// two children. Unlike in a heap, an owner's time can be replaced, and the path that an update takes
/// is known beforehand, so the processor need not guess.
pub(super) struct Timers<Owner> {
    /// The root is at 1, and the owners fill the second half.
    times: Vec<Duration>,
    /// Whose each of those times is, unless it is never.
    owners: Vec<Owner>,
    /// A copy of the root, which every instant asks for several times.
    next: (Duration, Owner),
}

impl<Owner: Id> Default for Timers<Owner> {
    fn default() -> Self {
        Self {
            times: vec![Duration::MAX; 2],
            owners: vec![several(); 2],
            next: (Duration::MAX, several()),
        }
    }
}

impl<Owner: Id> Timers<Owner> {
    /// The earliest time, or [`Duration::MAX`].
    #[inline]
    pub(super) fn next(&self) -> Duration {
        self.next.0
    }

    /// The owner of the earliest time, unless another has that time too.
    #[inline]
    pub(super) fn sole_earliest(&self) -> Option<Owner> {
        Some(self.next.1).filter(|owner| *owner != several())
    }

    /// An owner's time, or [`Duration::MAX`].
    #[inline]
    pub(super) fn get(&self, owner: Owner) -> Duration {
        self.times.get(self.times.len() / 2 + owner.index()).copied().unwrap_or(Duration::MAX)
    }

    /// Replaces an owner's time. [`Duration::MAX`] is never.
    #[inline(always)]
    pub(super) fn set(&mut self, owner: Owner, at: Duration) {
        if at != self.get(owner) {
            self.replace(owner, at);
        }
    }

    fn replace(&mut self, owner: Owner, at: Duration) {
        if at < self.get(owner) {
            self.bring_forward(owner, at);
        } else {
            self.put_off(owner, at);
        }
    }

    /// Like [`set`](Self::set), for an owner that has no time or a later one.
    #[inline(always)]
    pub(super) fn bring_forward(&mut self, mut owner: Owner, at: Duration) {
        if at == Duration::MAX {
            return;
        } else if owner.index() >= self.times.len() / 2 {
            self.grow(owner);
        }
        let mut node = self.times.len() / 2 + owner.index();
        let (times, owners) = (&mut self.times[..=node], &mut self.owners[..=node]);
        while node > 0 && at <= times[node] {
            if at == times[node] {
                if owners[node] == several() {
                    return;
                }
                owner = several();
            }
            (times[node], owners[node]) = (at, owner);
            node /= 2;
        }
        if node == 0 {
            self.next = (at, owner);
        }
    }

    /// Like [`set`](Self::set), for an owner that has an earlier time.
    #[inline(always)]
    pub(super) fn put_off(&mut self, owner: Owner, at: Duration) {
        // The mask changes no index, but shows the compiler that none needs a check.
        let mask = self.times.len() - 1;
        let (times, owners) = (&mut self.times[..=mask], &mut self.owners[..=mask]);
        let (mut node, mut winner) = (mask / 2 + 1 + owner.index(), (at, owner));
        while node > 1 {
            let (own, other) = (node & mask, (node ^ 1) & mask);
            (times[own], owners[own]) = winner;
            winner = earlier(winner, (times[other], owners[other]));
            node /= 2;
        }
        (times[1 & mask], owners[1 & mask]) = winner;
        self.next = winner;
    }

    /// Whether it is quicker to [`jot`](Self::jot) this many times down than to set each.
    pub(super) fn is_crowd(&self, count: usize) -> bool {
        count >= 16 && 8 * count >= self.times.len()
    }

    /// Gives a time to an owner that has none, but leaves the tree out of order until a
    /// [`replay_all`](Self::replay_all).
    #[inline(always)]
    pub(super) fn jot(&mut self, owner: Owner, at: Duration) {
        if owner.index() >= self.times.len() / 2 {
            self.grow(owner);
        }
        let leaf = self.times.len() / 2 + owner.index();
        (self.times[leaf], self.owners[leaf]) = (at, owner);
    }

    pub(super) fn replay_all(&mut self) {
        (1..self.times.len() / 2).rev().for_each(|node| self.replay(node));
        self.next = (self.times[1], self.owners[1]);
    }

    /// Takes away every time that has come, and lists its owner.
    pub(super) fn pop_all(&mut self, now: Duration, due: &mut Vec<Owner>) {
        match self.next {
            (time, _) if time > now => {}
            (time, owner) if time == now && owner != several() => {
                due.push(owner);
                self.put_off(owner, Duration::MAX);
            }
            _ => {
                self.pop_below(1, now, due);
                self.next = (self.times[1], self.owners[1]);
            }
        }
    }

    fn pop_below(&mut self, node: usize, now: Duration, due: &mut Vec<Owner>) {
        if node >= self.times.len() / 2 {
            self.times[node] = Duration::MAX;
            return due.push(self.owners[node]);
        }
        for child in [2 * node, 2 * node + 1] {
            if self.times[child] <= now {
                self.pop_below(child, now, due);
            }
        }
        self.replay(node);
    }

    #[inline(always)]
    fn replay(&mut self, node: usize) {
        let child = |node: usize| (self.times[node], self.owners[node]);
        (self.times[node], self.owners[node]) = earlier(child(2 * node), child(2 * node + 1));
    }

    #[cold]
    fn grow(&mut self, owner: Owner) {
        let (old, leaves) = (self.times.len() / 2, (owner.index() + 1).next_power_of_two());
        self.times.resize(2 * leaves, Duration::MAX);
        self.owners.resize(2 * leaves, several());
        self.times.copy_within(old..2 * old, leaves);
        self.owners.copy_within(old..2 * old, leaves);
        self.replay_all();
    }
}

#[inline(always)]
fn earlier<Owner: Id>(one: (Duration, Owner), other: (Duration, Owner)) -> (Duration, Owner) {
    let (time, owner) = select_unpredictable(other.0 < one.0, other, one);
    (time, select_unpredictable(other.0 == one.0, several(), owner))
}
