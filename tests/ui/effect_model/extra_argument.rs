use merlin_core::prelude::*;

struct Mission;

#[activity_type]
struct Warm;

#[effect_model]
impl Warm {
    async fn run(&self, _: &Mission, _power: f64) {}
}

fn main() {}
