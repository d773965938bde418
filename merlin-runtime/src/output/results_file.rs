//! Streams a run into a file of any format.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use merlin_core::time::Duration;

use super::aerie::AerieSink;
use super::plandev::{DatasetSink, PlandevSink, write_plan};
use super::tables::{ProfileTable, SpanTable};
use crate::describe::{Defaults, model_object};
use crate::output_file::beside;
use crate::plan::Plan;
use crate::simulation::{Outcome, Run};
use crate::stream::Sink;
use crate::table::TableFormat;
use crate::{Error, OutputFile, Results, Simulation};

/// A kind of results file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Stateless Aerie's results JSON.
    Aerie,
    /// A version 3 plan, with the model and the results, for PlanDev to import.
    Plandev,
    /// PlanDev's external dataset, which holds only profiles.
    Dataset,
    /// A table of profiles, and one of spans in `NAME.spans.csv`.
    Csv,
    /// The same two tables, typed and compressed.
    Parquet,
}

impl Format {
    /// The format that a path names by ending in `.plandev.json`, `.dataset.json`, `.csv` or
    /// `.parquet`. Any other path gives [`Aerie`](Self::Aerie).
    pub fn of(path: impl AsRef<Path>) -> Self {
        let name = path.as_ref().to_string_lossy().to_lowercase();
        match TableFormat::of(&path) {
            Some(TableFormat::Csv) => Self::Csv,
            Some(TableFormat::Parquet) => Self::Parquet,
            None if name.ends_with(".plandev.json") => Self::Plandev,
            None if name.ends_with(".dataset.json") => Self::Dataset,
            None => Self::Aerie,
        }
    }
}

/// Where [`Simulation::write`] puts its results.
#[derive(Debug)]
pub struct ResultsFile<'p> {
    plan: &'p Plan,
    format: Format,
    file: OutputFile,
    /// The second of two tables. A stream has no place for it.
    spans: Option<OutputFile>,
}

impl<'p> ResultsFile<'p> {
    /// Starts an [`OutputFile`] for the results of this plan.
    pub fn create(path: impl AsRef<Path>, format: Format, plan: &'p Plan) -> io::Result<Self> {
        let (path, file) = (path.as_ref(), OutputFile::create(&path)?);
        let has_spans = matches!(format, Format::Csv | Format::Parquet) && file.path().is_some();
        let spans = has_spans.then(|| OutputFile::create(beside(path, "spans"))).transpose()?;
        Ok(Self { plan, format, file, spans })
    }

    /// Every path that a results file of this name might come to replace.
    pub(crate) fn possible_paths(path: &Path, format: Format) -> impl Iterator<Item = PathBuf> {
        let spans = matches!(format, Format::Csv | Format::Parquet).then(|| beside(path, "spans"));
        [path.into()].into_iter().chain(spans).flat_map(|path| [beside(&path, "partial"), path])
    }

    /// Runs and writes, and gives the files made. See [`Run::stream`] for `keep` and `progress`.
    pub(crate) fn record(
        mut self,
        run: &mut Run,
        also: Option<&mut dyn Sink>,
        keep: Option<&mut Results>,
        progress: impl FnMut(Duration) -> ControlFlow<()>,
    ) -> io::Result<(Outcome, Vec<PathBuf>)> {
        let mut own = self.sinks(run)?;
        let own_sinks = own.iter_mut().map(|sink| &mut **sink as &mut dyn Sink);
        let mut sinks: Vec<_> = own_sinks.chain(also.map(|sink| sink as &mut dyn Sink)).collect();
        let outcome = run.stream(&mut sinks, keep, progress)?;
        drop(own);

        // A full disk must show before either file replaces an earlier one.
        let mut files: Vec<_> = [self.file].into_iter().chain(self.spans).collect();
        files.iter_mut().try_for_each(Write::flush)?;
        let mut paths = Vec::new();
        for mut file in files {
            if outcome.ending.canceled {
                file.mark_partial();
            }
            paths.extend(file.path().map(Path::to_owned));
            file.commit()?;
        }
        Ok((outcome, paths))
    }

    fn sinks(&mut self, run: &Run) -> io::Result<Vec<Box<dyn Sink + '_>>> {
        let scratch = self.file.scratch();
        let (out, header) = (&mut self.file, &run.header);
        let table =
            if self.format == Format::Csv { TableFormat::Csv } else { TableFormat::Parquet };
        let mut sinks: Vec<Box<dyn Sink>> = vec![match self.format {
            Format::Aerie => {
                Box::new(AerieSink::new(out, header, &self.plan.configuration, scratch))
            }
            Format::Dataset => Box::new(DatasetSink::new(out, header, scratch)),
            Format::Csv | Format::Parquet => Box::new(ProfileTable::new(out, table, header)?),
            Format::Plandev => {
                write_plan(self.plan, run.engine.model_type(), out)?;
                let resources: Vec<_> =
                    header.written_resources().map(|(_, each)| each.clone()).collect();
                let model = model_object(run.engine.model_type(), &resources, Defaults::Omitted);
                Box::new(PlandevSink::new(out, header, &model, scratch))
            }
        }];
        if let Some(out) = &mut self.spans {
            sinks.push(Box::new(SpanTable::new(out, table, header)?));
        }
        Ok(sinks)
    }
}

impl Simulation {
    /// Runs to the end of the window, writing the results as they are made, so memory stays flat.
    ///
    /// After a fault, the results so far are in `NAME.partial.EXT` and the file itself is untouched.
    pub fn write(self, file: ResultsFile<'_>) -> Result<(), Error> {
        let mut run = self.start()?;
        let (outcome, _) = file.record(&mut run, None, None, |_| ControlFlow::Continue(()))?;
        run.commit_save()?;
        outcome.fault.map_or(Ok(()), |fault| Err(fault.into()))
    }
}
