//! How Rust values appear in plans and results.
//!
//! A [`ValueMapper`] gives a type's [`Schema`], writes it to an [`Encoder`] and reads it back from
//! a [`Value`], all in Aerie's wire forms.

mod mapper;
mod schema;
mod serde;
mod tree;

pub use mapper::{AnyValue, DecodeError, Encoder, ValueMapper};
pub use schema::{Schema, Shape};
pub use tree::Value;
