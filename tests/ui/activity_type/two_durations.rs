use merlin_core::prelude::*;

struct Mission;

#[activity_type(duration = 1.hours(), max_duration = 2.hours())]
struct Warm;

#[effect_model]
impl Warm {
    fn run(&self, _: &Mission) {}
}

fn main() {}
