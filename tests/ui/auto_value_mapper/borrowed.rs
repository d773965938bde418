use merlin_core::prelude::*;

#[auto_value_mapper]
struct Report<'a> {
    text: &'a str,
}

fn main() {}
