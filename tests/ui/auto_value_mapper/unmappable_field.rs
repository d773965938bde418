use merlin_core::prelude::*;

struct Target;

#[auto_value_mapper]
enum Command {
    Stop,
    Point { at: Target },
}

fn main() {}
