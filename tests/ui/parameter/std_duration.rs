use merlin_core::prelude::*;

#[configuration]
struct Config {
    #[parameter]
    hold: std::time::Duration,
}

fn main() {}
