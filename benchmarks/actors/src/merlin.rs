//! The three networks in `merlin-actors`, with its default executor.

use merlin_actors::{Actor, ClientError, Network, Read, Signal, Step, Update, Write, actorscript};
use merlin_core::time::TimeUnits;

use crate::clients::{
    Difference, Filter, FirstOrder, Integral, Product, Rule, Sink, Source, Tally, gains,
};

#[derive(Signal)]
pub struct Scalar;
#[derive(Signal)]
pub struct Measured;
#[derive(Signal)]
#[signal(data = Vec<f64>)]
pub struct Vector;
#[derive(Signal)]
#[signal(data = Vec<f64>)]
pub struct Part<const N: usize>;

pub fn chain(steps: u64) -> Tally {
    let mut network = Network::new(1.milliseconds());
    let source: Actor<_> = network.add("source", Source { left: steps, output: 0.0 });
    let mut last = source.output(Scalar);
    for (stage, gain) in gains().enumerate() {
        let gain: Actor<_> = network.add(&format!("gain {stage}"), gain);
        network.link(last, gain);
        last = gain.output(Scalar);
    }
    let sink: Actor<_> = network.add("sink", Sink::<1>::new(steps));
    network.link(last, sink);
    finish(network, sink)
}

pub fn control_loop(steps: u64) -> Tally {
    let mut network = Network::new(1.milliseconds());
    let (source, error) = (Source { left: steps, output: 0.0 }, Difference::default());
    let (controller, plant) = (Filter::new(Integral), Filter::new(FirstOrder));
    let sink = Sink::<1>::new(steps);
    actorscript! { network;
        1: source[Scalar] -> error;
        10: error[Scalar] -> controller;
        1: controller[Scalar] -> plant[Scalar as Measured]! -> error;
        1: plant[Scalar]! -> sink;
    }
    finish(network, sink)
}

pub fn heavy(steps: u64) -> Tally {
    let mut network = Network::new(1.milliseconds());
    let (source, sink) = (Source { left: steps, output: Vec::new() }, Sink::<4>::new(steps));
    let (a, b) = (Product::<0>::new(), Product::<1>::new());
    let (c, d) = (Product::<2>::new(), Product::<3>::new());
    actorscript! { network;
        1: source[Vector] -> a[Part<0>] -> sink;
        1: source[Vector] -> b[Part<1>] -> sink;
        1: source[Vector] -> c[Part<2>] -> sink;
        1: source[Vector] -> d[Part<3>] -> sink;
    }
    finish(network, sink)
}

fn finish<const N: usize>(network: Network, sink: Actor<Sink<N>>) -> Tally {
    network.check().expect("the network is sound").run().wait().expect("no client fails")[sink]
        .tally
}

macro_rules! update {
    ([$($generics:tt)*] $client:ty: $inputs:ty => $outputs:ty $(, $left:ident)?) => {
        impl<$($generics)*> Update for $client {
            type Inputs = $inputs;
            type Outputs = $outputs;

            fn update(&mut self, _: Step) -> Result<(), ClientError> {
                self.step();
                Ok(())
            }

            $(fn remaining(&self) -> Option<u64> {
                Some(self.$left)
            })?
        }
    };
}

update!([] Source<f64>: () => (Scalar,), left);
update!([] Source<Vec<f64>>: () => (Vector,), left);
update!([R: Rule] Filter<R>: (Scalar,) => (Scalar,));
update!([] Difference: (Scalar, Measured) => (Scalar,));
update!([] Sink<1>: (Scalar,) => ());
update!([] Sink<4>: (Part<0>, Part<1>, Part<2>, Part<3>) => ());

impl<const N: usize> Update for Product<N> {
    type Inputs = (Vector,);
    type Outputs = (Part<N>,);
}

macro_rules! write_output {
    ($([$($generics:tt)*] $client:ty: $signal:ty;)*) => {$(
        impl<$($generics)*> Write<$signal> for $client {
            fn write(&self) -> &<$signal as Signal>::Data {
                &self.output
            }
        }
    )*};
}

write_output! {
    [] Source<f64>: Scalar;
    [] Source<Vec<f64>>: Vector;
    [R] Filter<R>: Scalar;
    [] Difference: Scalar;
    [const N: usize] Product<N>: Part<N>;
}

impl<R> Read<Scalar> for Filter<R> {
    fn read(&mut self, sample: &f64) {
        self.input = *sample;
    }
}

impl Read<Scalar> for Difference {
    fn read(&mut self, sample: &f64) {
        self.reference = *sample;
    }
}

impl Read<Measured> for Difference {
    fn read(&mut self, sample: &f64) {
        self.measured = *sample;
    }
}

impl<const N: usize> Read<Vector> for Product<N> {
    fn read(&mut self, sample: &Vec<f64>) {
        self.multiply(sample);
    }
}

impl Read<Scalar> for Sink<1> {
    fn read(&mut self, sample: &f64) {
        self.inputs[0] = *sample;
    }
}

impl<const N: usize> Read<Part<N>> for Sink<4> {
    fn read(&mut self, sample: &Vec<f64>) {
        self.inputs[N] = sample.iter().sum();
    }
}
