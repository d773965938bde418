//! Control loops and other fixed-rate calculations, on their own or inside a Merlin mission.
//!
//! You wire small components into a [`Network`], check it and run it. In this loop, a drive closes
//! half of the distance to its target at each step:
//!
//! ```
//! use merlin_actors::clients::{Integrator, Source, Sum};
//! use merlin_actors::{Network, Signal, actorscript};
//! use merlin_core::time::TimeUnits;
//!
//! #[derive(Signal)]
//! struct Target;
//! #[derive(Signal)]
//! struct Miss;
//! #[derive(Signal)]
//! struct Position;
//!
//! let target = Source::new([1.0; 4]);
//! let compare = Sum::<(Target, Position), _>::new([1.0, -1.0]);
//! let drive = Integrator::new(0.5);
//!
//! let mut network = Network::new(1.milliseconds());
//! actorscript! { network;
//!     1: target[Target] -> compare[Miss] -> drive[Position]!$positions -> compare;
//! }
//! let outcome = network.check()?.run().wait()?;
//! assert_eq!(outcome[positions].samples(), [0.0, 0.5, 0.75, 0.875, 0.9375]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! - A [`Signal`](trait@Signal) is an empty type that names a stream of samples.
//! - A *client* is a component. It implements [`Update`], with [`Read`] for each input and [`Write`]
//!   for each output. The module [`clients`] has the common ones.
//! - An [`Actor`] is a client in a network, with an input period and an output period.
//! - [`actorscript!`] links actors. Above, `!` delays a link so that the loop can start, and `$` logs it.
//!
//! To run a network inside a mission, start from [`Network::persistent`].
//!
//! # What catches which mistake
//!
//! | Mistake | Caught by |
//! |---|---|
//! | A link whose ends differ in signal, payload or period; a listed port with no `Read` or `Write` | The compiler |
//! | Periods of which neither divides the other | The compiler. Unless they are literals in a script, it takes `cargo build` and not `cargo check` |
//! | A loop with no bootstrap; an unwired port; two links to one input; a bootstrap with no initial sample; two actors of one name | `check`, which names the actors and lists every problem |
//! | A client's error or panic; a `Vec` of the wrong width at a stock client | `wait`, which names the actor and the step |
//! | Waiting for a run that nothing can end | `wait` |
//!
//! # Features
//!
//! `export` lets an [`Outcome`] write its logs as CSV, and `parquet` as Parquet. Without these
//! features, this crate does not depend on `merlin-runtime`.
//!
//! # Coming from `gmt_dos-actors`
//!
//! | There | Here |
//! |---|---|
//! | `#[derive(UID)]`, with `Vec<f64>` by default | `#[derive(Signal)]`, with `f64` by default |
//! | `Actor<C, 0, 1>` for a source | Ports are listed in the client, and no period is 0 |
//! | `write` returns a new `Data`, or `None` to end | `write` lends a sample, and `remaining` ends the run |
//! | `TryUpdate`, `TryRead`, `TryWrite` | `update` returns a `Result` |
//! | `multiplex`, unbounded links | Link an output again; channels are sized for you |
//! | `Left<U>`, `Right<U>`, `#[alias]` | `[U as V]` |
//! | `Sys` and its traits | A function |
//! | `Integrator` subtracts `g·u` | It adds; give it a negative gain |
//! | `Average` starts with 0, then a window that is one sample too long | It starts with the first sample, and later windows are equal |
//! | `Signals` counts steps, and its noise is unseeded | `Wave` takes seconds and a seed |

pub mod clients;

mod client;
#[cfg(feature = "export")]
mod export;
mod handle;
mod layout;
mod machine;
mod mission;
mod network;
mod node;
mod outcome;
mod persist;
mod ring;
mod run;
mod signal;

pub use client::{ClientError, Read, Step, Update, Write};
pub use handle::{Actor, Input, Output};
pub use machine::Executor;
/// Derives [`Signal`](trait@Signal) for a unit struct.
pub use merlin_macros::Signal;
/// Wires clients into a [`Network`].
///
/// The script names the network, then lists flows. A flow is a period and a chain, and ends with
/// a semicolon: `10: controller[Torque]! -> plant[Angle]$angles -> sensor;`.
///
/// | In a chain | Meaning |
/// |---|---|
/// | `plant` | A variable that holds a client. It is added under that name, and afterwards holds its [`Actor`] |
/// | `{mount.drive}` | An [`Actor`], [`Input`] or [`Output`] that is already in the network |
/// | `[Angle]` | The output that the link carries |
/// | `[Angle as Measured]` | The same, [under another name](Output::alias) |
/// | `!`, `!(0.0)` | [Bootstraps](Output::bootstrap) the link, [with a sample](Output::bootstrap_with) if given |
/// | `$`, `$angles` | [Logs](Network::log) what the link carries, and binds the logger to a variable if named |
/// | `-> _` | [Ignores](Network::ignore) the output |
///
/// An actor's input period is that of the first flow in which it reads, and its output period that
/// of the first in which it writes. Every link runs at the period of its flow, with a
/// [sampler](Network::resample) at either end that has another.
///
/// A period is a literal or a `u64` constant.
pub use merlin_macros::actorscript;
pub use mission::{Installed, Persistent};
pub use network::{CheckError, Network, NetworkProblem};
pub use outcome::{ClientFailure, Outcome, RunError};
pub use persist::{Persist, Transient};
pub use run::{Ready, Running};
pub use signal::Signal;
