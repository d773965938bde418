use merlin_core::prelude::*;

#[configuration]
struct Config {
    #[parameter]
    power: f64,
    #[parameter(rename = "power")]
    watts: f64,
}

fn main() {}
