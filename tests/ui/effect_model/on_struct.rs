use merlin_core::prelude::*;

#[effect_model]
struct Warm;

fn main() {}
