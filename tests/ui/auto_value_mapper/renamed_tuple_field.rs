use merlin_core::prelude::*;

#[auto_value_mapper]
struct Point(#[value(rename = "x")] f64, f64);

fn main() {}
