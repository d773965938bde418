//! Points in a run to which it can go back.

use merlin_core::time::Duration;

use crate::Results;
use crate::engine::{Engine, History, Snapshot};
use crate::results::Extent;

/// The least work between checkpoints, as a multiple of the work of taking one.
const WORK_PER_SNAPSHOT: u64 = 8;

struct Checkpoint {
    snapshot: Snapshot,
    results: Extent,
    bytes: usize,
}

pub(super) struct Checkpoints {
    /// In the order of time. The first, at time zero, is always kept.
    list: Vec<Checkpoint>,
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
        let foreign_bytes = History::bytes_in_use();
        let mut checkpoints =
            Self { list: Vec::new(), budget, bytes: 0, foreign_bytes, spacing: 1, work_at_last: 0 };
        checkpoints.take(Duration::ZERO, engine, results);
        checkpoints
    }

    fn take(&mut self, time: Duration, engine: &mut Engine, results: &Results) {
        let (snapshot, results) = (engine.snapshot(time), results.extent());
        let bytes = snapshot.bytes() + results.bytes();
        self.bytes += bytes;
        self.work_at_last = engine.work();
        self.list.push(Checkpoint { snapshot, results, bytes });
    }

    pub(super) fn take_if_due(&mut self, engine: &mut Engine, results: &mut Results) {
        let gap = engine.work() - self.work_at_last;
        if gap < self.spacing.max(WORK_PER_SNAPSHOT * engine.size()) {
            return;
        }
        results.absorb(engine.take_all());
        self.take(engine.now() + Duration::MICROSECOND, engine, results);
        if self.bytes + History::bytes_in_use().saturating_sub(self.foreign_bytes) > self.budget {
            let mut keep = false;
            self.list.retain(|_| {
                keep = !keep;
                keep
            });
            self.bytes = self.list.iter().map(|checkpoint| checkpoint.bytes).sum();
            self.spacing = gap.saturating_mul(2);
        }
    }

    /// Goes back to the last checkpoint that is not after `time`, and says whether that worked.
    pub(super) fn go_back(
        &mut self,
        time: Duration,
        engine: &mut Engine,
        results: &mut Results,
    ) -> bool {
        let kept = self.list.partition_point(|checkpoint| checkpoint.snapshot.time <= time);
        self.bytes -= self.list.drain(kept..).map(|checkpoint| checkpoint.bytes).sum::<usize>();
        let Checkpoint { snapshot, results: extent, .. } = &self.list[kept - 1];
        results.cut_back(extent, snapshot.groups.iter().filter_map(|(_, group)| group.span));
        self.work_at_last = engine.work();
        engine.restore(snapshot).is_ok_and(|misfits| misfits.is_empty())
    }
}
