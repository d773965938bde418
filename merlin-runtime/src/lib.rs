//! Simulates plans against mission models written with [`merlin_core`].

pub mod plan;
