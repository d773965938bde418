use merlin_core::prelude::*;

struct Mission {
    charge: Counter<f64>,
}

#[mission_model]
impl Mission {
    fn new(model: &mut Builder) -> Self {
        Self { charge: model.counter("charge", 1.0) }
    }
}

#[constraint]
fn reserve(mission: &Mission) -> bool {
    mission.charge.get() > 0.3
}

fn main() {
    let _ = |mission: Mission| mission.charge;
}
