use merlin_core::prelude::*;

struct Mission;

#[activity_type(duration = self.power)]
struct Warm {
    #[parameter]
    power: f64,
}

#[effect_model]
impl Warm {
    fn run(&self, _: &Mission) {}
}

fn main() {}
