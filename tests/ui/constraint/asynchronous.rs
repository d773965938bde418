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
async fn reserve(_: &Mission, _: &Run<'_>) -> bool {
    true
}

fn main() {
    let _ = |mission: Mission| mission.charge;
}
