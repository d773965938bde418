//! Behaviour of the whole workspace, through its public API: one module per topic.
mod parameters;
mod plans;
mod tables;

mod algebra;
mod command_line;
mod time_text;
mod values;
