use merlin_core::prelude::*;

#[configuration]
struct Config {
    #[parameter(rename = "")]
    power: f64,
}

fn main() {}
