use merlin_core::prelude::*;

#[auto_value_mapper]
struct Report {
    #[value(default = 1.0)]
    energy: f64,
}

fn main() {}
