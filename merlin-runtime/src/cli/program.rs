//! Finds the command and the model that the arguments ask for.

use std::ffi::OsString;
use std::process::ExitCode;
use std::{fmt, io};

use clap::{Arg, ArgMatches, Args, FromArgMatches};
use merlin_core::protocol::MerlinPlugin;

use super::{
    Command, CommandResult, Usage, check, convert, describe, diff, explain, say, schedule,
    simulate, state, sweep, validate,
};
use crate::{Error, Simulator};

/// What a shell reports for a program that a closed pipe has ended.
const CLOSED_PIPE: u8 = 141;

/// Chooses the model, for a command that needs one.
type Choice<'a> = &'a dyn Fn() -> CommandResult<Simulator>;

struct Subcommand {
    name: &'static str,
    add_flags: fn(clap::Command) -> clap::Command,
    run: fn(&ArgMatches, Choice<'_>) -> CommandResult,
}

/// A mission's program: its models and its commands.
#[must_use = "a program does nothing until it is run"]
pub struct Program {
    simulators: fn() -> Result<Vec<Simulator>, Error>,
    commands: Vec<Subcommand>,
}

/// Runs the command line for the model `M`, or for a tuple of models.
///
/// A mission's `main` is just this call. The exit status is 0 for success, 1 for a bad plan, a fault
/// or a violation, and 2 for wrong usage.
pub fn main<M: MerlinPlugin>() -> ExitCode {
    Program::new::<M>().run()
}

impl Program {
    /// The usual commands, for the model `M` or a tuple of models.
    pub fn new<M: MerlinPlugin>() -> Self {
        Self::usual(Simulator::all::<M>)
    }

    /// This is not generic, so that a mission's crate need not compile the commands.
    fn usual(simulators: fn() -> Result<Vec<Simulator>, Error>) -> Self {
        let mut program = Self { simulators, commands: Vec::new() }
            .command::<simulate::Simulate>("simulate")
            .command::<check::Check>("check")
            .command::<schedule::Schedule>("schedule")
            .command::<diff::Diff>("diff")
            .command::<explain::Explain>("explain")
            .command::<validate::Validate>("validate")
            .command::<describe::Describe>("describe")
            .command::<state::State>("state")
            .command::<sweep::SweepArgs>("sweep")
            .command::<super::serve::Serve>("serve");
        #[cfg(feature = "editor")]
        {
            program = program.command::<super::edit::Edit>("edit");
        }
        program.commands.push(Subcommand {
            name: "convert",
            add_flags: convert::Convert::augment_args,
            run: |matches, choose| convert::Convert::from_arg_matches(matches)?.run(choose()),
        });
        program
    }

    /// Adds a command. It takes the place of any other with this name.
    pub fn command<C: Command>(mut self, name: &'static str) -> Self {
        self.commands.retain(|command| command.name != name);
        self.commands.push(Subcommand {
            name,
            add_flags: C::augment_args,
            run: |matches, choose| C::from_arg_matches(matches)?.run(&choose()?),
        });
        self
    }

    /// Runs the command that the process's arguments ask for, and gives the exit status.
    pub fn run(self) -> ExitCode {
        let error = match self.dispatch() {
            Ok(status) => return status,
            Err(error) => error,
        };
        let library_error = error.downcast_ref::<Error>();
        let io_error = match library_error {
            Some(Error::Io(error)) => Some(error),
            _ => error.downcast_ref::<io::Error>(),
        };
        if io_error.is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            return CLOSED_PIPE.into();
        }
        say(format_args!("error: {error}"));
        ExitCode::from(match library_error {
            Some(Error::Canceled) => super::interrupt::INTERRUPTED,
            Some(Error::Options(_) | Error::NeedsState) => 2,
            _ if error.is::<Usage>() => 2,
            _ => 1,
        })
    }

    fn dispatch(&self) -> CommandResult {
        let model = Arg::new("model")
            .short('m')
            .long("model")
            .global(true)
            .value_name("NAME")
            .display_order(100)
            .help("The model to use, if this program holds several");
        let subcommands =
            self.commands.iter().map(|it| (it.add_flags)(clap::Command::new(it.name)));
        let parser = clap::Command::new(env!("CARGO_PKG_NAME"))
            .about("Simulates plans against this mission's model")
            .version(env!("CARGO_PKG_VERSION"))
            .arg(model)
            .subcommands(subcommands)
            .subcommand_required(true)
            .arg_required_else_help(true);
        let arguments: Vec<_> = std::env::args_os().collect();
        check_dashes(&parser, &arguments)?;
        let matches = parser.get_matches_from(arguments);
        #[cfg(unix)]
        super::interrupt::survive_file_size_limit()?;

        let (name, flags) = matches.subcommand().expect("a command is required");
        let command = self.commands.iter().find(|command| command.name == name);
        let model = flags.get_one::<String>("model").map(String::as_str);
        (command.expect("it was parsed").run)(flags, &|| self.choose_model(model))
    }

    fn choose_model(&self, mut name: Option<&str>) -> CommandResult<Simulator> {
        if let Some(jar) = name.take_if(|name| name.to_ascii_lowercase().ends_with(".jar")) {
            say(format_args!("note: {jar} is ignored; the model is built into this program"));
        }
        let mut all = (self.simulators)()?;
        let names: Vec<_> = all.iter().map(|each| each.model_type().name()).collect();
        let chosen = match name {
            Some(name) => names.iter().position(|each| *each == name),
            None => (names.len() == 1).then_some(0),
        };
        match chosen {
            Some(chosen) => Ok(all.swap_remove(chosen)),
            None => Err(Usage(format!("`--model` must name one of: {}", names.join(", "))).into()),
        }
    }
}

/// Refuses a long flag with one dash. Stateless Aerie takes `-file=x`, where clap would read it as
/// `-f` with the value `ile=x`.
fn check_dashes(parser: &clap::Command, arguments: &[OsString]) -> Result<(), Usage> {
    let flags = parser.get_subcommands().chain([parser]).flat_map(clap::Command::get_arguments);
    let long_names: Vec<_> = flags
        .flat_map(|flag| flag.get_all_aliases().into_iter().flatten().chain(flag.get_long()))
        .collect();
    for argument in arguments.iter().skip(1).take_while(|argument| *argument != "--") {
        let argument = argument.to_string_lossy();
        let name = argument.strip_prefix('-').and_then(|rest| rest.split('=').next());
        if let Some(name) = name.filter(|name| long_names.contains(name)) {
            return Err(Usage(format!("`-{name}` needs two dashes: `--{name}`")));
        }
    }
    Ok(())
}

impl fmt::Debug for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.commands.iter().map(|command| command.name)).finish()
    }
}
