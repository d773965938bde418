use merlin_core::prelude::*;

#[configuration]
struct Config {
    #[parameter(default = 40)]
    power: f64,
}

fn main() {}
