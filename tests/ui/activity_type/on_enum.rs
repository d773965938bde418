use merlin_core::prelude::*;

struct Mission;

#[activity_type]
enum Warm {
    Slow,
    Fast,
}

#[effect_model]
impl Warm {
    fn run(&self, _: &Mission) {}
}

fn main() {}
