//! Sample sequences that gmt_dos-actors 12.3 gives for the same networks.

use merlin_actors::actorscript;
use merlin_actors::clients::{
    Average, FirstOrderHold, Integrator, LowPass, Pulse, Sampler, Source, Sum,
};

use super::*;

fn sampler() -> Sampler<X> {
    Sampler::new().starting_at(0.0)
}

fn reals<const N: usize>(whole: [i32; N]) -> [f64; N] {
    whole.map(f64::from)
}

#[test]
fn decimation() {
    assert_eq!(response::<_, 1, 3>(sampler(), 11, false), reals([1, 4, 7, 10]));
    assert_eq!(response::<_, 1, 3>(sampler(), 11, true), reals([0, 3, 6, 9]));
    assert_eq!(response::<_, 1, 3>(Integrator::new(1.0), 11, false), reals([1, 10, 28, 55]));
    assert_eq!(response::<_, 1, 3>(Integrator::new(1.0), 11, true), reals([0, 6, 21, 45]));
    // gmt_dos-actors starts with 0 and 2.5, because it puts the first sample in the second window.
    assert_eq!(response::<_, 1, 3>(Average::new(), 11, false), reals([1, 3, 6, 9]));
    assert_eq!(response::<_, 1, 3>(Average::new(), 11, true), reals([0, 2, 5, 8]));
}

#[test]
fn upsampling() {
    let held = reals([0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3]);
    assert_eq!(response::<_, 3, 1>(sampler(), 3, false), held[3..]);
    assert_eq!(response::<_, 3, 1>(sampler(), 3, true), held);
    let summed = reals([0, 0, 0, 1, 1, 1, 3, 3, 3, 6, 6, 6]);
    assert_eq!(response::<_, 3, 1>(Integrator::new(1.0), 3, false), summed[3..]);
    assert_eq!(response::<_, 3, 1>(Integrator::new(1.0), 3, true), summed);
    assert_eq!(response::<_, 3, 1>(Pulse::new(1), 3, false), reals([1, 0, 0, 2, 0, 0, 3, 0, 0]));
    assert_eq!(
        response::<_, 2, 1>(FirstOrderHold::new(), 3, false),
        [1.0, 1.0, 1.0, 1.5, 2.0, 2.5]
    );
}

#[test]
fn feedback() {
    for executor in EXECUTORS {
        let mut network = network();
        let (reference, integrator) = (Source::new([1.0; 5]), Integrator::new(0.5));
        let error = Sum::<(X, Y), _>::new([1.0, -1.0]);
        actorscript! { network;
            1: reference[X] -> error[Z]$e -> integrator[Y]!$y -> error;
        }
        let outcome = finish(network, executor);
        assert_eq!(outcome[y].samples(), [0.0, 0.5, 0.75, 0.875, 0.9375, 0.96875]);
        assert_eq!(outcome[e].samples(), [1.0, 0.5, 0.25, 0.125, 0.0625]);
        assert_eq!(outcome.steps(), 5);
    }
}

#[test]
fn multi_rate_loop() {
    // After the ninth step come exactly the samples that the bootstrap held back.
    let rows: [(_, &[f64], &[f64]); 3] = [
        (
            "plant",
            &[8.0, 12.5, 14.59375],
            &[0.0, 4.0, 6.0, 7.0, 9.75, 11.125, 11.8125, 13.203125, 13.8984375, 14.24609375],
        ),
        (
            "sampler",
            &[0.0, 8.0, 12.5, 14.59375],
            &[
                0.0,
                0.0,
                0.0,
                4.0,
                6.0,
                7.0,
                9.75,
                11.125,
                11.8125,
                13.203125,
                13.8984375,
                14.24609375,
            ],
        ),
        (
            "controller",
            &[0.0, 8.0, 14.0, 16.75],
            &[0.0, 0.0, 0.0, 4.0, 6.0, 7.0, 10.5, 12.25, 13.125, 14.9375, 15.84375, 16.296875],
        ),
    ];
    for ((bootstrapped, commands, positions), executor) in
        rows.into_iter().flat_map(|row| EXECUTORS.map(|executor| (row, executor)))
    {
        let mut network = network();
        let reference: Actor<_> = network.add("reference", Source::new([16.0; 9]));
        let error: Actor<_> = network.add("error", Sum::<(Z, Y), _>::new([1.0, -1.0]));
        let sampler: Actor<_, 1, 3> = network.add("sampler", sampler());
        let controller: Actor<_, 3, 1> = network.add("controller", Integrator::new(0.5));
        let plant: Actor<_> = network.add("plant", LowPass::new(0.5));
        let (mut e, mut u, mut y) = (sampler.output(X), controller.output(X), plant.output(Y));
        match bootstrapped {
            "sampler" => e = e.bootstrap(),
            "controller" => u = u.bootstrap(),
            _ => y = y.bootstrap(),
        }
        network.link(reference.output(Z), error);
        network.link(error.output(X), sampler);
        network.link(e, controller);
        network.link(u.clone(), plant);
        network.link(y.clone(), error);
        let (u, y) = (network.log(u), network.log(y));

        let outcome = finish(network, executor);
        let held: Vec<_> = commands.iter().flat_map(|&command| [command; 3]).collect();
        assert_eq!(outcome[u].samples(), held, "{bootstrapped}");
        assert_eq!(outcome[y].samples(), positions, "{bootstrapped}");
    }
}

#[test]
fn fan_in_of_two_rates() {
    for executor in EXECUTORS {
        let mut network = network();
        let (a, b) = (count_to(8), Source::new([10.0, 20.0, 30.0]));
        let adder = Sum::<(X, Y), _>::new([1.0, 1.0]);
        actorscript! { network;
            1: a[X] -> adder[Z]$sums;
            2: b[Y] -> adder;
        }
        assert_eq!(finish(network, executor)[sums].samples(), reals([11, 12, 23, 24, 35, 36]));
    }
}

#[test]
fn early_termination() {
    for executor in EXECUTORS.repeat(50) {
        let mut network = network();
        let (source, stage) = (count_to(100), Stage::new(|x, _| Ok(x)).ending_after(3));
        actorscript! { network;
            1: source[X]$side -> stage[X]$after;
        }
        let outcome = finish(network, executor);
        assert_eq!(outcome[after].samples(), reals([1, 2, 3]));
        assert_eq!(outcome[side].samples(), reals([1, 2, 3, 4]));
    }
}
