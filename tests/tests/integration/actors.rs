//! `merlin-actors`.

mod export;
mod flowcharts;
mod life_cycle;
mod mission;
mod random_graphs;
mod saving;
mod script;
mod stock;
mod tables;
mod thermal;
mod wiring;

use std::num::NonZero;

use merlin_actors::clients::Source;
use merlin_actors::{
    Actor, ClientError, Executor, Network, Outcome, Read, Signal, Step, Update, Write,
};
use merlin_core::time::TimeUnits;

#[derive(Signal)]
struct X;
#[derive(Signal)]
struct Y;
#[derive(Signal)]
struct Z;
#[derive(Signal)]
#[signal(data = Vec<f64>)]
struct Row;

const EXECUTORS: [Executor; 3] =
    [Executor::Automatic, Executor::OneThread, Executor::Threads(NonZero::new(3).unwrap())];

fn network() -> Network {
    Network::new(1.milliseconds())
}

fn finish(network: Network, executor: Executor) -> Outcome {
    network.check().unwrap().executor(executor).run().wait().unwrap()
}

/// Plays 1, 2, .., `last`.
fn count_to<U: Signal<Data = f64>>(last: u32) -> Source<U> {
    Source::new((1..=last).map(f64::from))
}

/// What a client writes when it is fed 1, 2, .., `last`, which every executor must agree on.
fn response<C, const IN: u64, const OUT: u64>(client: C, last: u32, bootstrap: bool) -> Vec<f64>
where
    C: Update<Inputs = (X,), Outputs = (X,)> + Clone,
{
    let [automatic, alone, together] = EXECUTORS.map(|executor| {
        let mut network = network();
        let source: Actor<_, IN> = network.add("source", count_to(last));
        let client: Actor<_, IN, OUT> = network.add("client", client.clone());
        network.link(source.output(X), client);
        let output = client.output(X);
        let log = network.log(if bootstrap { output.bootstrap() } else { output });
        finish(network, executor)[log].samples().to_vec()
    });
    assert_eq!((&automatic, &alone), (&together, &together));
    automatic
}

/// Passes `X` on through a closure, and ends the run after a number of updates if given one.
struct Stage<F> {
    rule: F,
    updates: Option<u64>,
    sample: f64,
}

impl<F: FnMut(f64, Step) -> Result<f64, ClientError>> Stage<F> {
    fn new(rule: F) -> Self {
        Self { rule, updates: None, sample: 0.0 }
    }

    fn ending_after(self, updates: u64) -> Self {
        Self { updates: Some(updates), ..self }
    }
}

impl<F: FnMut(f64, Step) -> Result<f64, ClientError> + Send + 'static> Update for Stage<F> {
    type Inputs = (X,);
    type Outputs = (X,);

    fn update(&mut self, step: Step) -> Result<(), ClientError> {
        self.updates = self.updates.map(|updates| updates - 1);
        self.sample = (self.rule)(self.sample, step)?;
        Ok(())
    }

    // It gives the least notice that a client can.
    fn remaining(&self) -> Option<u64> {
        self.updates.map(|updates| updates.min(1))
    }
}

impl<F> Read<X> for Stage<F> {
    fn read(&mut self, sample: &f64) {
        self.sample = *sample;
    }
}

impl<F> Write<X> for Stage<F> {
    fn write(&self) -> &f64 {
        &self.sample
    }
}
