//! Who waits for which pool, and whose units each wait keeps from coming back.
//!
//! A wait *pins* what its task holds, and what each task holds that waits for it through calls.

use std::collections::BTreeMap;

use merlin_core::protocol::Strand;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ids::{GroupId, NodeIndex, TaskId};
use crate::stream::SpanKey;

/// A task, or one strand of a join in it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Party {
    pub(super) task: TaskId,
    pub(super) strand: Strand,
}

/// Units of one pool.
#[derive(Clone, Copy)]
pub(super) struct Units {
    pub(super) pool: NodeIndex,
    pub(super) count: u32,
}

/// A task that holds units and cannot go on until a wait is over.
pub(super) struct Holder {
    pub(super) party: Party,
    pub(super) held: Vec<Units>,
}

/// A task's wait in a pool's line. Only those are kept that could have a part in a deadlock.
pub(super) struct Wait {
    /// By this the pool's line knows the task.
    pub(super) key: u64,
    pub(super) wanted: Units,
    pub(super) pinned: Vec<Holder>,
}

impl Wait {
    pub(super) fn pinned_pools(&self) -> impl Iterator<Item = NodeIndex> {
        self.pinned.iter().flat_map(|holder| &holder.held).map(|units| units.pool)
    }
}

/// Counts how often each key has been added and not removed.
pub(super) struct Tally<Key>(BTreeMap<Key, usize>);

impl<Key> Default for Tally<Key> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<Key: Copy + Ord> Tally<Key> {
    /// Says whether the key is new.
    pub(super) fn add(&mut self, key: Key) -> bool {
        let count = self.0.entry(key).or_default();
        *count += 1;
        *count == 1
    }

    /// Says whether the key is gone.
    pub(super) fn remove(&mut self, key: Key) -> bool {
        let count = self.0.get_mut(&key).expect("the key was added");
        *count -= 1;
        *count == 0 && self.0.remove(&key).is_some()
    }

    fn keys(&self) -> impl DoubleEndedIterator<Item = Key> {
        self.0.keys().copied()
    }
}

#[derive(Default)]
pub(super) struct Pool {
    /// This is known from the first wait for the pool on.
    pub(super) capacity: u32,
    /// The waiting tasks, by key.
    pub(super) waiters: FxHashMap<u64, Party>,
    /// The numbers of units that they ask for.
    requests: Tally<u32>,
    pinned_units: u64,
    /// The pools in whose lines stand the waits that pin those units.
    pinned_by: Tally<NodeIndex>,
}

impl Pool {
    fn largest_request(&self) -> Option<u32> {
        self.requests.keys().next_back()
    }

    /// Whether a wait needs pinned units. If none does, the whole line will be served.
    fn is_tight(&self) -> bool {
        self.largest_request()
            .is_some_and(|units| self.pinned_units + u64::from(units) > self.capacity.into())
    }

    /// Whether a task asks for more than there is.
    fn is_too_small(&self) -> bool {
        self.largest_request().is_some_and(|units| units > self.capacity)
    }
}

/// The nearest group, at or above another, whose caller holds units.
///
/// The answer lasts as long as the group, since a caller does nothing until its call is over. So a
/// long chain of spawns is climbed only once.
pub(super) struct NearestHolder {
    pub(super) asked_for: GroupIdentity,
    pub(super) group: Option<GroupId>,
}

/// Tells a group from those that had its index before it.
#[derive(PartialEq)]
pub(super) enum GroupIdentity {
    Call { caller_serial: u64, child: u64 },
    Uncalled(Option<SpanKey>),
}

#[derive(Default)]
pub(super) struct Contention {
    pub(super) waits: FxHashMap<Party, Wait>,
    pub(super) pools: FxHashMap<NodeIndex, Pool>,
    pub(super) nearest_holders: FxHashMap<GroupId, NearestHolder>,
    /// The tasks that waits pin.
    holders: Tally<Party>,
    /// The tasks that have begun to wait since the last search. Only a new wait can close a cycle.
    newcomers: Vec<Party>,
}

impl Contention {
    pub(super) fn begin(&mut self, party: Party, wait: Wait, capacity: u32) {
        let pool = self.pools.entry(wait.wanted.pool).or_default();
        pool.capacity = capacity;
        pool.waiters.insert(wait.key, party);
        pool.requests.add(wait.wanted.count);
        for holder in &wait.pinned {
            let is_new = self.holders.add(holder.party);
            for units in &holder.held {
                let pool = self.pools.entry(units.pool).or_default();
                pool.pinned_by.add(wait.wanted.pool);
                if is_new {
                    pool.pinned_units += u64::from(units.count);
                }
            }
        }
        self.waits.insert(party, wait);
        self.newcomers.push(party);
    }

    /// Forgets the wait for this key on a cell, if there is one.
    pub(super) fn end(&mut self, cell: NodeIndex, key: u64) {
        let Some(pool) = self.pools.get_mut(&cell) else { return };
        let Some(party) = pool.waiters.remove(&key) else { return };
        let wait = self.waits.remove(&party).expect("a waiter has a wait");
        pool.requests.remove(wait.wanted.count);
        for holder in &wait.pinned {
            let is_free = self.holders.remove(holder.party);
            for units in &holder.held {
                let pool = self.pools.entry(units.pool).or_default();
                pool.pinned_by.remove(wait.wanted.pool);
                if is_free {
                    pool.pinned_units -= u64::from(units.count);
                }
            }
        }
    }

    #[inline]
    pub(super) fn has_newcomers(&self) -> bool {
        !self.newcomers.is_empty()
    }

    /// The pools among which the new waits may have made a deadlock, in order. Mostly there is none.
    ///
    /// This looks at pools and not at tasks, so a long line costs no more than a short one.
    pub(super) fn suspects(&mut self) -> Vec<NodeIndex> {
        let mut pending = Vec::new();
        for wait in self.newcomers.drain(..).filter_map(|party| self.waits.get(&party)) {
            let pool = &self.pools[&wait.wanted.pool];
            let holds_others_up =
                wait.pinned_pools().any(|pinned| !self.pools[&pinned].waiters.is_empty());
            if pool.is_too_small() || holds_others_up && pool.is_tight() {
                pending.push(wait.wanted.pool);
            }
        }

        let mut reached = FxHashSet::default();
        while let Some(pool) = pending.pop() {
            if reached.insert(pool) {
                pending.extend(self.blockers(pool));
            }
        }
        let mut reached = Vec::from_iter(reached);
        reached.sort_unstable();
        if reached.iter().any(|pool| self.pools[pool].is_too_small()) || self.has_cycle(&reached) {
            reached
        } else {
            Vec::new()
        }
    }

    /// The tight pools on whose lines this pool's units depend.
    fn blockers(&self, pool: NodeIndex) -> impl Iterator<Item = NodeIndex> {
        self.pools[&pool].pinned_by.keys().filter(|blocker| self.pools[blocker].is_tight())
    }

    /// Takes away each pool that blocks no other, until none is left or only cycles and their blockers.
    fn has_cycle(&self, pools: &[NodeIndex]) -> bool {
        let mut blocking = Tally::default();
        for blocker in pools.iter().flat_map(|pool| self.blockers(*pool)) {
            blocking.add(blocker);
        }
        let mut loose: Vec<_> =
            pools.iter().copied().filter(|pool| !blocking.0.contains_key(pool)).collect();
        while let Some(pool) = loose.pop() {
            loose.extend(self.blockers(pool).filter(|blocker| blocking.remove(*blocker)));
        }
        !blocking.0.is_empty()
    }
}
