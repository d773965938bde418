use merlin_core::prelude::*;

struct Mission;

#[activity_type]
struct Warm;

#[effect_model]
impl Warm {
    async fn run(&mut self, _: &Mission) {}
}

fn main() {}
