//! What a running task can do: tell the time, wait, and start other tasks.
//!
//! Each function finds the running task by itself. Called anywhere else, it panics.

mod branch;
mod children;
mod interruption;
mod mission_time;
mod recall;
mod waiting;

pub(crate) use branch::Reached;
pub use children::{
    ActivityActions, Call, On, call, call_task, defer, defer_task, spawn, spawn_task,
};
pub(crate) use children::{call_nothing, spawn_future};
pub use interruption::{join, race, timeout, until};
pub use mission_time::clock;
pub(crate) use recall::{Recollection, Watched, recalled_by};
pub use waiting::{Delay, Moment, Wait, date, delay, delay_until, now, wait_until};

use crate::context;
use crate::value::ValueMapper;
use crate::value::restoring::replayed;

/// Runs `pass` over and over, each time on the state that it last returned, until it returns `None`.
///
/// Use it for a loop that runs all through a plan. Unlike a plain `loop`, it has no memory but its
/// state, so saving the simulation need not keep the passes that are over.
pub async fn repeat<S: ValueMapper>(state: S, pass: impl AsyncFn(S) -> Option<S>) {
    let mut mark = None;
    let mut next = Some(state);
    while let Some(state) = next {
        let saved = context::pass(&mut mark, &state);
        next = pass(saved.map_or(state, |saved| replayed(&*saved))).await;
    }
}
