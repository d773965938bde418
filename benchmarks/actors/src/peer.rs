//! The three networks in `gmt_dos-actors`.

use std::error::Error;

use gmt_dos_actors::framework::model::Task;
use gmt_dos_actors::prelude::*;
use interface::{Data, Read, UniqueIdentifier, Update, Write};
use tokio::runtime::Runtime;

use crate::clients::{
    Difference, Filter, FirstOrder, Gain, Integral, Product, Rule, Sink, Source, Tally, gains,
};

pub enum Scalar {}
pub enum Measured {}
pub enum Vector {}
pub enum Part<const N: usize> {}

impl UniqueIdentifier for Scalar {
    type DataType = f64;
}
impl UniqueIdentifier for Measured {
    type DataType = f64;
}
impl UniqueIdentifier for Vector {
    type DataType = Vec<f64>;
}
impl<const N: usize> UniqueIdentifier for Part<N> {
    type DataType = Vec<f64>;
}

type Actors = Result<Vec<Box<dyn Task>>, Box<dyn Error>>;

pub fn chain(runtime: &Runtime, steps: u64) -> Tally {
    finish(runtime, steps, |mut sink: Terminator<Sink<1>>| {
        let mut source: Initiator<_> = Source { left: steps, output: 0.0 }.into();
        let mut gains: Vec<Actor<_>> = gains().map(Into::into).collect();
        source.add_output().build::<Scalar>().into_input(&mut gains[0])?;
        let mut actors: Vec<Box<dyn Task>> = vec![Box::new(source)];
        while !gains.is_empty() {
            let mut gain = gains.remove(0);
            let output = gain.add_output().build::<Scalar>();
            match gains.first_mut() {
                Some(next) => output.into_input(next)?,
                None => output.into_input(&mut sink)?,
            }
            actors.push(Box::new(gain));
        }
        actors.push(Box::new(sink));
        Ok(actors)
    })
}

pub fn control_loop(runtime: &Runtime, steps: u64) -> Tally {
    finish(runtime, steps, |mut sink: Terminator<Sink<1>>| {
        let mut source: Initiator<_> = Source { left: steps, output: 0.0 }.into();
        let mut error: Actor<_> = Difference::default().into();
        let mut sampler: Actor<_, 1, 10> = Filter::new(Gain(1.0)).into();
        let mut controller: Actor<_, 10, 1> = Filter::new(Integral).into();
        let mut plant: Actor<_> = Filter::new(FirstOrder).into();
        source.add_output().build::<Scalar>().into_input(&mut error)?;
        error.add_output().build::<Scalar>().into_input(&mut sampler)?;
        sampler.add_output().build::<Scalar>().into_input(&mut controller)?;
        controller.add_output().build::<Scalar>().into_input(&mut plant)?;
        let measured = plant.add_output().multiplex(2).bootstrap().build::<Measured>();
        measured.into_input(&mut error).into_input(&mut sink)?;
        Ok(vec_box![source, error, sampler, controller, plant, sink])
    })
}

pub fn heavy(runtime: &Runtime, steps: u64) -> Tally {
    fn product<const N: usize>(
        sink: &mut Terminator<Sink<4>>,
    ) -> Result<Actor<Product<N>>, Box<dyn Error>> {
        let mut product: Actor<_> = Product::new().into();
        product.add_output().build::<Part<N>>().into_input(sink)?;
        Ok(product)
    }

    finish(runtime, steps, |mut sink| {
        let mut source: Initiator<_> = Source { left: steps, output: Vec::new() }.into();
        let (mut a, mut b) = (product::<0>(&mut sink)?, product::<1>(&mut sink)?);
        let (mut c, mut d) = (product::<2>(&mut sink)?, product::<3>(&mut sink)?);
        let vector = source.add_output().multiplex(4).build::<Vector>();
        vector.into_input(&mut a).into_input(&mut b).into_input(&mut c).into_input(&mut d)?;
        Ok(vec_box![source, a, b, c, d, sink])
    })
}

fn finish<const N: usize>(
    runtime: &Runtime,
    steps: u64,
    wire: impl FnOnce(Terminator<Sink<N>>) -> Actors,
) -> Tally {
    runtime.block_on(async {
        let sink = Sink::new(steps).into_arcx();
        let actors = wire(Actor::new(sink.clone())).expect("the links are sound");
        let model = Model::new(actors).quiet().check().expect("the network is sound");
        model.run().wait().await.expect("no client fails");
        sink.lock().await.tally
    })
}

macro_rules! update {
    ($([$($generics:tt)*] $client:ty;)*) => {$(
        impl<$($generics)*> Update for $client {
            fn update(&mut self) {
                self.step();
            }
        }
    )*};
}

update! {
    [R: Rule] Filter<R>;
    [] Difference;
    [const N: usize] Sink<N>;
}

impl<T: Send + Sync> Update for Source<T> {}
impl<const N: usize> Update for Product<N> {}

macro_rules! source {
    ($data:ty, $signal:ty) => {
        impl Write<$signal> for Source<$data> {
            fn write(&mut self) -> Option<Data<$signal>> {
                (self.left > 0).then(|| {
                    self.step();
                    Data::new(self.output.clone())
                })
            }
        }
    };
}

source!(f64, Scalar);
source!(Vec<f64>, Vector);

impl<R: Rule> Read<Scalar> for Filter<R> {
    fn read(&mut self, sample: Data<Scalar>) {
        self.input = *sample;
    }
}

impl<R: Rule, U: UniqueIdentifier<DataType = f64>> Write<U> for Filter<R> {
    fn write(&mut self) -> Option<Data<U>> {
        Some(Data::new(self.output))
    }
}

impl Read<Scalar> for Difference {
    fn read(&mut self, sample: Data<Scalar>) {
        self.reference = *sample;
    }
}

impl Read<Measured> for Difference {
    fn read(&mut self, sample: Data<Measured>) {
        self.measured = *sample;
    }
}

impl Write<Scalar> for Difference {
    fn write(&mut self) -> Option<Data<Scalar>> {
        Some(Data::new(self.output))
    }
}

impl<const N: usize> Read<Vector> for Product<N> {
    fn read(&mut self, sample: Data<Vector>) {
        self.multiply(&sample);
    }
}

impl<const N: usize> Write<Part<N>> for Product<N> {
    fn write(&mut self) -> Option<Data<Part<N>>> {
        Some(Data::new(self.output.clone()))
    }
}

impl<U: UniqueIdentifier<DataType = f64>> Read<U> for Sink<1> {
    fn read(&mut self, sample: Data<U>) {
        self.inputs[0] = *sample;
    }
}

impl<const N: usize> Read<Part<N>> for Sink<4> {
    fn read(&mut self, sample: Data<Part<N>>) {
        self.inputs[N] = sample.iter().sum();
    }
}
