use merlin_core::prelude::*;
use merlin_runtime::scheduler::{Draft, goal};

struct Mission;

#[mission_model]
impl Mission {
    fn new(_: &mut Builder) -> Self {
        Self
    }
}

struct Campaign;

#[goal]
fn survey(_: &mut Draft<Mission>, _: &Campaign) {}

fn main() {}
