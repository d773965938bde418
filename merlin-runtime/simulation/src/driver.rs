//! A simulation under way: an engine, and all that its results need to know.

mod courier;
mod foresight;
mod launch;
mod skipped;

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::{io, thread};

use merlin_core::protocol::DataFiles;
use merlin_core::time::Duration;
use merlin_engine::stream::{self, Batch, Ending, Header};
use merlin_engine::{Conflicts, Engine, Fault};

use crate::output::Sink;
use crate::plan::{KeptPlan, Problem};
use crate::results::{Blueprint, Chain, Conclusion, Results};
use crate::state::{Origin, SavedState, State, capture};
use crate::{Progress, RunOptions};
use courier::Courier;
pub(crate) use launch::Accepted;

/// A simulation whose model has been built.
pub(crate) struct Driver {
    pub(crate) engine: Engine,
    pub(crate) header: Header,
    /// The engine's time at which the plan's window starts. Only a resumed run's is not zero.
    pub(crate) window_start: Duration,
    /// That of the plan's own directives. See [`Entry::generation`](merlin_engine::Entry).
    pub(crate) generation: u32,
    /// Whether some starts were learned by simulating the plan from before the window.
    pub(crate) has_foreseen: bool,
    /// All that the run has read or noted, even for directives that have since gone.
    pub(crate) files: DataFiles,
    blueprint: Arc<Blueprint>,
    options: RunOptions,
    /// What a saved state says of the plan, if one is wanted.
    origin: Option<Origin>,
    saved: Option<State>,
}

/// Why the engine has stopped short of the time asked for.
pub(crate) enum Stop {
    Canceled,
    Halted(Box<Fault>),
}

impl Driver {
    /// Empty results for this run to fill.
    pub(crate) fn results(&self, plan: KeptPlan, warnings: Arc<Vec<Problem>>) -> Results {
        let chain = Chain::new(self.header.horizon, self.options.resume.clone(), self.window_start);
        Results::new(self.header.clone(), self.blueprint.clone(), plan, warnings, chain)
    }

    /// Lets this flag cancel the run, in place of the one in its options.
    pub(crate) fn watch(&mut self, cancel: &Arc<AtomicBool>) {
        self.options.cancel = cancel.clone();
        self.engine.pause_when(cancel.clone());
    }

    /// Runs to the horizon, and keeps the results in memory.
    pub(crate) fn fill(&mut self, results: &mut Results) {
        let (last, conclusion) = self.drive(|engine| {
            // Records are used up while they are in the cache. Segments stay where they grow.
            results.absorb_records(engine.drain_records());
            ControlFlow::Continue(())
        });
        results.absorb(last);
        results.conclusion = conclusion;
    }

    /// Runs every instant up to and including `until`. `pause` is called every few thousand steps.
    pub(crate) fn advance(
        &mut self,
        until: Duration,
        mut pause: impl FnMut(&mut Engine) -> ControlFlow<()>,
    ) -> Result<(), Stop> {
        while self.engine.advance(until).map_err(Stop::Halted)? {
            if pause(&mut self.engine).is_break() || self.options.is_canceled() {
                return Err(Stop::Canceled);
            }
            if let Some(progress) = &self.options.progress {
                let (Header { epoch, from, horizon, .. }, now) = (&self.header, self.engine.now());
                let share = (now - *from) / (*horizon - *from).max(Duration::MICROSECOND);
                progress(Progress::Time { date: stream::date(*epoch, now), share });
            }
        }
        Ok(())
    }

    /// Ends the profiles where the run has stopped, or else at `until`, and gives what is left.
    pub(crate) fn finish(&mut self, until: Duration, stop: Option<Stop>) -> (Batch, Conclusion) {
        let end = if stop.is_some() { self.engine.now().max(self.header.from) } else { until };
        let (last, closed) = self.engine.finish(end);
        let has_reached_end = stop.is_none() && closed.is_ok();
        let Conflicts { listed: conflicts, count: conflict_count, .. } =
            self.engine.take_conflicts();
        let is_complete = has_reached_end && conflict_count == 0;
        let fault = match stop {
            Some(Stop::Halted(fault)) => Some(fault),
            _ => closed.err(),
        };
        let skipped = Vec::new();
        (
            last,
            Conclusion {
                end,
                is_complete,
                has_reached_end,
                fault,
                conflicts,
                conflict_count,
                skipped,
            },
        )
    }

    /// Runs to the horizon, and gives whatever `pause` has not taken from the engine.
    pub(crate) fn drive(
        &mut self,
        mut pause: impl FnMut(&mut Engine) -> ControlFlow<()>,
    ) -> (Batch, Conclusion) {
        let horizon = self.header.horizon;
        let mut run = || {
            // The state is that before the last instant, so that the next plan can join in it.
            if let Some(origin) = self.origin.take() {
                self.advance(horizon - Duration::MICROSECOND, &mut pause)?;
                self.saved = Some(capture(&mut self.engine, horizon, &origin));
            }
            self.advance(horizon, &mut pause)
        };
        let stop = run().err();
        let (last, conclusion) = self.finish(horizon, stop);
        if !conclusion.is_complete {
            self.saved = None;
        }
        (last, Conclusion { skipped: self.skipped(), ..conclusion })
    }

    /// Whether [`take_state`](Self::take_state) will need the results, for what rules and goals read
    /// of the past.
    pub(crate) fn saves_past(&self) -> bool {
        self.origin.is_some()
    }

    /// The final state, if it was wanted and the run is complete.
    pub(crate) fn take_state(&mut self, results: &Results) -> Option<SavedState> {
        let mut state = self.saved.take()?;
        state.past = results.past_for_rules();
        if let Some(previous) = &self.options.resume {
            state.remember(&previous.state);
        }
        Some(SavedState::new(state))
    }

    /// Runs while `sink` writes on a second thread, so that memory stays flat.
    ///
    /// If `keep` is given, it gets the results too. The sink is finished even after a fault.
    pub(crate) fn stream(
        &mut self,
        sink: &mut dyn Sink,
        mut keep: Option<&mut Results>,
    ) -> io::Result<Conclusion> {
        let conclusion = thread::scope(|scope| {
            let mut courier = Courier::start(scope, &mut *sink, keep.as_deref_mut());
            let (last, conclusion) = self.drive(|engine| {
                courier.pack(engine.drain_records());
                courier.send_if_full(engine.take_chunks_if_enough())
            });
            courier.pack(last.records.into_iter());
            courier.finish(last.chunks).map(|()| conclusion)
        })?;
        sink.finish(Ending { time: conclusion.end, canceled: !conclusion.is_complete })?;
        if let Some(results) = keep {
            results.conclusion = conclusion.clone();
        }
        Ok(conclusion)
    }
}
