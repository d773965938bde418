use merlin_core::prelude::*;

#[auto_value_mapper(skip_derive(Display))]
struct Report;

fn main() {}
