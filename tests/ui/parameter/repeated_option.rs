use merlin_core::prelude::*;

#[configuration]
struct Config {
    #[parameter(unit = "W", unit = "kW")]
    power: f64,
}

fn main() {}
