//! Lets one task wait for several things.
//!
//! A future pauses its whole task. A [`Branch`] takes that pause back and remembers it, and the
//! outermost fork then waits for the first of all that its branches remember.

use std::cell::{Cell, RefCell};
use std::pin::Pin;
use std::rc::{Rc, Weak};
use std::task::{Context, Poll};

use super::waiting::{delay, now};
use crate::context::{self, Place};
use crate::node::ask;
use crate::protocol::{Condition, Querier, Strand, TaskStatus, Window};
use crate::time::Duration;

thread_local! {
    /// What the branches have waited for in this step. A branch that is dropped takes its own away.
    static WATCHED: RefCell<Vec<Weak<Watch>>> = const { RefCell::new(Vec::new()) };
}

/// A condition, with the time at which it was last predicted to hold.
pub(super) struct Watch {
    condition: Box<dyn Condition>,
    predicted: Cell<Option<Duration>>,
}

impl Watch {
    pub(super) fn new(condition: Box<dyn Condition>) -> Rc<Self> {
        Rc::new(Self { condition, predicted: Cell::new(None) })
    }

    /// Whether it is why the task has woken. If not, the task goes on waiting for it.
    ///
    /// The condition is not asked again, since another branch may have undone it in this very step.
    pub(super) fn has_come(self: &Rc<Self>) -> bool {
        let has_come = ask(None, |query| self.predicted.get().is_some_and(|at| at <= query.now()));
        if !has_come {
            self.keep_waiting();
        }
        has_come
    }

    fn keep_waiting(self: &Rc<Self>) {
        WATCHED.with_borrow_mut(|watched| watched.push(Rc::downgrade(self)));
    }
}

/// Holds from a time on.
#[derive(Clone, Copy)]
pub(crate) struct Reached(pub(crate) Duration);

impl Condition for Reached {
    fn next(&self, _: &mut dyn Querier, wanted: bool, window: Window) -> Option<Duration> {
        let first = if wanted { self.0.max(window.from) } else { window.from };
        (first <= window.until && (first >= self.0) == wanted).then_some(first)
    }
}

/// A driver asks it only when it next holds. It outlives the wait, so it must keep no watch alive.
struct FirstOf(Vec<Weak<Watch>>);

impl Condition for FirstOf {
    fn next(&self, query: &mut dyn Querier, _: bool, window: Window) -> Option<Duration> {
        let predict = |watch: Rc<Watch>| {
            watch.predicted.set(watch.condition.next(query, true, window));
            watch.predicted.get()
        };
        self.0.iter().filter_map(Weak::upgrade).filter_map(predict).min()
    }
}

/// Pauses a fork whose branches have all had their turn.
pub(super) fn pause<T>() -> Poll<T> {
    if context::place().strand == Strand::MAIN {
        context::suspend(TaskStatus::Awaiting(Box::new(FirstOf(WATCHED.take()))));
    } else {
        context::suspend_forked();
    }
    Poll::Pending
}

enum Waiting {
    /// It has not begun, or is in a fork that knows what it waits for.
    Nothing,
    For(Rc<Watch>),
    ForItsCall,
}

/// The state of one strand, beside its future.
pub(super) struct Branch {
    place: Place,
    waiting: Waiting,
}

impl Branch {
    /// One that runs alone until it is interrupted.
    pub(super) fn guarded() -> Self {
        let outer = context::place();
        Self::at(Place { strand: outer.strand.branch(false, true), ..outer })
    }

    pub(super) fn pair(is_interruptible: bool) -> [Self; 2] {
        let strand = |is_second| context::place().strand.branch(is_second, is_interruptible);
        [false, true]
            .map(|is_second| Self::at(Place { strand: strand(is_second), has_siblings: true }))
    }

    fn at(place: Place) -> Self {
        Self { place, waiting: Waiting::Nothing }
    }

    /// Lets `work` go on if what it waits for has come, and gives its output once it has ended.
    pub(super) fn advance<T>(
        &mut self,
        work: Pin<&mut impl Future<Output = T>>,
        polling: &mut Context<'_>,
    ) -> Option<T> {
        if !self.is_due() {
            return None;
        }
        let outer = context::with(|running| running.own.place.replace(self.place));
        let polled = work.poll(polling);
        context::with(|running| running.own.place.set(outer));
        // What it has waited for is over, and must not be watched any longer.
        self.waiting = Waiting::Nothing;
        let Poll::Ready(output) = polled else {
            self.waiting = self.take_pause();
            return None;
        };
        self.end(false);
        Some(output)
    }

    /// Ends its children, and waits until what they have given back can be seen. Its future must have
    /// been dropped.
    pub(super) async fn interrupt(self) {
        let has_children = self.end(true);
        drop(self);
        if has_children {
            // They end in the next round.
            delay(Duration::ZERO).await;
            delay(Duration::ZERO).await;
        }
    }

    fn end(&self, is_interrupted: bool) -> bool {
        context::with(|running| running.scheduler.end_strand(self.place.strand, is_interrupted))
    }

    fn is_due(&self) -> bool {
        match &self.waiting {
            Waiting::Nothing => true,
            Waiting::For(watch) => watch.has_come(),
            Waiting::ForItsCall => {
                context::with(|running| running.scheduler.has_returned(self.place.strand))
            }
        }
    }

    fn take_pause(&self) -> Waiting {
        let watch = Watch::new(match context::take_pause() {
            None => return Waiting::Nothing,
            Some(TaskStatus::Calling(child)) => {
                context::with(|running| running.scheduler.spawn_in(self.place.strand, child, true));
                return Waiting::ForItsCall;
            }
            Some(TaskStatus::Delayed(length)) => Box::new(Reached(now().saturating_add(length))),
            Some(TaskStatus::Awaiting(condition)) => condition,
            Some(TaskStatus::Completed(_) | TaskStatus::Failed(_)) => unreachable!("it has paused"),
        });
        watch.keep_waiting();
        Waiting::For(watch)
    }
}
