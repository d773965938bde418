use merlin_core::prelude::*;

#[auto_value_mapper]
enum Mode {
    Off,
}

#[configuration]
struct Config {
    mode: Mode,
}

fn main() {}
