use merlin_actors::clients::{Gain, Source};
use merlin_actors::{Network, Signal, actorscript};
use merlin_core::time::TimeUnits;

#[derive(Signal)]
struct Angle;

#[derive(Signal)]
struct Torque;

fn main() {
    let mut network = Network::new(1.seconds());
    let (source, gain) = (Source::new([1.0]), Gain::<Torque, Torque>::new(2.0));
    actorscript! { network;
        1: source[Angle] -> gain;
    }
}
