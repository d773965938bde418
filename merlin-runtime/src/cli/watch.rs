//! `simulate --watch`: a report that follows the plan file.

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};
use std::{fs, thread};

use merlin_core::protocol::ModelType;

use super::input::PlanArgs;
use super::paths::check_apart;
use super::report::ReportArgs;
use super::{Outcome, Usage, say};
use crate::Resimulation;

/// Asking this often costs nothing, and unlike notifications it works on network drives and with
/// editors that save by renaming.
const POLL: Duration = Duration::from_millis(100);

/// Runs until the process is stopped. A plan that is refused leaves the last report as it was.
pub(super) fn watch(input: &PlanArgs, report: &ReportArgs, model: Arc<dyn ModelType>) -> Outcome {
    if input.path() == "-" {
        return Err(Usage("standard input cannot be watched; name the plan's file".into()).into());
    }
    if report.report.as_ref().is_some_and(|path| path == "-") {
        return Err(
            Usage("standard output cannot be refreshed; name the report's file".into()).into()
        );
    }
    check_apart(input.paths(), &report.report)?;
    report.create()?;
    let (mut seen, mut session) = (None, None);
    loop {
        let stamps: Vec<_> = input.paths().map(stamp).collect();
        if seen.replace(stamps.clone()) == Some(stamps) {
            thread::sleep(POLL);
            continue;
        }
        if let Err(error) = refresh(input, report, &model, &mut session) {
            say(format_args!("error: {error}"));
        }
        say(format_args!("Watching {}; Ctrl-C stops", input.path().display()));
    }
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

fn refresh(
    input: &PlanArgs,
    report: &ReportArgs,
    model: &Arc<dyn ModelType>,
    session: &mut Option<Resimulation>,
) -> Outcome {
    let began = Instant::now();
    let plan = input.load(Some(&**model))?;
    // This refuses and warns in the same words as any other run.
    drop(input.simulation(model.clone(), &plan)?);
    let session = match session {
        Some(session) => session.replace(plan.clone()).map(|()| session),
        None => Resimulation::with_seed(model.clone(), plan.clone(), input.seed.unwrap_or(0))
            .map(|new| session.insert(new)),
    }?;
    let results = session.partial_results()?;
    say(format_args!("Simulated in {:.0?}", began.elapsed()));
    if let Some(report) = report.create()? {
        report.write(&plan, &results.check())?;
    }
    results.unless_halted()?;
    Ok(ExitCode::SUCCESS)
}
