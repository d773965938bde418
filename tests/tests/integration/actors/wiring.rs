//! Links, bootstraps and the check.

use std::sync::atomic::{AtomicUsize, Ordering};

use merlin_actors::clients::{Function, Gain, Integrator, Sampler, Sum};
use merlin_actors::{NetworkProblem, actorscript};

use super::*;

#[test]
fn the_check_names_the_actors_of_a_loop_without_a_bootstrap() {
    let mut network = network();
    let (source, sum) = (count_to(3), Sum::<(X, Y), _>::new([1.0, 1.0]));
    let (inside, outside) = (Gain::new(1.0), Gain::new(1.0));
    actorscript! { network;
        1: source[X] -> sum[Z] -> inside[Y] -> sum;
        1: sum[Z] -> outside[Z]$;
    }
    assert_eq!(
        network.check().unwrap_err().to_string(),
        "the network cannot run:\n- the loop through `sum`, `inside` has no bootstrap"
    );
}

#[test]
fn the_check_lists_every_problem() {
    let mut network = Network::new(0.seconds());
    let source: Actor<_> = network.add("source", count_to(3));
    let sum: Actor<_> = network.add("sum", Sum::<(X, Y), Z>::new([1.0, 1.0]));
    let twin: Actor<_> = network.add("sum", count_to(3));
    network.link(source.output(X), sum);
    network.link(twin.output(X), sum);
    assert_eq!(
        network.check().unwrap_err().to_string(),
        "the network cannot run:
- the base step must be at least one microsecond
- two actors are named `sum`
- the input `X` of `sum` has more than one link
- nothing is linked to the input `Y` of `sum`
- nothing reads the output `Z` of `sum`; link, log or ignore it"
    );
}

#[test]
fn a_bootstrap_with_nothing_to_send_is_refused() {
    let mut network = network();
    let (source, sampler, gain) = (Source::new([vec![1.0]]), Sampler::new(), Gain::new(1.0));
    actorscript! { network;
        1: source[Row] -> sampler[Row]! -> gain[Row]!$;
    }
    let problem =
        |actor: &str| NetworkProblem::NoInitialSample { actor: actor.into(), signal: "Row".into() };
    assert_eq!(network.check().unwrap_err().problems(), [problem("sampler"), problem("gain")]);
}

#[test]
fn a_bootstrap_that_would_fill_the_memory_is_refused() {
    let mut network = network();
    let source: Actor<_, { 1 << 30 }, 1> = network.add("source", count_to(1));
    network.log(source.output(X).bootstrap_with(0.0));
    assert_eq!(
        network.check().unwrap_err().problems(),
        [NetworkProblem::LongBootstrap("source".into())]
    );
}

#[test]
fn each_link_of_an_output_has_a_bootstrap_of_its_own() {
    let mut network = network();
    let (source, sum) = (count_to(11), Integrator::new(1.0));
    actorscript! { network;
        1: source[X] -> sum;
        3: sum[Y]$plain;
        3: sum[Y]!$from_state;
        3: sum[Y]!(-1.0)$from_sample;
    }
    let outcome = finish(network, Executor::Automatic);
    assert_eq!(outcome[plain].samples(), [1.0, 10.0, 28.0, 55.0]);
    assert_eq!(outcome[from_state].samples(), [0.0, 6.0, 21.0, 45.0]);
    assert_eq!(outcome[from_sample].samples(), [-1.0, 6.0, 21.0, 45.0]);
}

#[test]
fn a_decimator_with_both_kinds_of_link_uses_no_future_sample() {
    for executor in EXECUTORS {
        let mut network = network();
        let (source, slow) = (count_to(12), Integrator::new(1.0));
        let adder = Sum::<(X, Y), _>::new([1.0, 1.0]);
        actorscript! { network;
            1: source[X] -> slow;
            1: source[X] -> adder[Z]$sums;
            10: slow[Y]!$;
            10: slow[Y] -> adder;
        }
        let expected = [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 77, 78].map(f64::from);
        assert_eq!(finish(network, executor)[sums].samples(), expected);
    }
}

#[test]
fn an_actor_can_feed_itself() {
    let mut network = network();
    let double = Gain::new(2.0);
    actorscript! { network;
        1: double[X]!(1.0)$powers -> double;
    }
    let outcome = network.check().unwrap().run_for(4.milliseconds()).wait().unwrap();
    assert_eq!(outcome[powers].samples(), [1.0, 2.0, 4.0, 8.0]);
}

/// Notes the order of its reads, and has two outputs.
#[derive(Default)]
struct Witness {
    reads: Vec<f64>,
}

impl Update for Witness {
    type Inputs = (X, Y);
    type Outputs = (X, Y);
}

impl<U: Signal<Data = f64>> Read<U> for Witness {
    fn read(&mut self, sample: &f64) {
        self.reads.push(*sample);
    }
}

impl<U: Signal<Data = f64>> Write<U> for Witness {
    fn write(&self) -> &f64 {
        self.reads.last().unwrap()
    }
}

#[test]
fn reads_come_in_the_listed_order_and_outputs_do_not_split_a_stream() {
    for executor in EXECUTORS.repeat(20) {
        let mut network = network();
        let (ones, tens, witness) =
            (count_to(3), Source::new([10.0, 20.0, 30.0]), Witness::default());
        actorscript! { network;
            1: tens[Y] -> witness[X]$first;
            1: ones[X] -> witness[Y]$second;
        }
        let outcome = finish(network, executor);
        assert_eq!(outcome[witness].reads, [1.0, 10.0, 2.0, 20.0, 3.0, 30.0]);
        assert_eq!(outcome[first].samples(), [10.0, 20.0, 30.0]);
        assert_eq!(outcome[second].samples(), [10.0, 20.0, 30.0]);
    }
}

#[test]
fn readers_share_one_copy_of_a_sample() {
    static COPIES: AtomicUsize = AtomicUsize::new(0);

    #[derive(Clone, Default)]
    struct Plain;
    #[derive(Default)]
    struct Image(Plain);
    impl Clone for Image {
        fn clone(&self) -> Self {
            Self(self.0.clone())
        }

        fn clone_from(&mut self, _: &Self) {
            COPIES.fetch_add(1, Ordering::Relaxed);
        }
    }
    #[derive(Signal)]
    #[signal(data = Image)]
    struct Frame;

    for executor in EXECUTORS {
        let mut network = network();
        let camera: Actor<_> = network.add("camera", Source::new(vec![Image(Plain); 100]));
        for reader in 0..5 {
            let reader: Actor<_> = network.add(&reader.to_string(), Function::new(|_: &Image| 1.0));
            network.link(camera.output(Frame), reader);
            network.ignore(reader.output(X));
        }
        finish(network, executor);
        assert_eq!(COPIES.swap(0, Ordering::Relaxed), 100);
    }
}

#[test]
#[should_panic = "this actor belongs to another network"]
fn a_port_of_another_network_is_refused() {
    let source: Actor<_> = network().add("source", count_to(1));
    network().log(source.output(X));
}

#[test]
fn a_long_chain_needs_no_deep_stack() {
    let mut network = network();
    let source: Actor<_> = network.add("source", count_to(2));
    let last = (0..20_000).fold(source.output(X), |last, index| {
        let next: Actor<_> = network.add(&index.to_string(), Sampler::new());
        network.link(last, next);
        next.output(X)
    });
    let log = network.log(last);
    assert_eq!(finish(network, Executor::Automatic)[log].samples(), [1.0, 2.0]);
}
