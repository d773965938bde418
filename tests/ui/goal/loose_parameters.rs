use merlin_core::prelude::*;
use merlin_runtime::scheduler::{Draft, goal};

struct Mission;

#[mission_model]
impl Mission {
    fn new(_: &mut Builder) -> Self {
        Self
    }
}

#[goal]
fn survey(_: &mut Draft<Mission>, _count: u32) {}

fn main() {}
