//! Where and how `check` and the other commands that are asked a question give their answers.

use std::path::PathBuf;

use clap::Args;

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
