//! Making the runs that a journal lacks, on all cores.

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::journal::{self, Journal};
use super::{Outcomes, Shard, Sweep, SweepError};
use crate::{Error, Progress};

/// What a main thread usually has, so that a model that runs alone also runs here.
const STACK_BYTES: usize = 8 << 20;

impl Sweep {
    /// Makes every run, and keeps each in the file `journal` as it ends.
    ///
    /// If the file already holds runs of this sweep, only the others are made. If it holds anything
    /// else, that is an error. The outcomes read from it; delete it when they have been written.
    pub fn run(&self, journal: impl AsRef<Path>) -> Result<Outcomes<'_>, SweepError> {
        Outcomes::new(self, vec![self.fill(Shard::WHOLE, journal.as_ref())?])
    }

    /// Like [`run`](Self::run), for some of the runs. The journal is for [`merge`](Self::merge).
    pub fn run_shard(&self, shard: Shard, journal: impl AsRef<Path>) -> Result<(), SweepError> {
        self.fill(shard, journal.as_ref()).map(drop)
    }

    fn fill(&self, shard: Shard, path: &Path) -> Result<Journal, SweepError> {
        let (mut journal, file) = Journal::open(path, self, shard)?;
        let missing: Vec<_> = journal.missing().collect();
        let (all, mut done) = (journal.runs.len(), journal.runs.len() - missing.len());
        let progress = |done| {
            if let Some(progress) = &self.options.progress {
                progress(Progress::Runs { done, total: all });
            }
        };
        progress(done);
        let has_failed = AtomicBool::new(false);
        let keep = Mutex::new(|run, frame: &[u8]| {
            if let Err(error) = journal.append(&file, run, frame) {
                has_failed.store(true, Ordering::Relaxed);
                return Err(error);
            }
            done += 1;
            progress(done);
            Ok(())
        });
        // Each thread takes the next run when it is free. Work that could be stolen would let a
        // model that uses rayon itself find a second simulation started inside its own.
        let next = AtomicUsize::new(0);
        let outcomes = self.pool()?.broadcast(|_| {
            let (mut plan, mut options) = (Arc::new(self.plan.clone()), self.options.clone());
            options.progress = None;
            while !(options.is_canceled() || has_failed.load(Ordering::Relaxed))
                && let Some(&run) = missing.get(next.fetch_add(1, Ordering::Relaxed))
                && let Some(record) = self.record(run, &mut plan, &mut options)
            {
                if let Err(other) = self.ledger.enter(&record.row.files, &self.options) {
                    has_failed.store(true, Ordering::Relaxed);
                    return Err(journal::refusal(path, format!("run {run} found {other}")));
                }
                let frame = journal::frame(&record);
                keep.lock().expect("keeping a run does not panic")(run, &frame)?;
            }
            Ok(())
        });
        outcomes.into_iter().collect::<Result<(), SweepError>>()?;
        file.sync_data().map_err(|error| journal::refusal(path, error))?;
        if done == all { Ok(journal) } else { Err(Error::Canceled.into()) }
    }

    pub(super) fn pool(&self) -> io::Result<ThreadPool> {
        let threads = self.threads.min(self.runs());
        let pool = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build();
        pool.map_err(|error| io::Error::other(format!("cannot start the threads: {error}")))
    }
}
