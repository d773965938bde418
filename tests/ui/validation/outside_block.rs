use merlin_core::prelude::*;

#[configuration]
struct Config {
    #[parameter]
    low: i32,
}

impl Config {
    #[validation("too low")]
    fn positive(&self) -> bool {
        self.low > 0
    }
}

fn main() {}
