use merlin_core::prelude::*;

struct Mission;

#[activity_type(no_effects_on = Mission)]
struct Mark;

#[effect_model]
impl Mark {
    fn run(&self, _: &Mission) {}
}

fn main() {}
