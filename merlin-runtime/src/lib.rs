//! Simulates plans against mission models written with [`merlin_core`].

mod output_file;
pub mod plan;
pub mod table;

pub use output_file::OutputFile;
