use merlin_core::prelude::*;

#[activity_type]
struct Warm<T> {
    #[parameter]
    power: T,
}

fn main() {}
