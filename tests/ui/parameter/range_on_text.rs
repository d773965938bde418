use merlin_core::prelude::*;

#[configuration]
struct Config {
    #[parameter(range = 1..5)]
    label: String,
}

fn main() {}
