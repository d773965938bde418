use merlin_core::prelude::*;

struct Config;

#[validations]
impl Config {
    #[validation("never")]
    fn fine(&self) -> bool {
        true
    }
}

fn main() {}
