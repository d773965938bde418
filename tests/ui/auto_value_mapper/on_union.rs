use merlin_core::prelude::*;

#[auto_value_mapper]
union Bits {
    int: u32,
    real: f32,
}

fn main() {}
