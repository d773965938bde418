//! A mission that reads one data file, with whichever reader its configuration names.

use std::path::PathBuf;
use std::process::ExitCode;

use merlin_core::activity::Failure;
use merlin_core::prelude::*;

#[auto_value_mapper(rename_all = "lowercase")]
enum Reader {
    Series,
    Events,
    Source,
    Dataset,
}

#[configuration]
struct Config {
    #[parameter]
    reader: Reader,
    #[parameter]
    file: PathBuf,
}

#[auto_value_mapper]
struct Link {
    station: String,
    rate: f64,
}

struct Reading;

#[mission_model]
impl Reading {
    fn new(model: &mut Builder, Config { reader, file }: &Config) -> Result<Self, Failure> {
        match reader {
            Reader::Series => _ = model.csv_series::<Link>(file)?.lines("rate", |link| link.rate),
            Reader::Events => _ = model.csv_events::<Link>("passes", file)?,
            Reader::Source => _ = model.external_events::<Link>("passes", [file], "Pass")?,
            Reader::Dataset => _ = model.external_dataset(file)?.real::<f64>("rate", "rate")?,
        }
        Ok(Self)
    }
}

fn main() -> ExitCode {
    merlin_runtime::main::<Reading>()
}
