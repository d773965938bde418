use std::io;

use merlin_core::protocol::ModelError;

use crate::fault::Fault;
use crate::plan::PlanError;
use crate::state::StateError;

/// Why a plan gave no results.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The plan was refused before anything ran.
    #[error(transparent)]
    Plan(#[from] PlanError),
    /// The model could not be built.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// The saved state does not fit the model or the plan.
    #[error(transparent)]
    State(#[from] StateError),
    /// The run halted.
    #[error(transparent)]
    Fault(#[from] Box<Fault>),
    /// Results could not be written.
    #[error(transparent)]
    Io(#[from] io::Error),
}
