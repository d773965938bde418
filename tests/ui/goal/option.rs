use merlin_core::prelude::*;
use merlin_runtime::scheduler::{Draft, goal};

struct Mission;

#[mission_model]
impl Mission {
    fn new(_: &mut Builder) -> Self {
        Self
    }
}

#[goal(priority = 1)]
fn survey(_: &mut Draft<Mission>) {}

fn main() {}
