use merlin_actors::{Actor, Network, Update};
use merlin_core::time::TimeUnits;

struct Wheel;

impl Update for Wheel {
    type Inputs = ();
    type Outputs = ();
}

fn main() {
    let _: Actor<_> = Network::persistent(1.seconds()).add("wheel", Wheel);
}
