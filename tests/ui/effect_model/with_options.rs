use merlin_core::prelude::*;

struct Mission;

#[activity_type]
struct Warm;

#[effect_model(duration = 1.hours())]
impl Warm {
    fn run(&self, _: &Mission) {}
}

fn main() {}
