//! Stopping work in mid-course, and doing two things at once in one task.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;

use super::branch::{Branch, Reached, Watch, pause};
use super::waiting::{delay, not_negative, now, watched};
use crate::node::ask;
use crate::protocol::{Condition, holds};
use crate::time::Duration;

/// Runs `work` until it ends or `condition` holds, and yields its output, or `None` if it was interrupted.
///
/// What is interrupted gives back all that it holds, and its children end with it. Work that ends in
/// the very round in which it would be interrupted has ended. If the condition holds already, the work
/// never begins.
///
/// The work may borrow what the task holds. It gives up its place in any line. The line after the
/// `await` already sees all that the work and its children gave back. If the work ends by itself,
/// its children go on as any others do.
///
/// An interrupted child is marked by `Span::is_interrupted`, by `"interrupted": true` in Aerie's
/// and PlanDev's formats, by a column in tables, and in the report's details.
///
/// Calls of `until`, [`timeout`], [`race`] and [`join`] nest up to 31 deep.
pub async fn until<T>(condition: impl Condition, work: impl Future<Output = T>) -> Option<T> {
    let mut branch = Branch::guarded();
    if ask(None, |query| holds(&condition, query)) {
        drop(work);
        branch.interrupt().await;
        // Like any wait it takes a round, so that a loop around it lets other tasks run.
        delay(Duration::ZERO).await;
        return None;
    }
    let output = {
        let (watch, mut work) = (Watch::new(watched(condition)), pin!(work));
        poll_fn(|polling| match branch.advance(work.as_mut(), polling) {
            None if !watch.has_come() => pause(),
            output => Poll::Ready(output),
        })
        .await
    };
    if output.is_none() {
        branch.interrupt().await;
    }
    output
}

/// Like [`until`], where `work` has `limit` to end.
///
/// # Panics
/// If `limit` is negative.
#[track_caller]
pub fn timeout<T>(
    limit: Duration,
    work: impl Future<Output = T>,
) -> impl Future<Output = Option<T>> {
    let limit = not_negative(limit);
    async move { until(Reached(now().saturating_add(limit)), work).await }
}

/// Runs both, yields the output of the one that ends first, and interrupts the other as [`until`] would.
///
/// If both could end in one round, `first` wins. In each round it takes its turn before `second`,
/// which sees its effects.
pub async fn race<T>(first: impl Future<Output = T>, second: impl Future<Output = T>) -> T {
    let [mut one, mut other] = Branch::pair(true);
    let (output, has_first_won) = {
        let (mut first, mut second) = (pin!(first), pin!(second));
        poll_fn(|polling| {
            let won = one.advance(first.as_mut(), polling).map(|output| (output, true));
            won.or_else(|| Some((other.advance(second.as_mut(), polling)?, false)))
                .map_or_else(pause, Poll::Ready)
        })
        .await
    };
    let loser = if has_first_won { other } else { one };
    loser.interrupt().await;
    output
}

/// Runs both, and yields their outputs once both have ended.
///
/// In each round `first` takes its turn before `second`, which sees its effects.
pub async fn join<A, B>(first: impl Future<Output = A>, second: impl Future<Output = B>) -> (A, B) {
    let [mut one, mut other] = Branch::pair(false);
    let (mut first, mut second) = (pin!(first), pin!(second));
    let mut outputs = (None, None);
    poll_fn(|polling| {
        outputs.0 = outputs.0.take().or_else(|| one.advance(first.as_mut(), polling));
        outputs.1 = outputs.1.take().or_else(|| other.advance(second.as_mut(), polling));
        if outputs.0.is_some() && outputs.1.is_some() { Poll::Ready(()) } else { pause() }
    })
    .await;
    outputs.0.zip(outputs.1).expect("both have ended")
}
