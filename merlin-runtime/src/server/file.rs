//! A session's file: following it, saving it, and never overwriting a change unseen.

use std::collections::BTreeSet;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};
use std::{fs, io};

use serde::Deserialize;

use super::delta::{Delta, Key};
use super::draft::{Draft, Recovered};
use super::fence::Fence;
use super::history::Step;
use super::message::{Answer, Failure, Kind, Outcome};
use super::origins::Origins;
use super::picture::Baseline;
use super::session::Session;
use crate::plan::Plan;
use crate::{OutputFile, PlanDocument, RunOptions, Simulator};

pub(super) struct PlanFile {
    path: PathBuf,
    /// The last contents of the file that could be followed, and their plan.
    document: PlanDocument,
    pub(super) origins: Origins,
    pub(super) saved: Baseline,
    pub(super) saved_revision: u64,
    /// What the file held when it was last read, whatever that was worth.
    seen: Option<PlanDocument>,
    stamp: Option<(SystemTime, u64)>,
    /// What leads from the saved plan to the session's.
    pub(super) unsaved: Delta,
    conflicts: BTreeSet<Key>,
    unreadable: Option<String>,
    notice: Option<String>,
    draft: Option<Draft>,
    pub(super) fence: Arc<Fence>,
}

#[derive(Deserialize)]
pub(super) struct ResolveParams {
    keep: Side,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Side {
    Mine,
    Disk,
}

impl PlanFile {
    pub(super) fn add_status(&self, status: Answer) -> Answer {
        status
            .with("saved_revision", self.saved_revision)
            .with("file", self.path.to_string_lossy())
            .with("unsaved", !self.unsaved.is_empty() || self.seen.as_ref() != Some(&self.document))
            .with("conflicts", Vec::from_iter(self.conflicts.iter().map(Key::to_string)))
            .with("unreadable", &self.unreadable)
            .with("notice", &self.notice)
    }

    pub(super) fn name(&self) -> &Path {
        &self.path
    }

    pub(super) fn note_edit(&mut self, delta: &Delta) {
        self.unsaved.extend(delta.clone());
        self.keep_draft(Some(delta));
    }

    fn keep_draft(&mut self, latest: Option<&Delta>) {
        self.conflicts.retain(|key| self.unsaved.has(key));
        if let Some(draft) = &mut self.draft
            && let Err(error) =
                draft.keep(self.saved.plan(), &self.unsaved, &self.conflicts, latest)
        {
            self.notice = Some(unkept(&error));
        }
    }

    /// Lets the model read what the user has named outside the page.
    fn trust(fence: &Arc<Fence>, plan: &Plan, simulator: &Simulator, options: &RunOptions) {
        fence.allow_plan(plan, simulator);
        let options = fence.trusting(options);
        // Whatever is wrong with the plan comes to light again when the session takes it.
        _ = simulator.simulation(plan.clone(), &options).and_then(|it| it.data_files());
    }
}

fn fileless() -> Failure {
    Failure::request("only the editor's session has a file")
}

fn unkept(error: &io::Error) -> String {
    format!(
        "Unsaved edits will be lost if the editor stops, since they cannot be written beside the plan: {error}"
    )
}

/// What tells that a file has not changed. One that was written just now has none, since it could be
/// written again without its time or its length showing that.
fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    const COARSEST_FILE_TIME: Duration = Duration::from_secs(2);
    let metadata = fs::metadata(path).ok()?;
    let time = metadata.modified().ok()?;
    (time.elapsed().ok()? > COARSEST_FILE_TIME).then_some((time, metadata.len()))
}

