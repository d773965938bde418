//! `state`: what a saved state holds.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use super::answer::AnswerArgs;
use super::paths::check_apart;
use super::{Command, CommandResult};
use crate::{OutputFile, SavedState, Simulator};

/// List the values in a saved state, and what is running in it
#[derive(Args)]
pub(super) struct State {
    /// A file that --save wrote
    state: PathBuf,
    #[command(flatten)]
    answer: AnswerArgs,
}

impl Command for State {
    fn run(self, simulator: &Simulator) -> CommandResult {
        check_apart([self.state.as_path()], [&self.answer.output])?;
        let mut file = OutputFile::create(&self.answer.output)?;
        let contents = simulator.state_contents(&SavedState::read(&self.state)?)?;
        if self.answer.is_json() {
            contents.write_json(&mut file)?;
        } else {
            write!(file, "{contents}")?;
        }
        file.commit()?;
        Ok(ExitCode::SUCCESS)
    }
}
