use merlin_core::prelude::*;

#[activity_type]
struct Warm;

fn main() {}
