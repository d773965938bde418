//! `serve`: the protocol on standard input and output.

use std::process::ExitCode;

use clap::Args;

use super::{Command, CommandResult};
use crate::Simulator;
use crate::server::{Server, stdio};

/// Answer requests on standard input, as the Python package makes them
#[derive(Args)]
pub(super) struct Serve {}

impl Command for Serve {
    fn run(self, simulator: &Simulator) -> CommandResult {
        stdio::serve(Server::new(simulator))?;
        Ok(ExitCode::SUCCESS)
    }
}
