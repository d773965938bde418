//! A plan's file, kept as it is written so that it can be saved with only its edits.

use std::fmt;
use std::path::{Path, PathBuf};

use merlin_core::time::Duration;

use rustc_hash::FxHashMap;

use crate::plan::{Plan, PlanError, PlanFile, Problem, Revision, respelt};
use crate::simulator::{accept, draft};
use crate::{Error, RunOptions, Simulator};

/// A new start or a new clock gives the dates in a file another meaning, which a second pass mends.
/// It takes one before those to find that a plan which has grown to hold early directives needs a new start.
const PASSES: usize = 3;

/// The contents of a JSON or CSV plan file.
///
/// Unlike a [`Plan`], it has the file's layout, order, spellings and unknown fields, and
/// [`with_plan`](Self::with_plan) keeps them all.
#[derive(Clone, PartialEq)]
pub struct PlanDocument {
    path: PathBuf,
    file: PlanFile,
}

impl PlanDocument {
    /// Reads a file, without yet making sense of it.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, PlanError> {
        Ok(Self { file: PlanFile::read(path.as_ref())?, path: path.as_ref().into() })
    }

    /// What the file holds.
    pub fn bytes(&self) -> &[u8] {
        self.file.bytes()
    }

    /// Its plan, as [`Simulator::read_plan`] gives it.
    pub fn plan(&self, simulator: &Simulator, options: &RunOptions) -> Result<Plan, Error> {
        let model = Some(simulator);
        accept(draft(&self.file, &self.path, options, model, model)?, &self.path, model)
    }

    /// The document changed no more than it takes to hold this plan, when it is read with these
    /// options. New directives go at the end, and the simulated window is left as it is.
    ///
    /// The outcome is read back, and is an error unless it gives the plan.
    pub fn with_plan(
        &self,
        plan: &Plan,
        simulator: &Simulator,
        options: &RunOptions,
    ) -> Result<Self, Error> {
        let refusal = |reason: &dyn fmt::Display| {
            let message = format!("the edits cannot be written into this file: {reason}");
            Error::from(PlanError::from(Problem::new(None, "", message)).in_file(&self.path))
        };
        let (clock, model) = (simulator.clock(plan).ok().flatten(), Some(simulator));
        let (mut file, mut passes) = (self.file.clone(), 0);
        let mut as_written = options.clone();
        as_written.simulation.keeps_plan_start = true;
        loop {
            let (old, problems, _) = draft(&file, &self.path, options, model, model)?;
            if let Some(problem) = problems.iter().find(|problem| problem.is_error()) {
                return Err(refusal(problem));
            }
            let mut plan = respelt(plan, &old, simulator.model_type());
            let revision = Revision::new(&old, &plan, simulator.model_type(), clock.as_ref());
            match revision.first_difference() {
                None => return Ok(Self { path: self.path.clone(), file }),
                Some(part) if passes == PASSES => {
                    return Err(refusal(&format_args!("{part} would be read back otherwise")));
                }
                Some(_) => {
                    // The file's offsets count from its own start, however the plan has grown.
                    let (own, _, places) = draft(&file, &self.path, &as_written, model, model)?;
                    if plan.start == old.start && own.start != old.start {
                        plan.start_earlier(Duration::between(own.start, old.start));
                    }
                    let revision =
                        Revision::new(&own, &plan, simulator.model_type(), clock.as_ref());
                    file = file.revised(&revision, places.as_ref()).map_err(|it| refusal(&it))?;
                    passes += 1;
                }
            }
        }
    }

    /// The same document, with the notes and unknown fields that an earlier version of it has for
    /// the directives with these ids. It gives the same plan.
    pub fn with_notes_of(
        &self,
        earlier: &Self,
        ids: &[i64],
        simulator: &Simulator,
        options: &RunOptions,
    ) -> Result<Self, Error> {
        let model = Some(simulator);
        let (plan, _, places) = draft(&self.file, &self.path, options, model, model)?;
        // Once both hold one plan, their entries differ only in what a plan does not say.
        let source = earlier.with_plan(&plan, simulator, options)?.file;
        let (alike, _, source_places) = draft(&source, &self.path, options, model, model)?;
        let by_id =
            |plan: &Plan| FxHashMap::from_iter(plan.directives.iter().map(|it| it.id).zip(0..));
        let (here, there) = (by_id(&plan), by_id(&alike));
        let pairs =
            Vec::from_iter(ids.iter().filter_map(|id| Some((*here.get(id)?, *there.get(id)?))));
        let places = places.as_ref().zip(source_places.as_ref());
        let file = self.file.with_notes_of(&source, places, &pairs).unwrap_or(self.file.clone());
        Self { path: self.path.clone(), file }.with_plan(&plan, simulator, options)
    }
}

impl fmt::Debug for PlanDocument {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("PlanDocument").field(&self.path).finish()
    }
}
