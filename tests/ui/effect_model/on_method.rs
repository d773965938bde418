use merlin_core::prelude::*;

struct Mission;

#[activity_type]
struct Warm;

impl Warm {
    #[effect_model]
    async fn run(&self, _: &Mission) {}
}

fn main() {}
