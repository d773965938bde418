use std::fmt;
use std::ops::Index;
use std::sync::Mutex;

use merlin_core::time::Duration;

use crate::machine::{Failure, Machine};
use crate::{Actor, ClientError};

/// A network after its run. Index it by an [`Actor`] to read that actor's client.
pub struct Outcome {
    pub(crate) machine: Machine,
}

impl Outcome {
    pub(crate) fn conclude(mut machine: Machine) -> Result<Self, RunError> {
        let Some(Failure { step, actor, cause }) = machine.failure.take() else {
            return Ok(Self { machine });
        };
        machine.step = step + 1;
        for (wiring, node) in machine.layout.actors.iter().zip(&mut machine.nodes) {
            if let Some(log) = &wiring.log {
                (log.truncate)(node.client_mut(), machine.step.div_ceil(wiring.periods.input));
            }
        }
        Err(RunError::Client(Box::new(ClientFailure {
            actor: machine.layout.actors[actor].name.clone(),
            step,
            time: machine.clock.time(step),
            cause,
            outcome: Mutex::new(Self { machine }),
        })))
    }

    /// How many base steps the run covered.
    pub fn steps(&self) -> u64 {
        self.machine.step
    }
}

/// # Panics
///
/// If the actor belongs to another network.
impl<C: 'static, const IN: u64, const OUT: u64> Index<Actor<C, IN, OUT>> for Outcome {
    type Output = C;

    #[track_caller]
    fn index(&self, actor: Actor<C, IN, OUT>) -> &C {
        self.machine.client(actor.id)
    }
}

impl fmt::Debug for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Outcome").field("steps", &self.steps()).finish_non_exhaustive()
    }
}

/// Why a run did not end well.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// A client returned an error or panicked.
    #[error(transparent)]
    Client(Box<ClientFailure>),
    /// The run was waited for, but has no end.
    #[error("this run would never end: use `run_for`, a client that ends, or `stop`")]
    Endless,
}

/// The earliest error or panic of a run. Within one step, it is that of the actor added first.
#[derive(Debug, thiserror::Error)]
#[error("actor `{actor}` failed at step {step} ({time}): {cause}")]
pub struct ClientFailure {
    /// The actor's name.
    pub actor: String,
    /// The base step.
    pub step: u64,
    /// The time of that step.
    pub time: Duration,
    /// What the client returned, or the message of its panic.
    pub cause: ClientError,
    // Clients need not be `Sync`, but errors must be.
    outcome: Mutex<Outcome>,
}

impl ClientFailure {
    /// The network as the failure left it. Its logs end with the failed step, but clients that do
    /// not depend on the failed one may have worked further.
    pub fn into_outcome(self) -> Outcome {
        self.outcome.into_inner().expect("the lock is never taken")
    }
}
