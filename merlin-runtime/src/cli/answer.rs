//! Where and how `check` and `explain` give their answers.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

#[derive(Args)]
pub(super) struct AnswerArgs {
    /// Where to write the answer; - is standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    pub(super) output: PathBuf,
    /// [default: json for a .json file, or else text]
    #[arg(long)]
    format: Option<Format>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
}

impl AnswerArgs {
    pub(super) fn is_json(&self) -> bool {
        let by_name =
            || self.output.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
        self.format.map_or_else(by_name, |format| format == Format::Json)
    }
}
