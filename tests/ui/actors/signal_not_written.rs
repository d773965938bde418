use merlin_actors::clients::Source;
use merlin_actors::{Actor, Network, Signal};
use merlin_core::time::TimeUnits;

#[derive(Signal)]
struct Angle;

#[derive(Signal)]
struct Torque;

fn main() {
    let mut network = Network::new(1.seconds());
    let source: Actor<_> = network.add("source", Source::<Angle>::new([1.0]));
    network.ignore(source.output(Torque));
}
