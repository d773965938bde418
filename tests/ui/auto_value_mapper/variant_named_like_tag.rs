use merlin_core::prelude::*;

#[auto_value_mapper(rename_all = "lowercase")]
enum Filter {
    All,
    Kind(String),
}

fn main() {}
