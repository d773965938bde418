//! Running a plan into files, with flat memory.

use std::{fmt, io};

use merlin_engine::stream::{Header, Sink};

use super::{Launched, Simulation};
use crate::driver::Driver;
use crate::output::Summary;
use crate::results::Conclusion;
use crate::{Error, OutputFile, Results, ResultsFile, SavedState};

/// What [`Simulation::stream`] is to make. The default is nothing.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Outputs<'p> {
    /// A results file, which is written as the run goes.
    pub file: Option<ResultsFile<'p>>,
    /// The results in memory.
    pub results: bool,
    /// A few lines for a person: the counts, and each resource's final value and extremes.
    pub summary: bool,
    /// The final state.
    pub state: bool,
}

/// What [`Simulation::stream`] has made.
#[must_use = "the files take their names only when they are committed"]
pub struct Streamed {
    /// How the run ended.
    pub conclusion: Conclusion,
    /// What a resumed run has made of changes since the save.
    pub notes: Vec<String>,
    /// The files, written but not yet [committed](OutputFile::commit_all), so that others can join
    /// them. Those of an incomplete run will be named `NAME.partial.EXT`.
    pub files: Vec<OutputFile>,
    /// The results, if they were asked for.
    pub results: Option<Results>,
    /// The summary, if it was asked for.
    pub summary: Option<String>,
    /// The final state, if it was asked for and the run is complete.
    pub state: Option<SavedState>,
    /// Freeing a large model takes time, which a program that is about to end can skip.
    _driver: Driver,
}

impl Simulation {
    /// Runs to the end of the window, writing the results as they are made, so memory stays flat.
    ///
    /// After a fault, the results so far are in `NAME.partial.EXT` and the file itself is untouched.
    pub fn write(self, file: ResultsFile<'_>) -> Result<(), Error> {
        let streamed = self.stream(Outputs { file: Some(file), ..Outputs::default() })?;
        OutputFile::commit_all(streamed.files)?;
        streamed.conclusion.unless_stopped()
    }

    /// Makes several outputs in one run. A fault or a cancellation is no error here: the
    /// [conclusion](Streamed::conclusion) tells of it.
    pub fn stream(self, outputs: Outputs<'_>) -> Result<Streamed, Error> {
        let Launched { mut driver, mut results, state_file } = self.launch(outputs.state)?;
        let mut summary = outputs.summary.then(|| Summary::new(&driver.header));
        let (mut file, plan) = (outputs.file, results.plan.clone());
        let keeps_results = outputs.results || driver.saves_past();
        results.is_for_rules = !outputs.results;
        let conclusion = {
            let mut writers = match &mut file {
                Some(file) => file.sinks(&plan, &driver.header, &**driver.engine.model_type())?,
                None => Vec::new(),
            };
            let writers = writers.iter_mut().map(|sink| &mut **sink as &mut dyn Sink);
            let summary = summary.as_mut().map(|sink| sink as &mut dyn Sink);
            let mut sinks: Vec<_> = writers.chain(summary).collect();
            driver.stream(&mut sinks, keeps_results.then_some(&mut results))?
        };

        let mut files = file.map(|it| it.into_files(conclusion.is_complete)).unwrap_or_default();
        let state = driver.take_state(&results);
        if let (Some(state), Some(mut file)) = (&state, state_file) {
            state.write(&mut file)?;
            files.push(file);
        }
        Ok(Streamed {
            conclusion,
            notes: driver.header.notes.to_vec(),
            files,
            results: outputs.results.then_some(results),
            summary: summary.map(|summary| summary.to_string()),
            state,
            _driver: driver,
        })
    }
}

impl Results {
    /// Writes them as the run would have. Those of an incomplete run go to `NAME.partial.EXT`.
    pub fn write(&self, mut file: ResultsFile<'_>) -> io::Result<()> {
        // A re-simulation's plan may have changed since its header was made.
        let mut ids: Vec<_> = self.plan().directives.iter().map(|directive| directive.id).collect();
        ids.sort_unstable();
        let header = Header { directive_ids: ids.into(), ..self.header.clone() };
        let mut writers = file.sinks(&self.plan, &header, &*self.blueprint.model_type)?;
        self.replay(&mut Vec::from_iter(
            writers.iter_mut().map(|sink| &mut **sink as &mut dyn Sink),
        ))?;
        drop(writers);
        OutputFile::commit_all(file.into_files(self.is_complete()))
    }
}

impl fmt::Debug for Streamed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Streamed")
            .field("conclusion", &self.conclusion)
            .field("files", &self.files)
            .finish_non_exhaustive()
    }
}
