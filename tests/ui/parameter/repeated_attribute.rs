use merlin_core::prelude::*;

#[configuration]
struct Config {
    #[parameter(default)]
    #[parameter(unit = "W")]
    power: f64,
}

fn main() {}
