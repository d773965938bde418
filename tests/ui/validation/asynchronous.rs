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
    #[validation("too low")]
    async fn ordered(&self) -> bool {
        true
    }
}

fn main() {}
