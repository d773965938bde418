use merlin_core::prelude::*;

#[auto_value_mapper(rename_all = "lowercase")]
enum Mode {
    Standby,
    StandBy,
}

fn main() {}
