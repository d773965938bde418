use merlin_core::prelude::*;

struct Mission;

#[activity_type]
struct Warm;

#[effect_model]
impl Warm {
    fn run(&self, _: &Mission) {
        delay(1.hours()).await;
    }
}

fn main() {}
