//! `simulate`: a plan in, results out.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use merlin_core::protocol::ModelType;

use super::input::PlanArgs;
use super::{Outcome, say};
use crate::output::AerieSink;
use crate::{Error, Simulation};

#[derive(Args)]
pub(super) struct Simulate {
    #[command(flatten)]
    input: PlanArgs,
    /// Where to write the results; - is standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
}

impl Simulate {
    pub(super) fn run(self, model: Box<dyn ModelType>) -> Outcome {
        let mut file = self.input.create_output(&self.output)?;
        let plan = self.input.load(Some(&*model))?;
        let mut run = match Simulation::of(model.into(), &plan) {
            Err(Error::Plan(error)) => return Err(self.input.refusal(error.problems)),
            simulation => simulation?.start()?,
        };
        let mut sink = AerieSink::new(&mut file, &run.header, std::env::temp_dir());
        let outcome = run.stream(&mut sink, None, |_| ControlFlow::Continue(()))?;
        let Some(fault) = outcome.fault else {
            file.commit()?;
            return Ok(ExitCode::SUCCESS);
        };
        if let Some(partial) = file.commit_partial()? {
            say(format_args!("The results so far are in {}", partial.display()));
        }
        Err(fault)
    }
}
