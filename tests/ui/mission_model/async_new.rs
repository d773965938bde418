use merlin_core::prelude::*;

struct Mission;

#[mission_model]
impl Mission {
    async fn new(_: &mut Builder) -> Self {
        Self
    }
}

fn main() {}
