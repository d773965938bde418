//! Writes streams of results as files.

mod aerie;
mod causal;
mod dates;
mod json;
mod open_spans;
mod segments;
mod spool;

pub(crate) use aerie::AerieSink;
pub(crate) use dates::day_of_year;
