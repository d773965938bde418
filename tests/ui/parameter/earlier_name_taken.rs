use merlin_core::prelude::*;

#[configuration]
struct Config {
    #[parameter(earlier_names("rate"))]
    speed: f64,
    #[parameter]
    rate: f64,
}

fn main() {}
