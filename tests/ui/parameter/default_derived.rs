use merlin_core::prelude::*;

#[configuration]
#[derive(Default)]
struct Config {
    #[parameter(default = 40.0)]
    power: f64,
}

fn main() {}
