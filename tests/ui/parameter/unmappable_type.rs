use merlin_core::prelude::*;

struct Target;

struct Mission;

#[activity_type]
struct Warm {
    #[parameter]
    target: Target,
}

#[effect_model]
impl Warm {
    fn run(&self, _: &Mission) {}
}

fn main() {}
