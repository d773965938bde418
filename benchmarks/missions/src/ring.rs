//! The `edit` work: each activity passes a value on to the next register of a ring.

use merlin_core::prelude::*;

pub struct Ring {
    registers: Vec<Register<u64>>,
}

#[mission_model]
impl Ring {
    fn new(model: &mut Builder) -> Self {
        Self { registers: (0..50).map(|n| model.register(n.to_string(), 0)).collect() }
    }
}

#[activity_type]
pub struct Mix {
    #[parameter]
    pub k: usize,
    #[parameter]
    pub x: u64,
}

#[effect_model]
impl Mix {
    async fn run(&self, ring: &Ring) {
        let [own, next] = [0, 1].map(|step| ring.registers[(self.k + step) % ring.registers.len()]);
        own.set(own.get().wrapping_add(self.x));
        delay(1.seconds()).await;
        next.set(next.get().wrapping_add(own.get()));
        delay(1.seconds()).await;
        own.set(own.get() ^ (self.x >> 1));
    }
}
