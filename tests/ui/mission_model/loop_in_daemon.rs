use merlin_core::prelude::*;

struct Mission;

#[mission_model]
impl Mission {
    fn new(model: &mut Builder) -> Self {
        model.daemon("tick", async |_: &Mission| {
            loop {
                delay(1.hours()).await;
            }
        });
        Self
    }
}

fn main() {}
