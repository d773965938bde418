use merlin_core::prelude::*;

struct Mission;

#[activity_type(duration = self.hodl)]
struct Warm {
    #[parameter]
    hold: Duration,
}

#[effect_model]
impl Warm {
    fn run(&self, _: &Mission) {}
}

fn main() {}
