use merlin_core::prelude::*;

#[configuration(default)]
struct Config {
    #[parameter(default = 1)]
    count: u8,
}

impl Default for Config {
    fn default() -> Self {
        Self { count: 2 }
    }
}

fn main() {}
