//! Making the runs that a journal lacks, on all cores.

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::journal::{self, Journal};
use super::{Outcomes, Shard, Sweep, SweepError};

/// What a main thread usually has, so that a model that runs alone also runs here.
const STACK_BYTES: usize = 8 << 20;

/// Follows a sweep as it runs, and may stop it.
pub(crate) struct Watch<'a> {
    pub(crate) stop: Arc<AtomicBool>,
    /// Told how many runs the journal holds: at the start, and after each one.
    pub(crate) progress: &'a mut (dyn FnMut(usize) + Send),
}

impl Sweep {
    /// Makes every run, and keeps each in the file `journal` as it ends.
    ///
    /// If the file already holds runs of this sweep, only the others are made. If it holds anything
    /// else, that is an error. The outcomes read from it; delete it when they have been written.
    pub fn run(&self, journal: impl AsRef<Path>) -> Result<Outcomes<'_>, SweepError> {
        let watch = Watch { stop: Arc::default(), progress: &mut |_| {} };
        Ok(self.run_watched(journal.as_ref(), watch)?.expect("nothing stops it"))
    }

    /// Like [`run`](Self::run), for some of the runs. The journal is for [`merge`](Self::merge).
    pub fn run_shard(&self, shard: Shard, journal: impl AsRef<Path>) -> Result<(), SweepError> {
        let watch = Watch { stop: Arc::default(), progress: &mut |_| {} };
        self.run_shard_watched(shard, journal.as_ref(), watch).map(drop)
    }

    /// There are no outcomes if it was stopped.
    pub(crate) fn run_watched(
        &self,
        path: &Path,
        watch: Watch<'_>,
    ) -> Result<Option<Outcomes<'_>>, SweepError> {
        let journal = self.fill(Shard::WHOLE, path, watch)?;
        journal.map(|journal| Outcomes::new(self, vec![journal])).transpose()
    }

    /// Says whether the shard is finished.
    pub(crate) fn run_shard_watched(
        &self,
        shard: Shard,
        path: &Path,
        watch: Watch<'_>,
    ) -> Result<bool, SweepError> {
        Ok(self.fill(shard, path, watch)?.is_some())
    }

    fn fill(
        &self,
        shard: Shard,
        path: &Path,
        watch: Watch<'_>,
    ) -> Result<Option<Journal>, SweepError> {
        let Watch { stop, progress } = watch;
        let (mut journal, file) = Journal::open(path, self, shard)?;
        let missing: Vec<_> = journal.missing().collect();
        let (all, mut done) = (journal.runs.len(), journal.runs.len() - missing.len());
        progress(done);
        let keep = Mutex::new(|run, frame: &[u8]| {
            journal
                .append(&file, run, frame)
                .inspect_err(|_| stop.store(true, Ordering::Relaxed))?;
            done += 1;
            progress(done);
            Ok::<_, SweepError>(())
        });
        // Each thread takes the next run when it is free. Work that could be stolen would let a
        // model that uses rayon itself find a second simulation started inside its own.
        let next = AtomicUsize::new(0);
        let outcomes = self.pool()?.broadcast(|_| {
            let mut plan = self.plan.clone();
            while !stop.load(Ordering::Relaxed)
                && let Some(&run) = missing.get(next.fetch_add(1, Ordering::Relaxed))
                && let Some(record) = self.record(run, &mut plan, &stop)
            {
                let frame = journal::frame(&record);
                keep.lock().expect("keeping a run does not panic")(run, &frame)?;
            }
            Ok(())
        });
        outcomes.into_iter().collect::<Result<(), SweepError>>()?;
        file.sync_data().map_err(|error| journal::refusal(path, error))?;
        Ok((done == all).then_some(journal))
    }

    pub(super) fn pool(&self) -> io::Result<ThreadPool> {
        let threads = self.threads.min(self.runs());
        let pool = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build();
        pool.map_err(|error| io::Error::other(format!("cannot start the threads: {error}")))
    }
}
