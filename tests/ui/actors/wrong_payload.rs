use merlin_actors::clients::Source;
use merlin_actors::{Actor, Network, Signal};
use merlin_core::time::TimeUnits;

#[derive(Signal)]
struct Angle;

#[derive(Signal)]
#[signal(data = Vec<f64>)]
struct Angles;

fn main() {
    let mut network = Network::new(1.seconds());
    let source: Actor<_> = network.add("source", Source::new([1.0]));
    network.ignore(source.output(Angle).alias(Angles));
}
