use merlin_core::prelude::*;

struct Mission;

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
    #[validation("too low")]
    fn ordered(&self, _: &Mission) -> bool {
        true
    }
}

fn main() {}
