use merlin_core::prelude::*;

struct Config {
    #[parameter]
    power: f64,
}

fn main() {}
