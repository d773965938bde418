//! `simulate`: a plan in, results out.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use merlin_core::protocol::ModelType;

use super::input::PlanArgs;
use super::report::ReportArgs;
use super::{Outcome, say};
use crate::output::AerieSink;

#[derive(Args)]
pub(super) struct Simulate {
    #[command(flatten)]
    input: PlanArgs,
    /// Where to write the results; - is standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    report: ReportArgs,
}

impl Simulate {
    pub(super) fn run(self, model: Box<dyn ModelType>) -> Outcome {
        let mut file = self.input.create_output(&self.output)?;
        let report = self.report.create(&self.input, &self.output)?;
        let plan = self.input.load(Some(&*model))?;
        let mut run = self.input.simulation(model, &plan)?.start()?;
        let mut kept = report.is_some().then(|| run.results());
        let mut sink = AerieSink::new(&mut file, &run.header, std::env::temp_dir());
        let outcome = run.stream(&mut sink, kept.as_mut(), |_| ControlFlow::Continue(()))?;
        if let (Some(report), Some(results)) = (report, &kept) {
            report.write(&plan, &results.check())?;
        }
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
