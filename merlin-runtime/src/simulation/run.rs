//! A simulation under way.

use std::io;
use std::ops::ControlFlow;
use std::sync::mpsc;
use std::thread;

use merlin_core::protocol::ModelError;
use merlin_core::time::Duration;

use crate::OutputFile;
use crate::engine::Engine;
use crate::fault::Fault;
use crate::results::Results;
use crate::state::{Origin, State, capture};
use crate::stream::{Batch, Ending, Header, Sink};

/// How many batches may wait for a slow sink before the engine does.
const BATCHES_IN_FLIGHT: usize = 8;

/// A simulation whose model has been built.
pub(crate) struct Run {
    pub(crate) engine: Engine,
    pub(crate) header: Header,
    pub(super) origin: Origin,
    /// Where to save, and what once the run has got there.
    pub(super) save: Option<(OutputFile, Option<State>)>,
}

/// How far a run got, and why no further.
pub(crate) struct Outcome {
    pub(crate) ending: Ending,
    pub(crate) fault: Option<Box<Fault>>,
}

impl Run {
    /// Empty results for this run to fill.
    pub(crate) fn results(&self) -> Results {
        Results::new(
            self.header.clone(),
            self.engine.model().clone(),
            self.origin.configuration.clone(),
        )
    }

    /// Runs to the horizon or a fault, and keeps the results in memory.
    pub(crate) fn keep(&mut self) -> Results {
        self.keep_until(|| ControlFlow::Continue(()))
    }

    /// Like [`keep`](Self::keep), but `pause` may cancel the run.
    pub(crate) fn keep_until(&mut self, mut pause: impl FnMut() -> ControlFlow<()>) -> Results {
        let mut results = self.results();
        let (last, outcome) = self.drive(|engine| {
            // Records are used up while they are in the cache. Segments stay where they grow.
            results.absorb(engine.take_records());
            pause()
        });
        results.absorb(last);
        results.end(outcome.ending, outcome.fault);
        results
    }

    /// Runs to the horizon, a fault or a break from `pause`, which is called every few thousand
    /// steps. Gives whatever `pause` has not taken from the engine.
    pub(crate) fn drive(
        &mut self,
        mut pause: impl FnMut(&mut Engine) -> ControlFlow<()>,
    ) -> (Batch, Outcome) {
        let horizon = self.header.horizon;
        let mut advance = |engine: &mut Engine, until| loop {
            match engine.advance(until) {
                Ok(true) if pause(engine).is_continue() => {}
                Ok(more) => break (more, None),
                Err(fault) => break (true, Some(fault)),
            }
        };
        let (mut canceled, mut fault) = (false, None);
        // The state is that before the last instant, so that the next plan can join in that instant.
        if let Some((_, state)) = &mut self.save {
            (canceled, fault) = advance(&mut self.engine, horizon - Duration::MICROSECOND);
            *state = (!canceled).then(|| capture(&mut self.engine, horizon, &self.origin));
        }
        if !canceled {
            (canceled, fault) = advance(&mut self.engine, horizon);
        }
        let time = if canceled { self.engine.now().max(self.header.from) } else { horizon };
        let (last, closed) = self.engine.finish(time);
        let fault = fault.or(closed.err());
        canceled |= fault.is_some();
        self.save.take_if(|_| canceled);
        (last, Outcome { ending: Ending { time, canceled }, fault })
    }

    /// Writes the saved state, if the run was complete. It may replace the one that the run began
    /// with, so it must come after all other output: until then the run can be made again.
    pub(crate) fn commit_save(&mut self) -> io::Result<()> {
        let Some((mut file, Some(state))) = self.save.take() else { return Ok(()) };
        state.write(&mut file)?;
        file.sync()?;
        file.commit()
    }

    /// Builds the model again, for the same schedule.
    pub(crate) fn rebuild(&mut self) -> Result<(), ModelError> {
        self.engine.rebuild_model(&*self.origin.configuration)?;
        self.header.catalog = self.engine.catalog().clone();
        Ok(())
    }

    /// Runs while `sink` writes on a second thread, so that memory stays flat.
    ///
    /// `progress` is told the engine's time now and then, and may cancel the run. If `keep` is
    /// given, it gets the results too. The sink is finished even after a fault.
    pub(crate) fn stream(
        &mut self,
        sink: &mut dyn Sink,
        mut keep: Option<&mut Results>,
        mut progress: impl FnMut(Duration) -> ControlFlow<()>,
    ) -> io::Result<Outcome> {
        let (to_sink, batches) = mpsc::sync_channel::<Batch>(BATCHES_IN_FLIGHT);
        // Batches come back, because freeing what another thread allocated is slow.
        let (to_engine, written) = mpsc::channel();
        let mut recycle = |batch| {
            if let Some(results) = &mut keep {
                results.absorb(batch);
            }
        };
        let outcome = thread::scope(|scope| {
            let sink = &mut *sink;
            let writer = scope.spawn(move || {
                batches
                    .into_iter()
                    .try_for_each(|batch| sink.write(&batch).map(|()| _ = to_engine.send(batch)))
            });
            let (last, outcome) = self.drive(|engine| {
                written.try_iter().for_each(&mut recycle);
                match engine.take_batch().map(|batch| to_sink.send(batch)) {
                    Some(Err(_)) => ControlFlow::Break(()),
                    _ => progress(engine.now()),
                }
            });
            // If this fails, the writer has stopped with an error of its own.
            _ = to_sink.send(last);
            drop(to_sink);
            written.iter().for_each(&mut recycle);
            writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map(|()| outcome)
        })?;
        sink.finish(outcome.ending)?;
        if let Some(results) = keep {
            results.end(outcome.ending, outcome.fault.clone());
        }
        Ok(outcome)
    }
}
