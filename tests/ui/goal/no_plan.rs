use merlin_core::prelude::*;
use merlin_runtime::scheduler::goal;

struct Mission;

#[mission_model]
impl Mission {
    fn new(_: &mut Builder) -> Self {
        Self
    }
}

#[goal]
fn survey(_: &Mission) {}

fn main() {}
