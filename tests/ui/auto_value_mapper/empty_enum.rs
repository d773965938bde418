use merlin_core::prelude::*;

#[auto_value_mapper]
enum Mode {}

fn main() {}
