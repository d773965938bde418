use merlin_core::prelude::*;

#[configuration]
struct Config;

struct Mission;

#[mission_model]
impl Mission {
    fn new(_: &mut Builder, _: Config) -> Self {
        Self
    }
}

fn main() {}
