use merlin_core::prelude::*;

#[auto_value_mapper]
struct Report {
    #[parameter]
    energy: f64,
}

fn main() {}
