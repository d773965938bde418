use merlin_core::prelude::*;

struct Mission;

#[mission_model]
impl Mission {
    fn new(_: &Builder) -> Self {
        Self
    }
}

fn main() {}
