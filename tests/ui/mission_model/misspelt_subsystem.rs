use merlin_core::prelude::*;

struct Heater;

#[mission_model]
impl Heater {
    fn new(_: &mut Builder) -> Self {
        Self
    }
}

struct Mission {
    left: Heater,
    right: Heater,
}

#[mission_model(subsystems(lefft: Heater))]
impl Mission {
    fn new(_: &mut Builder) -> Self {
        Self { left: Heater, right: Heater }
    }
}

fn main() {}
