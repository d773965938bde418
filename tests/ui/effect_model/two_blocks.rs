use merlin_core::prelude::*;

struct Mission;

#[activity_type]
struct Warm;

#[effect_model]
impl Warm {
    fn run(&self, _: &Mission) {}
}

#[effect_model]
impl Warm {
    fn run(&self, _: &Mission) {}
}

fn main() {}
