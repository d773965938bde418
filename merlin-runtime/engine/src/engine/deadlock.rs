//! Halts a run in which tasks wait for pools and nothing can ever serve them.
//!
//! The search plays the best that could happen: every task that does not wait for a pool gives back
//! all that it holds, and so does every task that this lets through. Whoever still waits then waits
//! for ever, so there are no false alarms.

use std::collections::{BTreeMap, VecDeque};

use merlin_core::protocol::Claim;

use super::Engine;
use super::blame::{Halt, MOST_NAMED};
use super::contention::{Party, Tally, Wait};
use crate::ids::{NodeIndex, TaskId};

/// A pool during the search.
struct Line {
    waiters: VecDeque<Party>,
    /// The capacity less the pinned units. It is negative if a resume has shrunk the pool.
    room: i64,
}

impl Engine {
    /// Notes a task that now waits for its key on a cell, if that is a wait for a pool.
    #[inline(never)]
    pub(super) fn note_keyed_wait(&mut self, task: TaskId, cell: NodeIndex, key: u64) {
        let Some(claim) = self.awaited_claim(task, key) else { return };
        let (mut wanted, party) = (self.units_of(&claim), Party { task, strand: claim.strand });
        if wanted.pool != cell || self.graph.contention.waits.contains_key(&party) {
            return;
        }
        // A request for nothing waits only behind one that needs a unit.
        wanted.count = wanted.count.max(1);
        let pinned = self.holders_behind(party);
        // The usual wait pins nothing and needs no more than any behind it, so no deadlock hangs on it.
        if !pinned.is_empty() || wanted.count > 1 || claim.capacity == 0 {
            self.graph.contention.begin(party, Wait { key, wanted, pinned }, claim.capacity);
        }
    }

    fn awaited_claim(&self, task: TaskId, key: u64) -> Option<Claim> {
        let mut awaited = None;
        self.claims(task, &mut |claim| {
            if !claim.is_granted && claim.key == key {
                awaited = Some(*claim);
            }
        });
        awaited
    }

    /// All conditions must have been asked, so that those who have been served no longer count.
    #[inline(never)]
    pub(super) fn refuse_deadlock(&mut self) {
        let suspects = self.graph.contention.suspects();
        let stuck = self.stuck_lines(&suspects);
        if !stuck.is_empty() {
            self.deadlock(&stuck).raise();
        }
    }

    /// What is left of these pools' lines when all have been served who can be.
    fn stuck_lines(&mut self, pools: &[NodeIndex]) -> BTreeMap<NodeIndex, Line> {
        let mut lines: BTreeMap<_, _> = pools.iter().map(|&pool| (pool, self.line(pool))).collect();
        let waits = &self.graph.contention.waits;
        let waiters: Vec<_> = lines.values().flat_map(|line| &line.waiters).copied().collect();
        let mut pinned = Tally::default();
        for holder in waiters.iter().flat_map(|party| &waits[party].pinned) {
            if pinned.add(holder.party) {
                for units in &holder.held {
                    lines.entry(units.pool).and_modify(|line| line.room -= i64::from(units.count));
                }
            }
        }

        let mut promising = pools.to_vec();
        while let Some(pool) = promising.pop() {
            let Some(Line { waiters, room }) = lines.get_mut(&pool) else { continue };
            let fits = |party: &mut Party| i64::from(waits[party].wanted.count) <= *room;
            let Some(served) = waiters.pop_front_if(fits) else { continue };
            promising.push(pool);
            let freed = waits[&served].pinned.iter().filter(|holder| pinned.remove(holder.party));
            for units in freed.flat_map(|holder| &holder.held) {
                lines.entry(units.pool).and_modify(|line| line.room += i64::from(units.count));
                promising.push(units.pool);
            }
        }
        lines.retain(|_, line| !line.waiters.is_empty());
        lines
    }

    fn line(&mut self, cell: NodeIndex) -> Line {
        let mut keys = Vec::new();
        self.graph.slot(cell).line(&mut |key| keys.push(key));
        let pool = &self.graph.contention.pools[&cell];
        let waiters = keys.iter().filter_map(|key| pool.waiters.get(key)).copied().collect();
        Line { waiters, room: pool.capacity.into() }
    }

    /// Names those who block a line or pin its units, and not those who merely stand behind them.
    #[cold]
    fn deadlock(&self, stuck: &BTreeMap<NodeIndex, Line>) -> Halt {
        let waits = &self.graph.contention.waits;
        let mut involved = Vec::new();
        for line in stuck.values() {
            for (place, party) in line.waiters.iter().enumerate() {
                if place == 0 || waits[party].pinned_pools().any(|pool| stuck.contains_key(&pool)) {
                    involved.push(*party);
                }
            }
        }
        involved.sort_unstable_by_key(|party| (self.serials[party.task], party.strand));

        let (mut accounts, mut culprits) = (Vec::new(), Vec::new());
        for &party in involved.iter().take(MOST_NAMED) {
            let claim =
                self.awaited_claim(party.task, waits[&party].key).expect("it waits for a pool");
            accounts.push(self.account(party, &claim, stuck));
            culprits.push((self.tasks[party.task].group, Some(claim.source.into())));
        }
        if involved.len() > MOST_NAMED {
            accounts.push(format!("and {} more", involved.len() - MOST_NAMED));
        }
        let message = format!("a deadlock, which nothing can end: {}", accounts.join("; "));
        Halt::deadlock(waits[&involved[0]].wanted.pool, message, culprits)
    }

    /// Says what a task waits for, and what it and its callers hold of the pools that are stuck.
    fn account(&self, party: Party, claim: &Claim, stuck: &BTreeMap<NodeIndex, Line>) -> String {
        let who = |task: TaskId| self.culprit(self.tasks[task].group, None);
        let name = |pool: NodeIndex| self.graph.names[pool].as_deref().unwrap_or_default();
        let Wait { wanted, pinned, .. } = &self.graph.contention.waits[&party];
        let mut account = format!(
            "{} waits for `{}`, where it asks for {} of a pool of {}",
            who(party.task),
            name(wanted.pool),
            claim.units,
            claim.capacity
        );
        let mut clauses = Vec::new();
        for holder in pinned {
            let mut totals = BTreeMap::<NodeIndex, u64>::new();
            for units in holder.held.iter().filter(|units| stuck.contains_key(&units.pool)) {
                *totals.entry(units.pool).or_default() += u64::from(units.count);
            }
            for (pool, total) in totals.into_iter().take(MOST_NAMED - clauses.len()) {
                clauses.push(if holder.party.task != party.task {
                    format!(
                        "its caller ({}) holds {total} of `{}`",
                        who(holder.party.task),
                        name(pool)
                    )
                } else if pool == wanted.pool {
                    format!("holds {total} already")
                } else {
                    format!("holds {total} of `{}`", name(pool))
                });
            }
        }
        for clause in clauses {
            account += &format!(", and {clause}");
        }
        account
    }
}
