//! Simulates plans against mission models written with [`merlin_core`].

mod cli;
mod output_file;
pub mod plan;
pub mod table;

pub use cli::main;
pub use output_file::OutputFile;
