//! Where and how `check` and the other commands that are asked a question give their answers.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::paths::has_extension;

#[derive(Args)]
pub(super) struct AnswerArgs {
    /// Where to write the answer; - is standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    pub(super) output: PathBuf,
    /// Answer in JSON, as an output whose name ends in .json does anyway
    #[arg(long)]
    json: bool,
}

impl AnswerArgs {
    pub(super) fn is_json(&self) -> bool {
        self.json || has_extension(&self.output, "json")
    }
}

/// Writes an answer as all commands do: indented, and with a line break at its end.
pub(super) fn write_json(answer: &impl Serialize, mut out: impl Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut out, answer)?;
    writeln!(out)
}
