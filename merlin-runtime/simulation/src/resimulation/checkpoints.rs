//! Points on the main line to which the engine can go back.

use merlin_core::time::Duration;
use merlin_engine::{Engine, History, Snapshot};

use crate::Results;
use crate::results::Extent;

/// The least work between checkpoints, as a multiple of the work of taking one.
const WORK_PER_SNAPSHOT: u64 = 8;

/// The least work between checkpoints while memory lasts, in steps.
const FIRST_SPACING: u64 = 2048;

/// A search goes back and forth among a few nearby times.
const BOOKMARKS: usize = 4;

struct Checkpoint {
    snapshot: Snapshot,
    /// How much the results held. A point that a detour has passed does not know.
    extent: Option<Extent>,
    /// The work since the last checkpoint of the list.
    gap: u64,
    bytes: usize,
}

pub(super) struct Checkpoints {
    /// In the order of time. The first, before anything has run, is always kept.
    list: Vec<Checkpoint>,
    /// Where the last few detours began, so that the next can go on from one of them.
    bookmarks: Vec<Checkpoint>,
    pub(super) budget: usize,
    bytes: usize,
    /// What other runs on this thread had in histories before this one began.
    foreign_bytes: usize,
    /// The least work between checkpoints. It doubles whenever the budget is reached.
    spacing: u64,
    work_at_last: u64,
}

impl Checkpoints {
    pub(super) fn new(budget: usize, engine: &mut Engine, results: &Results) -> Self {
        let mut checkpoints = Self {
            list: Vec::new(),
            bookmarks: Vec::new(),
            budget,
            bytes: 0,
            foreign_bytes: History::bytes_in_use(),
            spacing: FIRST_SPACING,
            work_at_last: 0,
        };
        checkpoints.take(results.header.from, engine, results);
        checkpoints
    }

    /// The engine as it was before its first instant.
    pub(super) fn first(&self) -> &Snapshot {
        &self.list[0].snapshot
    }

    fn take(&mut self, time: Duration, engine: &mut Engine, results: &Results) {
        let (snapshot, extent) = (engine.snapshot(time), results.extent());
        let bytes = snapshot.bytes() + extent.bytes();
        self.bytes += bytes;
        self.work_at_last = engine.work();
        self.list.push(Checkpoint { snapshot, extent: Some(extent), gap: 0, bytes });
    }

    /// The main line must have run all instants before `time`, and no other.
    pub(super) fn take_if_due(
        &mut self,
        time: Duration,
        engine: &mut Engine,
        results: &mut Results,
    ) {
        let gap = engine.work() - self.work_at_last;
        if gap < self.spacing.max(WORK_PER_SNAPSHOT * engine.size()) {
            return;
        }
        results.absorb(engine.take_all());
        self.take(time, engine, results);
        if self.bytes + History::bytes_in_use().saturating_sub(self.foreign_bytes) > self.budget {
            let every_other = self.list.drain(..).step_by(2).collect();
            self.list = every_other;
            self.bytes = self.list.iter().map(|checkpoint| checkpoint.bytes).sum();
            self.spacing = gap.saturating_mul(2);
        }
    }

    /// Puts a bookmark where the engine is, just before `time`. The results are given if they
    /// end there.
    pub(super) fn bookmark(
        &mut self,
        time: Duration,
        engine: &mut Engine,
        results: Option<&Results>,
    ) {
        let (extent, gap) = (results.map(Results::extent), engine.work() - self.work_at_last);
        self.bookmarks.retain(|other| other.snapshot.time != time);
        if self.bookmarks.len() == BOOKMARKS {
            self.bookmarks.remove(0);
        }
        self.bookmarks.push(Checkpoint { snapshot: engine.snapshot(time), extent, gap, bytes: 0 });
    }

    /// The last point that is not after `time`.
    fn latest(&self, time: Duration, needs_extent: bool) -> &Checkpoint {
        let listed = &self.list[self.count_until(time) - 1];
        let bookmarks = self.bookmarks.iter().filter(|bookmark| {
            (listed.snapshot.time..=time).contains(&bookmark.snapshot.time)
                && (bookmark.extent.is_some() || !needs_extent)
        });
        bookmarks.max_by_key(|bookmark| bookmark.snapshot.time).unwrap_or(listed)
    }

    fn count_until(&self, time: Duration) -> usize {
        self.list.partition_point(|checkpoint| checkpoint.snapshot.time <= time).max(1)
    }

    /// Drops all of the main line that follows the last point up to `time`, and puts the engine
    /// there. Says whether that worked.
    pub(super) fn cut_back(
        &mut self,
        time: Duration,
        engine: &mut Engine,
        results: &mut Results,
    ) -> bool {
        let dropped = self.list.drain(self.count_until(time)..);
        self.bytes -= dropped.map(|checkpoint| checkpoint.bytes).sum::<usize>();
        self.bookmarks.retain(|bookmark| bookmark.snapshot.time <= time);

        let Checkpoint { snapshot, extent, gap, .. } = self.latest(time, true);
        let open = snapshot.groups.iter().filter_map(|(_, group)| group.span);
        results.cut_back(extent.as_ref().expect("one with an extent was asked for"), open);
        engine.schedule.forget_ends_from(snapshot.time);
        let is_restored = restore(engine, snapshot);
        self.work_at_last = engine.work().saturating_sub(*gap);
        is_restored
    }

    /// Puts the engine at the last point up to `time` for a detour, and gives that point's time if
    /// it worked.
    pub(super) fn branch_off(&self, time: Duration, engine: &mut Engine) -> Option<Duration> {
        let snapshot = &self.latest(time, false).snapshot;
        engine.schedule.begin_detour();
        restore(engine, snapshot).then_some(snapshot.time)
    }
}

/// Only a model that keeps state outside its cells fails to be restored.
fn restore(engine: &mut Engine, snapshot: &Snapshot) -> bool {
    engine.restore(snapshot).is_ok_and(|misfits| misfits.is_empty())
}
