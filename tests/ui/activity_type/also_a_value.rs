use merlin_core::prelude::*;

struct Mission;

#[activity_type]
#[auto_value_mapper]
struct Warm;

#[effect_model]
impl Warm {
    fn run(&self, _: &Mission) {}
}

fn main() {}
