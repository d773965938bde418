use merlin_actors::clients::{Sampler, Source};
use merlin_actors::{Actor, Network, Signal};
use merlin_core::time::TimeUnits;

#[derive(Signal)]
struct Angle;

fn main() {
    let mut network = Network::new(1.seconds());
    let source: Actor<_, 1> = network.add("source", Source::new([1.0]));
    let slow: Actor<_, 10> = network.add("slow", Sampler::new());
    network.link(source.output(Angle), slow);
}
