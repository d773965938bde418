//! The command line that every mission binary shares. Each command has a file of its own.

mod answer;
mod check;
mod convert;
mod describe;
mod explain;
mod input;
mod interrupt;
mod moment;
mod notes;
mod overrides;
mod paths;
mod progress;
mod report;
mod resume;
mod simulate;
mod sweep;
mod validate;
mod watch;

use std::error::Error;
use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use merlin_core::protocol::{MerlinPlugin, ModelError, ModelType};

/// What a shell reports for a program that a closed pipe has ended.
const CLOSED_PIPE: u8 = 141;

/// Simulates plans against this mission's model.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The model to use, if this program holds several
    #[arg(short, long, global = true, value_name = "NAME", display_order = 100)]
    model: Option<String>,
}

#[derive(Subcommand)]
enum Command {
    /// Simulate a plan and write its results
    Simulate(simulate::Simulate),
    /// Simulate a plan and list its violations of the mission's constraints
    Check(check::Check),
    /// Show what gives a resource its value at some time
    Explain(explain::Explain),
    /// List every problem of a plan, without simulating it
    Validate(validate::Validate),
    /// List the model's configuration, activity types, resources and constraints
    Describe(describe::Describe),
    /// Simulate a plan many times, over grids and distributions of its inputs
    Sweep(sweep::SweepArgs),
    /// Rewrite a plan of any shape as a version 2 plan that PlanDev imports
    Convert(convert::Convert),
}

/// A command's exit status, or an error to print. Errors give status 1, and [`Usage`] gives 2.
type Outcome<T = ExitCode> = Result<T, Box<dyn Error>>;

/// The flags are wrong, whatever the files hold.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Usage(String);

type ModelTypes = fn() -> Result<Vec<Box<dyn ModelType>>, ModelError>;

/// Runs the command line for the model `M`, or for a tuple of models.
///
/// A mission's `main` is just this call. The exit status is 0 for success, 1 for a bad plan, a fault
/// or a violation, and 2 for wrong usage.
pub fn main<M: MerlinPlugin>() -> ExitCode {
    run(M::model_types).unwrap_or_else(|error| {
        if error
            .downcast_ref::<io::Error>()
            .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
        {
            return CLOSED_PIPE.into();
        }
        say(format_args!("error: {error}"));
        ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
    })
}

fn run(model_types: ModelTypes) -> Outcome {
    let cli = Cli::parse();
    #[cfg(unix)]
    interrupt::survive_file_size_limit()?;
    let model = || choose_model(model_types, cli.model.as_deref());
    match cli.command {
        Command::Simulate(command) => command.run(model()?),
        Command::Check(command) => command.run(model()?),
        Command::Explain(command) => command.run(model()?),
        Command::Validate(command) => command.run(model()?),
        Command::Describe(command) => command.run(model()?),
        Command::Sweep(command) => command.run(model()?),
        Command::Convert(command) => command.run(),
    }
}

fn choose_model(model_types: ModelTypes, mut name: Option<&str>) -> Outcome<Box<dyn ModelType>> {
    if let Some(jar) = name.take_if(|name| name.to_ascii_lowercase().ends_with(".jar")) {
        say(format_args!("note: {jar} is ignored; the model is built into this program"));
    }
    let mut models = model_types()?;
    let chosen = match name {
        Some(name) => models.iter().position(|model| model.name() == name),
        None => (models.len() == 1).then_some(0),
    };
    let Some(chosen) = chosen else {
        let names: Vec<_> = models.iter().map(|model| model.name()).collect();
        return Err(Usage(format!("`--model` must name one of: {}", names.join(", "))).into());
    };
    Ok(models.swap_remove(chosen))
}

/// Prints a line on standard error. Unlike `eprintln!`, it does not panic if nobody is listening.
fn say(line: impl Display) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}
