use merlin_core::prelude::*;

struct Target;

#[configuration]
struct Config {
    #[parameter(default)]
    targets: Vec<Target>,
}

fn main() {}
