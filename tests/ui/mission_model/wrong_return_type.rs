use merlin_core::prelude::*;

struct Mission;

#[mission_model]
impl Mission {
    fn new(_: &mut Builder) -> Option<Self> {
        None
    }
}

fn main() {}
