//! Whether a run may go on from a state with the data files that it now finds.

use std::path::PathBuf;

use merlin_core::protocol::{DataFile, FileAccess};

use super::format::{self, State};

pub(super) fn saved(files: &[DataFile]) -> Vec<format::File> {
    let save = |file: &DataFile| format::File {
        name: file.name.to_string_lossy().into_owned(),
        fingerprint: file.fingerprint.map(|fingerprint| fingerprint.to_string()),
        reading: match file.reading {
            FileAccess::Dated => format::FileAccess::Dated,
            FileAccess::Loaded | FileAccess::Configuration => format::FileAccess::Own,
            FileAccess::Argument => format::FileAccess::Argument,
        },
    };
    files.iter().map(save).collect()
}

/// What a resumed run reads, and what its user has said about that.
pub(crate) struct Succession<'a> {
    pub(crate) files: &'a [DataFile],
    /// The paths that the directives inherited from the state name.
    pub(crate) inherited: &'a [PathBuf],
    pub(crate) is_next_plan: bool,
    /// Whether the user has said which daemons start afresh, even if that is none.
    pub(crate) has_chosen_daemons: bool,
}

impl Succession<'_> {
    /// Gives notes on the changes that are accepted, or else the reasons to refuse.
    pub(crate) fn check(&self, state: &State) -> Result<Vec<String>, Vec<String>> {
        let Some(before) = &state.files else {
            let note = "the state is too old to say whether the data files have changed since";
            return Ok(Vec::from_iter((!self.files.is_empty()).then(|| note.into())));
        };
        let now = saved(self.files);
        let (mut notes, mut problems) = (Vec::new(), Vec::new());
        for file in changed(before, &now) {
            let change = format!("`{}` has changed since the save", file.name.escape_debug());
            let is_inherited = || self.inherited.iter().any(|path| *path == *file.name);
            match file.reading {
                _ if !self.is_next_plan => problems.push(format!(
                    "{change}; put it back, run this plan from its start, or resume a plan that starts at the save"
                )),
                format::FileAccess::Dated => notes.push(format!("{change}, and applies from then on")),
                format::FileAccess::Argument if is_inherited() => {
                    problems.push(format!("{change}, and a directive that names it has not ended"));
                }
                format::FileAccess::Argument | format::FileAccess::Own => {}
            }
        }
        if self.is_next_plan
            && let Some(name) = first_difference(before, &now)
        {
            let change =
                format!("`{}` is not the data that the saved run had", name.escape_debug());
            if self.has_chosen_daemons || state.daemons.is_empty() {
                notes.push(change);
            } else {
                problems.push(format!(
                    "{change}, and the model reads it by itself, so a daemon may have kept its place in \
                     the old data; name those that start afresh with --restart, from `{}`, or give \
                     --restart none",
                    state.daemons.join("`, `")
                ));
            }
        }
        if problems.is_empty() { Ok(notes) } else { Err(problems) }
    }
}

/// The files that both runs know by one name, but with other contents.
fn changed<'a>(before: &[format::File], now: &'a [format::File]) -> Vec<&'a format::File> {
    let key =
        |file: &format::File| (file.name.clone(), file.reading == format::FileAccess::Argument);
    let before: rustc_hash::FxHashMap<_, _> =
        before.iter().map(|file| (key(file), &file.fingerprint)).collect();
    let differs = |file: &&format::File| {
        before.get(&key(file)).is_some_and(|fingerprint| **fingerprint != file.fingerprint)
    };
    now.iter().filter(differs).collect()
}

/// Compares the files that the model reads by itself. The next plan may give them other names, so
/// they are matched by their order.
fn first_difference<'a>(before: &'a [format::File], now: &'a [format::File]) -> Option<&'a str> {
    let own = |files: &'a [format::File]| {
        files.iter().filter(|it| it.reading == format::FileAccess::Own && it.fingerprint.is_some())
    };
    let (mut before, mut now) = (own(before), own(now));
    loop {
        match (before.next(), now.next()) {
            (Some(old), Some(new)) if old.fingerprint == new.fingerprint => {}
            (old, new) => return new.or(old).map(|file| &*file.name),
        }
    }
}
