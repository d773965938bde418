//! Typed multi-rate dataflow for control loops, on its own or inside a mission.
//!
//! A *client* is a struct that implements [`Update`], with [`Read`] for each [`Signal`] that it
//! takes in and [`Write`] for each that it gives out; [`clients`] has the common ones. An [`Actor`]
//! is a client with an input and an output period. A [`Network`] links actors, by hand or through
//! [`actorscript!`], and is then checked, run and waited for.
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
pub use merlin_macros::actorscript;
pub use mission::{Installed, Persistent};
pub use network::{CheckError, Network, NetworkProblem};
pub use outcome::{ClientFailure, Outcome, RunError};
pub use persist::{Persist, Transient};
pub use run::{Ready, Running};
pub use signal::Signal;
