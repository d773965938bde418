use merlin_core::prelude::*;

struct Mission;

#[mission_model]
impl Mission {
    fn build(_: &mut Builder) -> Self {
        Self
    }
}

fn main() {}
