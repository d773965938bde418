//! `actorscript!` and sub-systems.

use merlin_actors::clients::{Gain, Integrator, Sum};
use merlin_actors::{Input, Output, actorscript};

use super::*;

#[test]
fn a_flow_runs_at_its_period_even_between_faster_actors() {
    const SLOW: u64 = 2;
    let mut network = network();
    let (source, adder) = (count_to(4), Sum::<(X, Y), _>::new([1.0, 100.0]));
    actorscript! { network;
        1: source[X] -> adder[Z]$sums;
        SLOW: source[X as Y]$slow -> adder;
    }
    let outcome = finish(network, Executor::Automatic);
    assert_eq!(outcome[sums].samples(), [101.0, 102.0, 303.0, 304.0]);
    assert_eq!(outcome[slow].samples(), [1.0, 3.0]);
    assert!(outcome[slow].times().eq([0.seconds(), 2.milliseconds()]));
}

#[test]
fn an_actor_takes_its_periods_from_its_first_flows() {
    let mut network = network();
    let (source, sum) = (count_to(4), Integrator::new(1.0));
    actorscript! { network;
        2: source[X] -> sum;
        4: sum[Y]$sums;
        1: sum[Y] -> _;
    }
    let _: (Actor<_, 2, 2>, Actor<_, 2, 4>) = (source, sum);
    assert_eq!(finish(network, Executor::Automatic)[sums].samples(), [1.0, 6.0]);
}

/// Multiplies by two to the power of `depth`, in sub-systems nested that deep.
pub(super) fn doubler(network: &mut Network, depth: u32) -> (Input<X>, Output<X>) {
    network.subsystem("doubler", |network| {
        let gain: Actor<_> = network.add("gain", Gain::new(2.0));
        if depth == 1 {
            return (gain.input(X), gain.output(X));
        }
        let (input, output) = doubler(network, depth - 1);
        actorscript! { network;
            1: {gain}[X] -> {input};
        }
        (gain.input(X), output)
    })
}

#[test]
fn subsystems_nest_and_add_no_delay() {
    let mut network = network();
    let (input, output) = doubler(&mut network, 3);
    let source = count_to(3);
    actorscript! { network;
        1: source[X] -> {input};
        1: {output}$plain;
        1: {output}[as Y]!$late;
    }
    let outcome = finish(network, Executor::Automatic);
    assert_eq!(outcome[plain].samples(), [8.0, 16.0, 24.0]);
    assert_eq!(outcome[late].samples(), [0.0, 8.0, 16.0, 24.0]);
}
