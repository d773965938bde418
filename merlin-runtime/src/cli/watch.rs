//! `simulate --watch`: a report that follows the plan and its data files.

mod signal;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, mem, thread};

use merlin_core::protocol::Fingerprint;

use super::notes::{note_skipped, warn, warn_of_changes};
use super::paths::{check_apart, note_data_file};
use super::report::Report;
use super::{CommandResult, PlanArgs, Usage, interrupt, say};
use crate::report::Beacon;
use crate::{Error, OutputFile, Resimulation, Simulator};
use signal::Signal;

/// Asking this often costs nothing, and unlike notifications it works on network drives and with
/// editors that save by renaming.
const POLL: Duration = Duration::from_millis(100);

/// What tells that a file has been saved.
type Stamp = Option<(SystemTime, u64)>;

struct Watch<'a> {
    input: &'a PlanArgs,
    report: &'a Option<PathBuf>,
    resources: &'a [String],
    simulator: &'a Simulator,
    session: Option<Resimulation>,
    signal: Signal,
    cancel: Arc<AtomicBool>,
    /// Each data file that a run has looked for, even in vain, with what it found.
    data: Arc<Mutex<BTreeMap<PathBuf, Option<Fingerprint>>>>,
}

/// Runs until the process is stopped. A plan that is refused leaves the last report as it was.
pub(super) fn watch(
    input: &PlanArgs,
    report: &Option<PathBuf>,
    resources: &[String],
    simulator: &Simulator,
) -> CommandResult {
    if input.path() == "-" {
        return Err(Usage("standard input cannot be watched; name the plan's file".into()).into());
    }
    let Some(page) = report.as_deref().filter(|path| *path != "-") else {
        return Err(
            Usage("standard output cannot be refreshed; name the report's file".into()).into()
        );
    };
    check_apart(input.paths(), [page, &Beacon::path(page)])?;
    Report::create(report)?;
    let (signal, cancel) = (Signal::start(page)?, interrupt::catch()?);
    let data = Arc::default();
    let mut watch =
        Watch { input, report, resources, simulator, session: None, signal, cancel, data };
    let mut seen = Vec::new();
    while !watch.cancel.load(Ordering::Relaxed) {
        let stamps: Vec<_> = input.paths().map(stamp).collect();
        if !watch.data_has_changed() && stamps == seen {
            thread::sleep(POLL);
            continue;
        }
        // The files after the plan give the options, which a session keeps for good.
        if stamps.get(1..) != seen.get(1..) {
            watch.session = None;
        }
        seen = stamps;
        watch.signal.begin();
        match watch.refresh() {
            _ if watch.cancel.load(Ordering::Relaxed) => break,
            Err(error) => {
                say(format_args!("error: {error}"));
                watch.signal.fail(error.to_string());
            }
            Ok(()) => {}
        }
        say(format_args!("Watching {}; Ctrl-C stops", input.path().display()));
    }
    Ok(interrupt::INTERRUPTED.into())
}

fn stamp(path: &Path) -> Stamp {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl Watch<'_> {
    /// Says so once for each change, whether or not the next run reads that file again.
    fn data_has_changed(&self) -> bool {
        let mut has_changed = false;
        for (path, found) in &mut *self.data.lock().expect("noting a file does not panic") {
            let present = Fingerprint::of_file(path);
            has_changed |= mem::replace(found, present) != present;
        }
        has_changed
    }

    fn refresh(&mut self) -> CommandResult<()> {
        let began = Instant::now();
        let (plan, mut options) = self.input.load(self.simulator)?;
        options.resources = self.resources.to_vec();
        options.cancel = self.cancel.clone();
        let data = self.data.clone();
        options.on_file = Some(Arc::new(move |path, found| {
            let mut data = data.lock().expect("noting a file does not panic");
            data.insert(path.into(), found);
            note_data_file(path)
        }));
        let session = match &mut self.session {
            Some(session) => session.replace(plan).map(|()| session),
            none => self.simulator.resimulation(plan, &options).map(|new| none.insert(new)),
        };
        let results = session.map_err(|error| self.input.blame(error))?.partial_results()?;
        if self.cancel.load(Ordering::Relaxed) {
            return Err(Error::Canceled.into());
        }
        warn(results.warnings());
        warn_of_changes(results.notes());
        note_skipped(results.skipped(), results.clock());
        say(format_args!("Simulated in {:.0?}", began.elapsed()));
        if let Some(report) = Report::create(self.report)? {
            let mut files = Vec::new();
            let (check, edition) = (results.check(), self.signal.next_edition());
            let mut page = check.page();
            page.follow(edition);
            let written = report.write_page(page, &check, &mut files)?;
            OutputFile::commit_all(files)?;
            self.signal.publish(edition);
            say(written);
        }
        // The page shows a fault itself, and so is not stale.
        results.fault().iter().for_each(|fault| say(format_args!("error: {fault}")));
        Ok(())
    }
}
