//! Where and how `check`, `explain`, `validate` and `describe` give their answers.

use std::path::PathBuf;

use clap::Args;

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
        self.json
            || self.output.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"))
    }
}