impl Session {
    pub(super) fn of_file(
        simulator: &Simulator,
        path: &Path,
        mut options: RunOptions,
    ) -> Outcome<Self> {
        let (stamp, document) = (stamp(path), PlanDocument::read(path)?);
        let plan = document.plan(simulator, &options)?;
        let fence = Arc::new(Fence::around(plan.folder())?);
        PlanFile::trust(&fence, &plan, simulator, &options);
        let guard = fence.clone();
        options.on_file = Some(Arc::new(move |path, found| guard.admit(path, found)));

        let mut session = Self::new(simulator, plan.clone(), options)?;
        let (draft, notice) = match Draft::open(path) {
            Ok(draft) => (Some(draft), None),
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                let message = format!("{} is open in another editor", path.display());
                return Err(Failure::new(Kind::Conflict, message));
            }
            Err(error) => (None, Some(unkept(&error))),
        };
        session.file = Some(PlanFile {
            path: path.into(),
            seen: Some(document.clone()),
            origins: Origins::new(document.clone()),
            document,
            saved: Baseline::new(plan),
            saved_revision: session.revision,
            stamp,
            unsaved: Delta::default(),
            conflicts: BTreeSet::new(),
            unreadable: None,
            notice,
            draft,
            fence,
        });
        session.recover()?;
        Ok(session)
    }

    pub(super) fn notice(&self) -> Option<&str> {
        self.file.as_ref()?.notice.as_deref()
    }

    pub(super) fn file(&mut self) -> Outcome<&mut PlanFile> {
        self.file.as_mut().ok_or_else(fileless)
    }

    fn recover(&mut self) -> Outcome<()> {
        let Some(draft) = &mut self.file()?.draft else { return Ok(()) };
        let notice = match draft.recover().map_err(Failure::from) {
            Ok(None) => return Ok(()),
            Ok(Some(recovered)) => self.go_on_from(recovered),
            Err(failure) => Err(failure),
        };
        let file = self.file()?;
        file.notice = Some(match (notice, &mut file.draft) {
            (Err(failure), Some(draft)) => {
                let path = draft.set_aside()?;
                format!(
                    "Unsaved edits could not be recovered, and are in {}: {failure}",
                    path.display()
                )
            }
            _ => "Unsaved edits have been recovered.".into(),
        });
        file.keep_draft(None);
        Ok(())
    }

    /// Takes up an earlier editor's edits, as if it had been following the file ever since.
    fn go_on_from(&mut self, Recovered { saved, edits, conflicts }: Recovered) -> Outcome<()> {
        let disk = self.plan().clone();
        let former = Delta::between(&disk, &saved).applied_to(&disk);
        let clashes = self.merge(&former, &edits.applied_to(&former), &disk)?;
        let delta = Delta::between(&disk, self.plan());
        self.history
            .record(Step { label: "Recover unsaved edits".into(), delta: delta.clone() }, None);
        let file = self.file()?;
        (file.unsaved, file.conflicts) = (delta, &conflicts | &clashes);
        Ok(())
    }

    /// Goes to the plan that has the changes of both `mine` and `theirs` to `base`, and gives the
    /// parts in which it has had to prefer mine.
    fn merge(&mut self, base: &Plan, mine: &Plan, theirs: &Plan) -> Outcome<BTreeSet<Key>> {
        let (own, other) = (Delta::between(base, mine), Delta::between(base, theirs));
        if own.is_empty() || other.is_empty() {
            self.take(own.applied_to(theirs))?;
            return Ok(BTreeSet::new());
        }
        // Offsets that count from different starts cannot be mixed.
        if mine.start == theirs.start
            && let Some(own) = own.renumbered_for(&other, mine.next_id().max(theirs.next_id()))
            && self.take(own.applied_to(theirs)).is_ok()
        {
            return Ok(own.clashes(&other).cloned().collect());
        }
        self.take(mine.clone())?;
        Ok(Delta::between(theirs, mine).keys().cloned().collect())
    }

    /// Looks whether the plan's file or a data file has changed. Unlike notifications, this works on
    /// network drives and with editors that save by renaming.
    pub(super) fn follow_files(&mut self) {
        let Some(file) = &mut self.file else { return };
        if file.fence.data_has_changed() {
            self.revision += 1;
            file.saved_revision = self.revision;
            file.saved.forget_results();
            // One data file may name others.
            PlanFile::trust(&file.fence, file.saved.plan(), &self.simulator, &self.options);
            // The plan may have been refused for the sake of that file.
            file.seen.take_if(|_| file.unreadable.is_some());
            self.follow_plan();
        } else if file.stamp.is_none() || stamp(&file.path) != file.stamp {
            self.follow_plan();
        }
    }

    fn follow_plan(&mut self) {
        let Some(file) = &mut self.file else { return };
        file.stamp = stamp(&file.path);
        let read = PlanDocument::read(&file.path);
        if read.as_ref().ok() == file.seen.as_ref() {
            return;
        }
        file.seen = read.as_ref().ok().cloned();
        let adopted = read.map_err(Failure::from).and_then(|document| self.adopt(document));
        let Some(file) = &mut self.file else { return };
        match adopted {
            // The desk's flag is set for some other request, so the next look tries again.
            Err(failure) if failure.kind == Kind::Canceled => {
                (file.seen, file.stamp) = (None, None)
            }
            adopted => file.unreadable = adopted.err().map(|failure| failure.to_string()),
        }
        self.revision += 1;
    }

    fn adopt(&mut self, document: PlanDocument) -> Outcome<()> {
        let theirs = document.plan(&self.simulator, &self.options)?;
        // Reading finds only some of what can be wrong with a plan.
        drop(self.simulator.simulation(theirs.clone(), &self.options)?);
        let file = self.file()?;
        let (fence, base) = (file.fence.clone(), file.saved.plan().clone());
        PlanFile::trust(&fence, &theirs, &self.simulator, &self.options);
        let mine = self.plan().clone();
        let clashes = self.merge(&base, &mine, &theirs)?;
        let delta = Delta::between(&mine, self.plan());
        self.history.record(Step { label: "Follow the change on disk".into(), delta }, None);
        let file = self.file()?;
        file.conflicts.extend(clashes);
        file.origins.follow(document.clone(), &theirs);
        self.rest_on(document, theirs)
    }

    /// Makes this the saved plan.
    fn rest_on(&mut self, document: PlanDocument, saved: Plan) -> Outcome<()> {
        self.revision += 1;
        let (revision, unsaved) = (self.revision, Delta::between(&saved, self.plan()));
        let file = self.file()?;
        file.saved.replace(saved);
        (file.document, file.unsaved, file.saved_revision) = (document, unsaved, revision);
        file.keep_draft(None);
        Ok(())
    }

    /// What a save would write.
    pub(super) fn document(&self) -> Outcome<PlanDocument> {
        let file = self.file.as_ref().ok_or_else(fileless)?;
        let plan = self.simulator.configured(self.plan().clone(), &self.options)?;
        Ok(file.origins.document(&plan, &self.simulator, &self.options)?)
    }

    pub(super) fn save(&mut self) -> Outcome {
        let conflict =
            |reason: &str| Failure::new(Kind::Conflict, format_args!("not saved: {reason}"));
        self.follow_plan();
        let file = self.file()?;
        if let Some(reason) = &file.unreadable {
            return Err(conflict(&format!(
                "the file has changed, and cannot be followed: {reason}"
            )));
        } else if let Some(key) = file.conflicts.first() {
            return Err(conflict(&format!("{key} has changed on disk too")));
        }
        let document = self.document()?;
        let saved = document.plan(&self.simulator, &self.options)?;
        let file = self.file()?;
        if file.seen.as_ref() != Some(&document) {
            let mut out = OutputFile::create(&file.path)?;
            out.write_all(document.bytes())?;
            out.sync()?;
            if PlanDocument::read(&file.path).ok() != file.seen {
                return Err(conflict("the file has just changed"));
            }
            out.commit()?;
        }
        (file.seen, file.notice) = (Some(document.clone()), None);
        // The file may spell a value in its own way, which must not count as an edit.
        let taken = self.take(saved.clone());
        self.rest_on(document, saved)?;
        taken.map(|_| self.status())
    }

    pub(super) fn resolve(&mut self, ResolveParams { keep }: ResolveParams) -> Outcome {
        let file = self.file()?;
        match (keep, &file.unreadable) {
            (Side::Mine, _) => {}
            (Side::Disk, Some(reason)) => return Err(Failure::new(Kind::Conflict, reason)),
            (Side::Disk, None) => {
                let plan =
                    file.unsaved.clone().only(&file.conflicts).reversed().applied_to(self.plan());
                self.step("Take the changes on disk".into(), plan, None)?;
            }
        }
        self.revision += 1;
        let file = self.file()?;
        (file.conflicts, file.unreadable) = (BTreeSet::new(), None);
        file.keep_draft(None);
        Ok(self.status())
    }

    pub(super) fn revert(&mut self) -> Outcome {
        let saved = self.file()?.saved.plan().clone();
        self.step("Go back to the saved plan".into(), saved, None)?;
        Ok(self.status())
    }
}
