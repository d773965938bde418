//! What commands remark on beside their answers.

use std::fmt::Display;

use merlin_core::clock::MissionClock;

use super::say;
use crate::plan::Problem;
use crate::results::Skipped;
use crate::wording::counted;

/// How many lines of one kind are printed.
const MOST_LINES: usize = 20;

/// Prints failed validations, for a command that goes on regardless.
pub(super) fn warn(warnings: &[Problem]) {
    if let Some(more) = say_some("warning", warnings.iter()) {
        let more = counted(more, "more validation fails", "more validations fail");
        say(format_args!("warning: {more}; `validate` lists them all"));
    }
}

pub(super) fn note_skipped(skipped: &[Skipped], clock: Option<&MissionClock>) {
    if let Some(more) = say_some("note", skipped.iter().map(|it| it.worded(clock))) {
        let more = counted(more, "more directive does", "more directives do");
        say(format_args!("note: {more} not run; `check --json` lists them all"));
    }
}

/// Prints what a resumed run has made of changes since the save.
pub(super) fn warn_of_changes(notes: &[String]) {
    notes.iter().for_each(|note| say(format_args!("warning: {note}")));
}

/// Gives how many were left out, if any were.
fn say_some(kind: &str, lines: impl ExactSizeIterator<Item: Display>) -> Option<usize> {
    let count = lines.len();
    lines.take(MOST_LINES).for_each(|line| say(format_args!("{kind}: {line}")));
    (count > MOST_LINES).then(|| count - MOST_LINES)
}
