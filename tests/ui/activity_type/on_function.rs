use merlin_core::prelude::*;

#[activity_type]
fn warm() {}

fn main() {}
