//! What commands remark on before they go on.

use super::say;
use crate::plan::Problem;
use crate::wording::counted;

/// How many failed validations a command that simulates prints.
const MOST_WARNINGS: usize = 20;

/// Prints failed validations, for a command that goes on regardless.
pub(super) fn warn(notices: &[Problem]) {
    let (shown, rest) = notices.split_at(notices.len().min(MOST_WARNINGS));
    shown.iter().for_each(|notice| say(format_args!("warning: {notice}")));
    if !rest.is_empty() {
        let more = counted(rest.len(), "more validation fails", "more validations fail");
        say(format_args!("warning: {more}; `validate` lists them all"));
    }
}

/// Says how many of `all` directives lie before the window and after it, if any do.
pub(super) fn note_directives_outside((before, after): (usize, usize), all: usize) {
    if before + after > 0 {
        say(format_args!(
            "note: {} of {all} directives lie outside the simulated window and do not run: \
             {before} before it, {after} after it",
            before + after,
        ));
    }
}

/// Prints what a resumed run has made of changes since the save.
pub(super) fn warn_of_changes(notes: &[String]) {
    notes.iter().for_each(|note| say(format_args!("warning: {note}")));
}
