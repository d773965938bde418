use merlin_core::prelude::*;

struct Config;

struct Mission;

#[mission_model]
impl Mission {
    fn new(_: &mut Builder, _: &Config) -> Self {
        Self
    }
}

fn main() {}
