use std::fmt;
use std::panic::Location;
use std::pin::Pin;
use std::task::{Context, Poll};

use super::recall::Watched;
use crate::context;
use crate::protocol::trail::{self, Line};
use crate::protocol::{Condition, TaskStatus};
use crate::time::{Duration, Timestamp};

/// The time since the simulation started.
#[track_caller]
pub fn now() -> Duration {
    context::with(|running| running.scheduler.now())
}

#[track_caller]
fn start() -> Timestamp {
    context::with(|running| running.own.scope.start())
}

/// The present date and time.
#[track_caller]
pub fn date() -> Timestamp {
    start() + now()
}

/// Waits for `duration`. Zero waits for the next round, in which concurrent effects are visible.
///
/// # Panics
/// If `duration` is negative.
#[inline]
#[track_caller]
pub fn delay(duration: Duration) -> Delay {
    Delay(Some(not_negative(duration)), Location::caller())
}

#[inline]
#[track_caller]
pub(super) fn not_negative(duration: Duration) -> Duration {
    assert!(duration >= Duration::ZERO, "cannot wait for a negative time ({duration})");
    duration
}

/// Waits until a date, or until a time since the simulation started.
///
/// If that has passed, it waits only for the next round.
#[track_caller]
pub fn delay_until(moment: impl Moment) -> impl Future<Output = ()> {
    let (until, line) = (moment.since(start()), Location::caller());
    async move { Delay(Some(until.max(now()) - now()), line).await }
}

/// An instant: a [`Timestamp`], or a [`Duration`] since the simulation started.
pub trait Moment {
    /// How long after `start`, the date on which the simulation started, this is.
    fn since(self, start: Timestamp) -> Duration;
}

impl Moment for Duration {
    fn since(self, _: Timestamp) -> Duration {
        self
    }
}

impl Moment for Timestamp {
    fn since(self, start: Timestamp) -> Duration {
        Duration::between(start, self)
    }
}

/// Waits until `condition` holds, which may be for ever. It takes a round even if it holds already.
#[track_caller]
pub fn wait_until(condition: impl Condition) -> Wait {
    Wait(Some(watched(condition)), Location::caller())
}

/// The condition for one wait, with a memory if it needs one.
#[inline]
pub(super) fn watched(condition: impl Condition) -> Box<dyn Condition> {
    let mut recalls_any = false;
    condition.recalls(&mut |_| recalls_any = true);
    if recalls_any { Box::new(Watched::new(condition)) } else { Box::new(condition) }
}

/// The future that [`delay`] returns.
#[derive(Debug)]
#[must_use = "no time passes unless you `.await` this"]
pub struct Delay(Option<Duration>, Line);

/// The future that [`wait_until`] returns.
#[must_use = "the task does not wait unless you `.await` this"]
pub struct Wait(Option<Box<dyn Condition>>, Line);

impl fmt::Debug for Wait {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Wait").finish_non_exhaustive()
    }
}

/// The driver steps a task only when its wait is over, so the second poll is always the last.
#[inline]
pub(super) fn suspend_once(status: Option<TaskStatus>) -> Poll<()> {
    status.map_or(Poll::Ready(()), |status| {
        context::suspend(status);
        Poll::Pending
    })
}

impl Future for Delay {
    type Output = ();

    #[inline]
    fn poll(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<()> {
        let Some(duration) = self.0.take() else {
            trail::pass(self.1);
            return Poll::Ready(());
        };
        context::delay(duration);
        Poll::Pending
    }
}

impl Future for Wait {
    type Output = ();

    #[inline]
    fn poll(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<()> {
        trail::pass(self.1);
        suspend_once(self.0.take().map(TaskStatus::Awaiting))
    }
}
