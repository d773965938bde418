use merlin_actors::{Signal, Update};

#[derive(Signal)]
struct Torque;

struct Wheel;

impl Update for Wheel {
    type Inputs = (Torque,);
    type Outputs = ();
}

fn main() {}
