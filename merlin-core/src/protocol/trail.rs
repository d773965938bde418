//! Where in the model a task was, for a fault that arises within this crate.

use std::cell::Cell;
use std::panic::Location;

pub(crate) type Line = &'static Location<'static>;

thread_local!(static LAST: Cell<Option<Line>> = const { Cell::new(None) });

/// The failure of a task that waits for something which the simulation does not drive.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error(
    "the task awaited a future that is not part of the simulation, and that nothing would ever wake; \
     await only `delay`, `wait_until`, `call` and what is built from them"
)]
pub struct ForeignFuture;

/// A step begins, and the line of the task before it no longer applies.
#[inline]
pub(crate) fn forget() {
    LAST.set(None);
}

/// The running task has an effect or a read at this line, or has woken there.
#[inline]
pub(crate) fn pass(line: Line) {
    LAST.set(Some(line));
}

/// The last line of the model that the task of this thread's latest step is known to have reached.
pub fn last_known_line() -> Option<&'static Location<'static>> {
    LAST.get().filter(|line| !is_framework_file(line.file()))
}

/// Whether a source file, as the compiler names it, is one of this crate's and so not a model's.
pub fn is_framework_file(file: &str) -> bool {
    let (sources, _) = file!().rsplit_once("protocol").expect("that is the folder of this file");
    file.starts_with(sources)
}
