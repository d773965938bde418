//! What generated code calls. None of it is public API.

pub use inventory;

pub use crate::value::fields::{Fields, TAG, tagged, variant};
