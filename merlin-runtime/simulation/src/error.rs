use std::io;

use merlin_core::protocol::ModelError;

use crate::plan::PlanError;
use crate::state::StateError;
use merlin_engine::Fault;

/// Why a plan gave no results.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The plan was refused before anything ran.
    #[error(transparent)]
    Plan(#[from] PlanError),
    /// One of the [options](crate::RunOptions) names what the model does not have, or is malformed.
    #[error("{0}")]
    Options(String),
    /// The model could not be built.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// The saved state does not fit the model or the plan.
    #[error(transparent)]
    State(#[from] StateError),
    /// The plan [needs a state](crate::plan::Plan::needs_state), and the options resume none.
    #[error(
        "the plan continues from a saved state, but none was given; resume that state, or remove \
         `needs_state` from the plan to start from the model's initial values"
    )]
    NeedsState,
    /// The run halted.
    #[error(transparent)]
    Fault(#[from] Box<Fault>),
    /// The run was [canceled](crate::RunOptions::cancel).
    #[error("the simulation was canceled")]
    Canceled,
    /// Results could not be written.
    #[error(transparent)]
    Io(#[from] io::Error),
}
