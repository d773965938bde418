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

#[constraint(name = "PWR-1")]
fn reserve(_: &Mission, _: &Run) -> bool {
    true
}

fn main() {
    let _ = |mission: Mission| mission.charge;
}
