//! Missions and their subsystems: what `#[mission_model]` implements.

pub(crate) mod directive;
mod layout;
pub(crate) mod mission;
mod scope;

pub(crate) use directive::Registration;
#[doc(hidden)]
pub use layout::Subsystem;
pub(crate) use mission::must_be_declared;
pub(crate) use scope::Scope;

use crate::activity::Failure;
use crate::builder::Builder;
use crate::parameters::Parameters;

/// A mission, or a subsystem that missions can include. Implemented by `#[mission_model]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a mission model or a subsystem",
    note = "put `#[mission_model]` on the `impl` block that holds its `new`"
)]
pub trait MissionModel: Sized + 'static {
    /// What plans can set about it, or `()`.
    type Configuration: Parameters;
    /// The name that picks it among several models in one program.
    const NAME: &'static str;

    /// Declares its resources and daemons.
    fn build(model: &mut Builder, configuration: &Self::Configuration) -> Result<Self, Failure>;

    /// The fields whose activities it offers too.
    #[doc(hidden)]
    fn subsystems() -> Vec<Subsystem>;
}
