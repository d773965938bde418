use merlin_core::prelude::*;

#[configuration]
struct Config {
    #[value(unit = "W")]
    power: f64,
}

fn main() {}
