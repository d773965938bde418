use merlin_core::prelude::*;

struct Mission;

#[activity_type(subsytem = "thermal")]
struct Warm;

#[effect_model]
impl Warm {
    fn run(&self, _: &Mission) {}
}

fn main() {}
