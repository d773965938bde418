//! How Rust values appear in plans and results.
//!
//! A [`ValueMapper`] gives a type's [`Schema`], writes it to an [`Encoder`] and reads it back from
//! a [`Value`], all in Aerie's wire forms.

mod collections;
pub(crate) mod earlier_names;
pub(crate) mod error;
pub(crate) mod fields;
pub(crate) mod foreign;
mod mapper;
pub(crate) mod nested;
pub(crate) mod non_finite;
pub(crate) mod notice;
pub(crate) mod origin;
mod printable;
pub(crate) mod restoring;
mod scalars;
mod schema;
mod serde;
mod tree;
mod wrappers;

pub use error::{DecodeError, DecodeProblem, DecodeProblemKind, did_you_mean};
use fields::Fields;
pub use foreign::ForeignMapper;
pub use mapper::{AnyValue, Encoder, ValueMapper};
pub use non_finite::non_finite_path;
pub use printable::printable;
pub use schema::{Schema, Shape};
pub use tree::Value;
