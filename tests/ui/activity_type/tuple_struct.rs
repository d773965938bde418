use merlin_core::prelude::*;

struct Mission;

#[activity_type]
struct Warm(f64);

#[effect_model]
impl Warm {
    fn run(&self, _: &Mission) {}
}

fn main() {}
