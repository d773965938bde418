use merlin_core::prelude::*;

#[mission_model]
struct Mission;

fn main() {}
