//! `edit`: a plan in the browser.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use super::{Command, CommandResult, PlanArgs, Usage, interrupt, say};
use crate::scheduler::Goals;
use crate::server::Server;
use crate::server::http::Site;
use crate::{Error, Simulator};

/// Edit a plan in the browser, and see its results as you go
#[derive(Args)]
pub(super) struct Edit {
    #[command(flatten)]
    input: PlanArgs,
    /// A goals file, which the page can run on the plan
    #[arg(short, long, value_name = "FILE")]
    goals: Option<PathBuf>,
    /// The port to listen on [default: any that is free]
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    port: u16,
    /// Only print the address, and open no browser
    #[arg(long)]
    no_open: bool,
}

impl Command for Edit {
    fn run(self, simulator: &Simulator) -> CommandResult {
        let path = self.input.path();
        if path == "-" {
            return Err(
                Usage("standard input cannot be edited; name the plan's file".into()).into()
            );
        }
        let (plan, options) = self.input.load(simulator)?;
        // This refuses a plan in the same words as the other commands.
        if plan.needs_state && options.resume.is_none() {
            return Err(self.input.blame(Error::NeedsState));
        }
        drop(simulator.simulation(plan, &options).map_err(|error| self.input.blame(error))?);
        self.goals.as_ref().map(Goals::read).transpose()?;
        let server = Server::editing(simulator, path, self.goals, options)?;
        let (site, must_end) = (Site::open(&server, self.port)?, interrupt::catch()?);

        server.notice().into_iter().for_each(say);
        say(format_args!(
            "Editing {}. Ctrl-C stops, and keeps unsaved edits for next time.",
            path.display()
        ));
        writeln!(io::stdout(), "{}", site.address())?;
        if !self.no_open
            && let Err(error) = open::that_detached(site.invite()?)
        {
            say(format_args!("note: open that address yourself; no browser would start: {error}"));
        }
        server.run(must_end)?;
        Ok(ExitCode::SUCCESS)
    }
}
