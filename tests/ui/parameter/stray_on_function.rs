use merlin_core::prelude::*;

#[parameter]
fn power() {}

fn main() {}
