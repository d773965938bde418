use merlin_core::prelude::*;

#[auto_value_mapper(subsystem = "power")]
struct Report;

fn main() {}
