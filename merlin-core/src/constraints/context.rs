//! The run that a rule is being held to.
//!
//! Windows and profiles can be made from outside data, with no run in sight. This tells them what
//! time was simulated. It also notes what a rule looks at, and where it lacks data.

use std::cell::{Cell, RefCell};
use std::mem;
use std::panic::{self, AssertUnwindSafe};

use super::Interval;
use super::needs::{Margins, Reads};

/// The time that a rule is asked about.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    /// All that was or will be simulated. The results at hand may cover less.
    pub(super) world: Interval,
    /// The part of it whose verdicts are wanted.
    pub(super) focus: Interval,
    /// The part of a violation in which its worst value and its activities are sought.
    pub(super) explained: Interval,
}

/// What has been noted while a rule ran.
#[derive(Default)]
pub(super) struct Notes {
    /// The times from which it drew a plain answer without data. That taints all its verdicts.
    pub(super) lacking: Vec<Interval>,
    /// The times at which it may be broken or not.
    pub(super) doubts: Vec<Interval>,
    pub(super) reads: Reads,
    /// Whether it has had a list of violations in its hands.
    has_listed: bool,
    /// The activity that it is judging, if any.
    subject: Option<Interval>,
}

thread_local! {
    static FRAME: Cell<Option<Frame>> = const { Cell::new(None) };
    static NOTES: RefCell<Notes> = RefCell::default();
}

/// Holds the outer context, and puts it back when dropped.
pub(super) struct Context {
    frame: Option<Frame>,
    notes: Notes,
}

impl Context {
    pub(super) fn enter(frame: Frame) -> Self {
        Self { frame: FRAME.replace(Some(frame)), notes: NOTES.take() }
    }

    pub(super) fn leave(self) -> Notes {
        NOTES.take()
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        FRAME.set(self.frame);
        NOTES.set(mem::take(&mut self.notes));
    }
}

/// The time that was simulated, if a rule or a query is running.
pub(super) fn simulated() -> Option<Interval> {
    FRAME.get().map(|frame| frame.world)
}

/// See [`Frame::explained`].
pub(super) fn explained() -> Interval {
    FRAME.get().map_or(Interval::ALWAYS, |frame| frame.explained)
}

fn note(change: impl FnOnce(&mut Notes)) {
    if FRAME.get().is_some() {
        NOTES.with_borrow_mut(change);
    }
}

pub(super) fn reads(change: impl FnOnce(&mut Reads)) {
    note(|notes| change(&mut notes.reads));
}

/// Notes that a plain answer is drawn from these times, which lack data.
pub(super) fn lacks(times: impl IntoIterator<Item = Interval>) {
    for time in times {
        note(|notes| notes.lacking.push(time));
    }
}

/// Notes that the rule may be broken at these times.
pub(super) fn doubts(times: impl IntoIterator<Item = Interval>) {
    for time in times {
        note(|notes| notes.doubts.push(time));
    }
}

/// Notes that a verdict depends on this very time, and on the margins around it.
pub(super) fn looks_at(time: Interval, margins: Margins) {
    note(|notes| notes.reads.add(time, margins, notes.subject));
}

/// Notes that violations have been listed, each of which depends on the margins around it.
pub(super) fn listed(margins: Margins) {
    note(|notes| {
        notes.has_listed = true;
        notes.reads.margins = notes.reads.margins.widest(margins);
    });
}

/// Notes a plain verdict. If it came from a list of violations, all of that list counts.
pub(super) fn concluded() {
    note(|notes| {
        if notes.has_listed {
            notes.lacking.extend(&notes.doubts);
            notes.reads.add(Interval::ALWAYS, Margins::default(), None);
        }
    });
}

/// Judges one activity. If it lies outside the focus and lacks data, that harms no other verdict.
pub(super) fn judging<T>(subject: Interval, judge: impl FnOnce() -> T) -> Option<T> {
    let is_in_focus = FRAME.get().is_none_or(|frame| frame.focus.overlaps(subject));
    let (outer, had_listed, lacked) = NOTES.with_borrow_mut(|notes| {
        (notes.subject.replace(subject), mem::take(&mut notes.has_listed), notes.lacking.len())
    });
    // A rule may well unwrap a value that whole results would have.
    let verdict = match is_in_focus {
        true => Some(judge()),
        false => panic::catch_unwind(AssertUnwindSafe(judge)).ok(),
    };
    NOTES.with_borrow_mut(|notes| {
        (notes.subject, notes.has_listed) = (outer, had_listed);
        if is_in_focus || verdict.is_some() && notes.lacking.len() == lacked {
            return verdict;
        }
        notes.lacking.truncate(lacked);
        notes.doubts.push(subject);
        None
    })
}
