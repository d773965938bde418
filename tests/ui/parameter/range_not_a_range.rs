use merlin_core::prelude::*;

#[configuration]
struct Config {
    #[parameter(range = 100.0)]
    power: f64,
}

fn main() {}
