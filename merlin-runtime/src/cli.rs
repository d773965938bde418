//! The command line that every mission's program shares.
//!
//! [`main`] is all that most programs need. To add a command, implement [`Command`]:
//!
//! ```no_run
//! use std::process::ExitCode;
//!
//! use merlin_runtime::Simulator;
//! use merlin_runtime::cli::{Command, CommandResult, PlanArgs, Program, clap};
//! # use merlin_core::prelude::*;
//! # struct Mission;
//! # #[mission_model]
//! # impl Mission { fn new(_: &mut Builder) -> Self { Self } }
//!
//! /// Count the activities that a plan starts
//! #[derive(clap::Args)]
//! struct Count {
//!     #[command(flatten)]
//!     input: PlanArgs,
//! }
//!
//! impl Command for Count {
//!     fn run(self, simulator: &Simulator) -> CommandResult {
//!         let (plan, options) = self.input.load(simulator)?;
//!         let results = simulator.simulation(plan, &options)?.run()?;
//!         println!("{}", results.spans().len());
//!         Ok(ExitCode::SUCCESS)
//!     }
//! }
//!
//! fn main() -> ExitCode {
//!     Program::new::<Mission>().command::<Count>("count").run()
//! }
//! ```
//!
//! # For scripts
//!
//! `simulate` accepts the flags of Aerie's stateless simulator: `-f` or `--file` for `--output`,
//! `--sim_config`, and `-i`, `--update-interval` or `--update_interval` for the least time between
//! reports of progress, which is 500 ms by default. A `-m` that names a `.jar` is ignored with a
//! note. `-v` prints to standard error, so it never mixes with the results.
//!
//! The results, the report and the state take their names only when all of them have been written.
//! A kill during that renaming can leave some files missing, but never a mixture of two runs. The
//! earlier files then remain as `NAME.earlier-XXXXXX`. An output path that is also an input or
//! another output is refused.
//!
//! Partial results in the `aerie` format have `"canceled": true`. Standard output, pipes and
//! devices are written directly. They get the results so far, and only the exit status says that
//! the run stopped early.
//!
//! If standard error is not a terminal, its last line after a fault is Aerie's report in JSON, with
//! the source location added:
//!
//! ```json
//! {"data":{"activityStackTrace":"Blank\n|-Label","elapsedTime":"02:10:00.500000",
//!   "executingActivityType":"Blank","executingDirectiveId":7,
//!   "source":{"column":9,"file":"src/main.rs","line":68},"utcTimeDoy":"2031-063T02:10:00.5"},
//!  "message":"no text","trace":"the simulation halted at ...","type":"SIMULATION_EXCEPTION"}
//! ```
//!
//! The three fields that name activities appear only for a fault within a directive.
//! `data.resource` names the resource concerned, if there is one.
//!
//! # The editor's requests
//!
//! The manual describes the protocol of `serve` and `edit`. The editor's session belongs to a file,
//! so it also has these methods:
//!
//! | Method | Parameters | Result |
//! |---|---|---|
//! | `wait` | `revision` | The latest `revision`, as soon as it differs or after 20 seconds |
//! | `save` | | The status. Saving is refused while there are `conflicts` or the file is `unreadable` |
//! | `resolve` | `keep`: `mine` or `disk` | The status, after settling the conflicts with the file |
//! | `revert` | | The status, after going back to the saved plan in one step that can be undone |
//! | `schedule` | | A proposal from the goals of `edit --goals`: `account`, `text`, the directives `added` or changed, and the ids `removed` |
//! | `accept`, `reject` | | The status. `accept` applies the proposal as one edit, unless the plan has changed since |
//!
//! The status of that session also has these fields:
//!
//! | Field | Meaning |
//! |---|---|
//! | `saved_revision` | The revision at which the saved plan or a data file last changed |
//! | `file`, `unsaved` | The plan's file, and whether the plan differs from it |
//! | `conflicts` | Descriptions of the parts that both the editor and another program have changed. The plan holds the editor's version |
//! | `unreadable` | Why the file on disk cannot be followed, or `null` |
//! | `notice` | A message to show until the next save, such as that edits were recovered |
//!
//! The method `picture`, which `serve` has too, takes a `window` and `of`. It gives `revision`,
//! `passed`, `worse`, `fault` and one attachment. That attachment is the data of a report, in a
//! form that only the same program's page can read. `of` is `plan` (the default), `saved` or
//! `proposal`. A picture of the plan is compared with the saved plan, and a picture of a proposal
//! with the plan. `worse` is [the verdict of that comparison](crate::diff::Diff::is_worse), or
//! `null` if nothing was compared.
//!
//! If `window` gives two times, the program simulates only as much as that range needs. Otherwise
//! it runs the whole plan on another thread. A newer edit cancels any picture except one of the
//! saved plan. During a drag, therefore, wait for each picture before you send the next edit.

mod answer;
mod check;
mod command;
mod convert;
mod describe;
mod diff;
#[cfg(feature = "editor")]
mod edit;
mod explain;
mod input;
mod interrupt;
mod moment;
mod notes;
mod paths;
mod plan_format;
mod program;
mod progress;
mod report;
mod schedule;
mod serve;
mod simulate;
mod state;
mod sweep;
mod validate;
mod watch;

pub use clap;
pub use command::{Command, CommandResult};
use command::{Usage, say};
pub use input::PlanArgs;
pub use program::{Program, main};
