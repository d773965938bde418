use merlin_core::prelude::*;

#[configuration]
struct Config {
    #[parameter(defualt = 40.0)]
    power: f64,
}

fn _uses_the_default() -> Config {
    Config::default()
}

fn main() {}
