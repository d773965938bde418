//! Behaviour of the whole workspace, through its public API: one module per topic.
mod actors;
mod engine;
mod faults;
mod naive;
mod parameters;
mod plans;
mod probe_plans;
mod resimulation;
mod saved_states;
mod sweeps;
mod tables;

mod algebra;
mod command_line;
mod composition;
mod constraints;
mod diagnostics;
mod explain;
mod macro_hygiene;
mod model_commands;
mod orbiter;
mod report;
mod resources;
mod rover;
mod testing;
mod time_text;
mod values;
