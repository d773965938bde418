use merlin_core::prelude::*;

#[configuration]
struct Config {
    #[parameter]
    low: i32,
    #[parameter]
    high: i32,
    scratch: i32,
}

#[validations]
impl Config {
    #[validation("negative", subjects(scratch))]
    fn positive(&self) -> bool {
        self.scratch > 0
    }
}

fn main() {}
