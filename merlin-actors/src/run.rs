//! Starting a checked network, and waiting for it.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll};

use futures_channel::oneshot;
use merlin_core::time::Duration;

use crate::machine::{Machine, thread};
use crate::{Executor, Outcome, RunError};

/// A network that passed its check.
#[must_use = "a network does nothing until it is run"]
pub struct Ready {
    machine: Machine,
    executor: Executor,
}

impl Ready {
    pub(crate) fn new(machine: Machine) -> Self {
        Self { machine, executor: Executor::default() }
    }

    /// Overrides the choice of threads.
    pub fn executor(self, executor: Executor) -> Self {
        Self { executor, ..self }
    }

    /// Runs in the background until a client ends the run or it is stopped.
    ///
    /// # Panics
    ///
    /// If the system cannot start a thread.
    pub fn run(self) -> Running {
        self.start(u64::MAX)
    }

    /// As [`Ready::run`], but does only the steps that begin before `time`.
    pub fn run_for(self, time: Duration) -> Running {
        let micros = |duration: Duration| duration.as_micros().max(0).cast_unsigned();
        let steps = micros(time).div_ceil(micros(self.machine.clock.base));
        self.start(steps)
    }

    fn start(self, limit: u64) -> Running {
        let Self { mut machine, executor } = self;
        let endless = limit.min(machine.horizon()) == u64::MAX;
        let stop = Arc::new(AtomicBool::new(false));
        let (sender, result) = oneshot::channel();
        let stopped = Arc::clone(&stop);
        let work = move || {
            machine.run(executor, limit, &stopped);
            // Nobody listens if the handle was dropped.
            let _ = sender.send(machine);
        };
        thread().spawn(work).expect("the system could not start a thread");
        Running { result, stop, endless }
    }
}

impl fmt::Debug for Ready {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ready").field("executor", &self.executor).finish_non_exhaustive()
    }
}

/// A run in the background. Wait for it, `.await` it on any runtime, or stop it.
///
/// Dropping it stops the run.
#[derive(Debug)]
#[must_use = "dropping the handle stops the run"]
pub struct Running {
    result: oneshot::Receiver<Machine>,
    stop: Arc<AtomicBool>,
    /// Whether only [`Running::stop`] could end the run well.
    endless: bool,
}

impl Running {
    /// Blocks until the run ends. If nothing can end it, that is an error and not a hang.
    pub fn wait(self) -> Result<Outcome, RunError> {
        pollster::block_on(self)
    }

    /// Ends the run soon, with all actors at the same step, and waits for that.
    pub fn stop(mut self) -> Result<Outcome, RunError> {
        self.stop.store(true, Ordering::Relaxed);
        self.endless = false;
        self.wait()
    }
}

impl Future for Running {
    type Output = Result<Outcome, RunError>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        if self.endless {
            return Poll::Ready(Err(RunError::Endless));
        }
        Pin::new(&mut self.result).poll(context).map(|machine| {
            Outcome::conclude(machine.expect("a sample panicked while it was being copied"))
        })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
    }
}
