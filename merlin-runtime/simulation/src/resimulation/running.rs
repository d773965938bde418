//! Running the main line, and detours from it.

use std::ops::{ControlFlow, RangeInclusive};

use merlin_core::time::Duration;
use merlin_engine::stream::Header;

use super::{MainLine, Resimulation};
use crate::driver::Stop;
use crate::{Error, Results};

impl Resimulation {
    /// Runs whatever the edits have outdated, and gives the results of the whole plan.
    pub fn results(&mut self) -> Result<&Results, Error> {
        let results = self.partial_results()?;
        results.conclusion.unless_stopped()?;
        Ok(results)
    }

    /// Like [`results`](Self::results), but after a fault it gives the results so far, with
    /// [`Results::fault`] set.
    ///
    /// A run that is canceled gives [`Error::Canceled`]. The next call goes on where it stopped.
    pub fn partial_results(&mut self) -> Result<&Results, Error> {
        self.follow_files()?;
        if self.outdated() != Duration::MAX {
            self.cut_back()?;
            self.absorb_trials();
            self.line.run_to_end()?;
        }
        Ok(&self.line.results)
    }

    /// The results over a window, without running the rest of the plan.
    ///
    /// They equal that part of the whole results, and hold the activities that are running in it.
    /// They end with the window, so an activity that outlasts it is unfinished. They begin earlier
    /// than it if an open trial has changed something earlier. After a fault by the end of the
    /// window, they end there and have [`Results::fault`] set.
    pub fn results_during(&mut self, window: RangeInclusive<Duration>) -> Result<&Results, Error> {
        self.follow_files()?;
        let Header { from, horizon, .. } = self.line.driver.header;
        let until = (*window.end()).clamp(from, horizon);
        let start = self.reach((*window.start()).clamp(from, until))?;
        let excerpt = self.line.run_detour(start, until)?;
        Ok(self.excerpt.insert(excerpt))
    }

    /// Drops the part of the main line that is outdated, and puts the engine where it now ends.
    fn cut_back(&mut self) -> Result<(), Error> {
        let time = self.outdated();
        let MainLine { driver, results, checkpoints, .. } = &mut self.line;
        if !checkpoints.cut_back(time, &mut driver.engine, results) {
            let plan = results.plan.shared();
            self.start_afresh(plan)?;
        }
        Ok(())
    }

    /// Brings the engine to just before `wanted`, or else an earlier time at which a detour must
    /// begin, and gives that time.
    fn reach(&mut self, wanted: Duration) -> Result<Duration, Error> {
        loop {
            let halted_at = self.line.results.fault().map(|fault| fault.time);
            let halted_at = halted_at.filter(|time| *time < self.line.outdated);
            let start = wanted.min(self.trial_diverges()).min(halted_at.unwrap_or(Duration::MAX));
            let start = start.max(self.line.driver.header.from);
            if self.line.outdated < start {
                self.cut_back()?;
                if self.line.run_until_before(start)? {
                    return Ok(start);
                }
            } else if self.line.walk_to(start)? {
                return Ok(start);
            } else {
                let plan = self.line.results.plan.shared();
                self.start_afresh(plan)?;
            }
        }
    }
}

impl MainLine {
    /// Runs the main line on, taking checkpoints.
    fn advance(&mut self, until: Duration) -> Result<(), Stop> {
        let Self { driver, results, checkpoints, .. } = self;
        driver.advance(until, |engine| {
            checkpoints.take_if_due(engine.now() + Duration::MICROSECOND, engine, results);
            ControlFlow::Continue(())
        })
    }

    fn run_to_end(&mut self) -> Result<(), Error> {
        let stop = self.advance(self.driver.header.horizon).err();
        self.conclude(stop)
    }

    fn conclude(&mut self, stop: Option<Stop>) -> Result<(), Error> {
        if let Some(Stop::Canceled) = stop {
            self.results.absorb(self.driver.engine.take_all());
            self.outdated = self.driver.engine.now() + Duration::MICROSECOND;
            return Err(Error::Canceled);
        }
        let (last, conclusion) = self.driver.finish(self.driver.header.horizon, stop);
        self.results.absorb(last);
        self.results.conclusion = conclusion;
        self.results.conclusion.skipped = self.driver.skipped();
        self.outdated = Duration::MAX;
        Ok(())
    }

    /// Extends the main line to just before `time`, and says whether it got there without a fault.
    fn run_until_before(&mut self, time: Duration) -> Result<bool, Error> {
        if let Err(stop) = self.advance(time - Duration::MICROSECOND) {
            self.conclude(Some(stop))?;
            // The list of skipped directives may show the edits of a trial, so it must be made again.
            self.outdated = self.driver.header.horizon;
            return Ok(false);
        }
        let Self { driver, results, checkpoints, .. } = self;
        results.absorb(driver.engine.take_all());
        checkpoints.take_if_due(time, &mut driver.engine, results);
        checkpoints.bookmark(time, &mut driver.engine, Some(results));
        self.outdated = time;
        Ok(true)
    }

    /// Goes over a stretch of the main line again, to just before `time`. Says whether that worked.
    fn walk_to(&mut self, time: Duration) -> Result<bool, Error> {
        let Some(from) = self.checkpoints.branch_off(time, &mut self.driver.engine) else {
            return Ok(false);
        };
        if from == time {
            return Ok(true);
        }
        let walked = self.driver.advance(time - Duration::MICROSECOND, |engine| {
            engine.discard_results();
            ControlFlow::Continue(())
        });
        match walked {
            Ok(()) => self.checkpoints.bookmark(time, &mut self.driver.engine, None),
            Err(Stop::Canceled) => return Err(Error::Canceled),
            Err(Stop::Halted(_)) => return Ok(false),
        }
        Ok(true)
    }

    /// The engine must be just before `start`, on the main line.
    fn run_detour(&mut self, start: Duration, until: Duration) -> Result<Results, Error> {
        let Self { driver, results, checkpoints, .. } = self;
        driver.engine.schedule.begin_detour();
        driver.engine.reopen(start, checkpoints.first(), |span| results.span_values(span));
        let mut excerpt = driver.results(results.plan.clone(), results.warnings.clone());
        (excerpt.header.from, excerpt.header.horizon) = (start, until);
        let stop = driver.advance(until, |_| ControlFlow::Continue(())).err();
        if let Some(Stop::Canceled) = stop {
            return Err(Error::Canceled);
        }
        let (recorded, conclusion) = driver.finish(until, stop);
        excerpt.absorb(recorded);
        excerpt.conclusion = conclusion;
        Ok(excerpt)
    }
}
