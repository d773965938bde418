use merlin_core::prelude::*;

#[configuration]
struct Config {
    #[parameter(default = "2021-366T00:00:00")]
    epoch: Timestamp,
}

fn main() {}
