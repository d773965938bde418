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
fn reserve(mission: &Mission, run: &Run) -> Option<f64> {
    run.real(mission.charge).at(Duration::ZERO)
}

fn main() {
    let _ = |mission: Mission| mission.charge;
}
