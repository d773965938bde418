//! Running a plan into files, with flat memory.

use std::{fmt, io};

use merlin_engine::stream::Header;

use super::{Launched, Simulation};
use crate::driver::Driver;
use crate::output::{Sink, Summary};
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
    ///
    /// # Aerie's JSON
    ///
    /// Aerie has two layouts of its results file, and both say `"version": 1.0`. This is that of
    /// Aerie 3, in which `events` is an object and each event carries its topic. In PlanDev 4's
    /// layout, `events` is an array and `topics` stands at the top. Profiles and spans are the same
    /// in both.
    ///
    /// # Tables
    ///
    /// Dates, offsets and ids have date and integer columns, and `value` and `rate` are reals. In
    /// CSV, text that a spreadsheet would take for a formula gets a leading `'`. That is text that
    /// starts with `=`, `+`, `-`, `@`, a tab or a line break, other than a plain negative number.
    /// [`table`](crate::table) has the same writers, for tables of your own.
    ///
    /// In a table [with steps](ResultsFile::with_step), each column has its resource's type. A
    /// duration is in microseconds, a struct or a list is JSON, and an absent value is empty. If a
    /// resource is called `time`, `time_us` or `mission_time`, the column of times gets a leading
    /// `_`. The rows run from the start of the window to its end, and include the end if the step
    /// divides the window. A resumed run has the times that an unbroken run would have had.
    ///
    /// # Importing a run into PlanDev
    ///
    /// Arguments are written with their defaults filled in. The importer rounds integers beyond
    /// 2^53. Its constraints can use only activity and parameter names that are identifiers, so
    /// `simulate` warns of other names.
    ///
    /// PlanDev's database takes less than its schema allows. Whatever would make an import fail
    /// half way is refused by name, both here and by `convert`:
    ///
    /// | Refused | PlanDev needs |
    /// |---|---|
    /// | A directive's id beyond 32 bits; for `convert`, of 2^53 or more | A span's id to fit an `integer`, and a directive's to be exact in JavaScript |
    /// | A tag's colour such as `red` | `#` and six hexadecimal digits |
    /// | One tag twice in a list | Each tag once |
    /// | An empty name for the plan | A name |
    /// | The character U+0000 in the plan, a span or a profile, also in a `dataset` | Text that Postgres can store |
    ///
    /// PlanDev cannot switch a directive off. A `plandev` file leaves such a directive out, and is
    /// refused if another is anchored to it. `convert` keeps the directive, so delete it before you
    /// import that file.
    ///
    /// # Sending a dataset to PlanDev
    ///
    /// Do not use the upload form or the gateway's `/uploadDataset`, which never finish once the
    /// names and schemas of the profiles pass 1,024 bytes. This script calls the two GraphQL
    /// mutations that the gateway itself uses. It sends the segments in pieces, because the server
    /// takes about 1 MB in a request. It has not been tried on a deployment.
    ///
    /// ```python
    /// # python3 upload.py https://HOST/v1/graphql PLAN_ID run.dataset.json, with your token in PLANDEV_TOKEN
    /// import json, os, sys, urllib.request
    ///
    /// url, plan_id, path = sys.argv[1:]
    ///
    /// def mutate(field, types, **variables):
    ///     declared = ", ".join(f"${name}: {kind}!" for name, kind in zip(variables, types))
    ///     passed = ", ".join(f"{name}: ${name}" for name in variables)
    ///     query = f"mutation({declared}) {{ {field}({passed}) {{ datasetId }} }}"
    ///     body = json.dumps({"query": query, "variables": variables}).encode()
    ///     headers = {"Authorization": f"Bearer {os.environ['PLANDEV_TOKEN']}", "Content-Type": "application/json"}
    ///     answer = json.load(urllib.request.urlopen(urllib.request.Request(url, body, headers)))
    ///     if "errors" in answer:
    ///         sys.exit(str(answer["errors"]))
    ///     return answer["data"][field]["datasetId"]
    ///
    /// def pieces(segments):
    ///     if len(segments) == 1 or len(json.dumps(segments)) < 500_000:
    ///         return [segments]
    ///     half = len(segments) // 2
    ///     return pieces(segments[:half]) + pieces(segments[half:])
    ///
    /// dataset = json.load(open(path, encoding="utf-8"))
    /// empty = {name: profile | {"segments": []} for name, profile in dataset["profileSet"].items()}
    /// dataset_id = mutate("addExternalDataset", ["Int", "String", "ProfileSet"],
    ///                     planId=int(plan_id), datasetStart=dataset["datasetStart"], profileSet=empty)
    /// for name, profile in dataset["profileSet"].items():
    ///     for piece in pieces(profile["segments"]):
    ///         mutate("extendExternalDataset", ["Int", "ProfileSet"],
    ///                datasetId=dataset_id, profileSet={name: profile | {"segments": piece}})
    /// print("dataset", dataset_id)
    /// ```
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
        results.is_for_save = !outputs.results;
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
