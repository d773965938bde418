use merlin_core::prelude::*;

#[configuration]
struct Config {
    #[parameter(range = 0..=100)]
    power: f64,
}

fn main() {}
