//! Checks that a network on one thread allocates nothing per step, even for `Vec` samples.
//!
//! It is a program of its own because counting would slow the peer, which allocates on every link.

use std::alloc::System;
use std::process::ExitCode;

use merlin_actors::clients::{Average, Generator, Iir, MatrixGain, Pid, Sum, Wave};
use merlin_actors::{Executor, Network, Signal, actorscript};
use merlin_core::time::TimeUnits;
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

#[derive(Signal)]
#[signal(data = Vec<f64>)]
struct Forward;

#[derive(Signal)]
#[signal(data = Vec<f64>)]
struct Back;

fn allocations(steps: i64) -> usize {
    let region = Region::new(ALLOCATOR);
    let target = Generator::new([Wave::constant(1.0), Wave::ramp(0.0, 1.0)]);
    let (compare, sensor) = (Sum::<(Forward, Back), _>::new([1.0, -1.0]), Average::new());
    let (controller, mixer) = (Pid::new(0.1, 1.0, 0.0), MatrixGain::new([[1.0, 0.1], [0.1, 1.0]]));
    let plant = Iir::new([0.1], [-0.9]);
    let mut network = Network::new(1.milliseconds());
    actorscript! { network;
        1: target[Forward] -> compare[Forward] -> sensor;
        10: sensor[Forward] -> controller[Forward] -> mixer;
        1: mixer[Forward] -> plant[Back]!(vec![0.0; 2]) -> compare;
    }
    let ready = network.check().expect("the network is sound").executor(Executor::OneThread);
    ready.run_for(steps.milliseconds()).wait().expect("no client fails");
    region.change().allocations + region.change().reallocations
}

fn main() -> ExitCode {
    let (short, long) = (allocations(100_000), allocations(1_000_000));
    println!("allocations: {short} in 100,000 steps, {long} in 1,000,000");
    // Links grow with the block, whose size follows the clock, so the counts need not be equal.
    if long <= 2 * short { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
