use merlin_core::prelude::*;

#[auto_value_mapper]
enum Mode {
    Off,
}

#[configuration]
struct Config {
    #[parameter(default)]
    mode: Mode,
}

fn main() {}
