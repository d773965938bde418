//! What all commands have in common.

use std::error::Error;
use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use crate::Simulator;
use crate::wording::printable;

/// One command of a mission's program. Its fields are its flags, and its doc comment is its help.
pub trait Command: clap::Args {
    /// Does the work for the model that `--model` has chosen.
    fn run(self, simulator: &Simulator) -> CommandResult;
}

/// A command's exit status, or an error. An error is printed, and gives the status 1.
pub type CommandResult<T = ExitCode> = Result<T, Box<dyn Error>>;

/// The flags are wrong, whatever the files hold. This gives the status 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct Usage(pub(super) String);

/// Prints on standard error. Unlike `eprintln!`, it does not panic if nobody is listening.
///
/// Messages quote paths and flags, so whatever could steer a terminal is escaped.
pub(super) fn say(message: impl Display) {
    let lines: String =
        message.to_string().split('\n').map(|line| printable(line) + "\n").collect();
    _ = io::stderr().write_all(lines.as_bytes());
}
