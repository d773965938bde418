use merlin_core::prelude::*;

struct Mission;

#[activity_type(rename_all = "camel")]
struct Warm;

#[effect_model]
impl Warm {
    fn run(&self, _: &Mission) {}
}

fn main() {}
