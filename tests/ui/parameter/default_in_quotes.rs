use merlin_core::prelude::*;

#[configuration]
struct Config {
    #[parameter(default = "1h")]
    hold: Duration,
}

fn main() {}
