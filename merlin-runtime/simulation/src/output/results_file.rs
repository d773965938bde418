//! Streams a run into a file of any format.

use std::io;
use std::path::{Path, PathBuf};

use super::sink::Sink;
use merlin_core::protocol::ModelType;
use merlin_core::time::Duration;
use merlin_engine::stream::Header;

use super::aerie::AerieSink;
use super::plandev::{DatasetSink, PlandevSink, write_plan};
use super::steps::StepTable;
use super::tables::{ProfileTable, SpanTable};
use crate::declaration::{Defaults, model_object};
use crate::output_file::beside;
use crate::plan::{KeptPlan, Plan};
use crate::table::TableFormat;
use crate::{Error, OutputFile};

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
            _ if name.ends_with(".plandev.json") => Self::Plandev,
            _ if name.ends_with(".dataset.json") => Self::Dataset,
            _ => Self::Aerie,
        }
    }
}

/// Where [`Simulation::write`](crate::Simulation::write) puts its results.
#[derive(Debug)]
pub struct ResultsFile<'p> {
    plan: &'p Plan,
    format: Format,
    file: OutputFile,
    /// The second of two tables. A stream has no place for it.
    spans: Option<OutputFile>,
    step: Option<Duration>,
}

impl<'p> ResultsFile<'p> {
    /// Starts an [`OutputFile`] for the results of this plan. Those of any other are refused.
    pub fn create(path: impl AsRef<Path>, format: Format, plan: &'p Plan) -> io::Result<Self> {
        let (path, file) = (path.as_ref(), OutputFile::create(&path)?);
        let has_spans = matches!(format, Format::Csv | Format::Parquet) && file.path().is_some();
        let spans = has_spans.then(|| OutputFile::create(beside(path, "spans"))).transpose()?;
        Ok(Self { plan, format, file, spans, step: None })
    }

    /// Has the table of profiles hold a row for each step of time, and a column for each resource.
    ///
    /// The format must be a table's, and the step positive. Writing fails at once if the step would
    /// give more than 100 million rows.
    pub fn with_step(self, step: Duration) -> Result<Self, Error> {
        if !matches!(self.format, Format::Csv | Format::Parquet) {
            Err(Error::Options("only CSV and Parquet results can be written in steps".into()))
        } else if step <= Duration::ZERO {
            Err(Error::Options("the step must be longer than zero".into()))
        } else {
            Ok(Self { step: Some(step), ..self })
        }
    }

    /// Every path that a results file of this name might come to replace.
    pub fn possible_paths(path: &Path, format: Format) -> impl Iterator<Item = PathBuf> {
        let spans = matches!(format, Format::Csv | Format::Parquet).then(|| beside(path, "spans"));
        [path.into()].into_iter().chain(spans).flat_map(|path| [beside(&path, "partial"), path])
    }

    /// The files once they have been written, named for a complete run or a partial one.
    pub(crate) fn into_files(self, is_complete: bool) -> Vec<OutputFile> {
        let mut files: Vec<_> = [self.file].into_iter().chain(self.spans).collect();
        if !is_complete {
            files.iter_mut().for_each(OutputFile::mark_partial);
        }
        files
    }

    /// What takes the results of `plan` into the files.
    pub(crate) fn sinks<'a>(
        &'a mut self,
        plan: &'a KeptPlan,
        header: &Header,
        model_type: &dyn ModelType,
    ) -> io::Result<Vec<Box<dyn Sink + 'a>>> {
        let plan = plan.whole_for(self.plan)?;
        let (scratch, out) = (self.file.scratch(), &mut self.file);
        let table =
            if self.format == Format::Csv { TableFormat::Csv } else { TableFormat::Parquet };
        let mut sinks: Vec<Box<dyn Sink>> = vec![match self.format {
            Format::Aerie => Box::new(AerieSink::new(out, header, &plan.configuration, scratch)),
            Format::Dataset => Box::new(DatasetSink::new(out, header, scratch)),
            Format::Csv | Format::Parquet => match self.step {
                Some(step) => Box::new(StepTable::new(out, table, header, step)?),
                None => Box::new(ProfileTable::new(out, table, header)?),
            },
            Format::Plandev => {
                write_plan(plan, model_type, out)?;
                let resources: Vec<_> =
                    header.written_resources().map(|(_, each)| each.clone()).collect();
                let model = model_object(model_type, &resources, &header.files, Defaults::Omitted);
                Box::new(PlandevSink::new(out, header, &model, scratch))
            }
        }];
        if let Some(out) = &mut self.spans {
            sinks.push(Box::new(SpanTable::new(out, table, header, plan)?));
        }
        Ok(sinks)
    }
}
