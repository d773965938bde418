use merlin_core::prelude::*;

struct Warm;

#[effect_model]
impl Default for Warm {
    fn default() -> Self {
        Self
    }
}

fn main() {}
