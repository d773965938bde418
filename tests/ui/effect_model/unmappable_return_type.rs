use merlin_core::prelude::*;

struct Report;

struct Mission;

#[activity_type]
struct Warm;

#[effect_model]
impl Warm {
    async fn run(&self, _: &Mission) -> Report {
        Report
    }
}

fn main() {}
