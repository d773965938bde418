use merlin_core::prelude::*;

#[configuration]
struct Config {
    #[parameter = "watts"]
    power: f64,
}

fn main() {}
