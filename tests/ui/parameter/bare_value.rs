use merlin_core::prelude::*;

#[configuration]
struct Config {
    #[parameter(40.0)]
    power: f64,
}

fn main() {}
