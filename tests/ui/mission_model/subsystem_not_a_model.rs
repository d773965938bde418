use merlin_core::prelude::*;

struct Power;

struct Mission {
    power: Power,
}

#[mission_model(subsystems(power: Power))]
impl Mission {
    fn new(_: &mut Builder) -> Self {
        Self { power: Power }
    }
}

fn main() {}
