//! The stock clients.

use merlin_actors::actorscript;
use merlin_actors::clients::{
    Average, Function, Gain, Generator, Iir, Integrator, LowPass, MatrixGain, Pid, Sum, Wave,
};
use proptest::prelude::*;

use super::*;

fn four(client: impl Update<Inputs = (X,), Outputs = (X,)> + Clone) -> Vec<f64> {
    response::<_, 1, 1>(client, 4, false)
}

/// What a client with a step of one second writes for these inputs.
fn filtered<U: Signal<Data: merlin_core::value::ValueMapper>>(
    client: impl Update<Inputs = (U,), Outputs = (U,)>,
    signal: U,
    inputs: impl IntoIterator<Item = U::Data>,
) -> Result<Vec<U::Data>, String> {
    let mut network = Network::new(1.seconds());
    let source = Source::new(inputs);
    actorscript! { network;
        1: source[signal] -> client[signal]$log;
    }
    let outcome = network.check().unwrap().run().wait().map_err(|error| error.to_string())?;
    Ok(outcome[log].samples().to_vec())
}

fn generated(waves: Vec<Wave>, count: i64) -> Vec<Vec<f64>> {
    let mut network = Network::new(0.25.seconds());
    let generator: Actor<_> = network.add("generator", Generator::new(waves));
    let log = network.log(generator.output(Row));
    network.check().unwrap().run_for(0.25.seconds() * count).wait().unwrap()[log].samples().to_vec()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len());
    let close = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-9 * b.abs().max(1.0);
    assert!(found.iter().zip(expected).all(close), "{found:?} is not {expected:?}");
}

#[test]
fn filters_follow_their_rules() {
    assert_eq!(four(Gain::new(2.0)), [2.0, 4.0, 6.0, 8.0]);
    assert_eq!(four(Integrator::new(-1.0).leak(0.5)), [-1.0, -2.5, -4.25, -6.125]);
    assert_eq!(four(Integrator::new(1.0).starting_at(10.0)), [11.0, 13.0, 16.0, 20.0]);
    assert_eq!(four(LowPass::new(0.5)), [0.5, 1.25, 2.125, 3.0625]);
    assert_eq!(four(Iir::new([1.0, 1.0], [-0.5])), [1.0, 3.5, 6.75, 10.375]);
    assert_eq!(four(Function::new(|x: &f64| x * x)), [1.0, 4.0, 9.0, 16.0]);
    assert_eq!(four(Average::new()), [1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn a_corner_frequency_uses_the_actors_own_step() {
    let half_life_of_ten_steps = 2f64.ln() / std::f64::consts::TAU * 100.0;
    let found = response::<_, 10, 10>(LowPass::with_corner(half_life_of_ten_steps), 2, false);
    assert_close(&found, &[0.5, 1.25]);
}

#[test]
fn a_pid_adds_its_three_terms() {
    let found = filtered(Pid::new(2.0, 0.5, 10.0), X, [1.0, 3.0, 2.0]).unwrap();
    assert_eq!(found, [2.0 + 0.5, 6.0 + 2.0 + 20.0, 4.0 + 3.0 - 10.0]);
}

#[test]
fn a_pid_does_not_wind_up() {
    let errors = [2.0; 50].into_iter().chain([-1.0]);
    let found = filtered(Pid::new(1.0, 1.0, 0.0).limits(0.0..=5.0), X, errors).unwrap();
    assert_eq!((found[0], found[1], found[49], found[50]), (4.0, 5.0, 5.0, 1.0));
    let reversed = filtered(Pid::new(1.0, 1.0, 0.0).limits(5.0..=0.0), X, [1.0]).unwrap_err();
    assert!(reversed.ends_with("no output lies between the limits 5 and 0"));
}

#[test]
fn a_matrix_changes_the_width() {
    let rows = [(1..=11).map(f64::from).collect(), vec![-1.0; 11]];
    assert_eq!(filtered(MatrixGain::new(rows), Row, [vec![2.0; 11]]).unwrap(), [[132.0, -22.0]]);
}

#[test]
fn a_sample_of_the_wrong_width_is_an_error() {
    let ragged = || [vec![1.0, 2.0], vec![1.0]];
    let expected = "actor `client` failed at step 1 (00:00:01.000000): \
                    expected a sample of width 2, found one of width 1";
    assert_eq!(filtered(Gain::new(1.0), Row, ragged()).unwrap_err(), expected);
    assert_eq!(filtered(MatrixGain::new([[1.0, 1.0]]), Row, ragged()).unwrap_err(), expected);
    assert_eq!(filtered(Sum::new([1.0]), Row, ragged()).unwrap_err(), expected);
    assert_eq!(filtered(Pid::new(1.0, 1.0, 1.0), Row, ragged()).unwrap_err(), expected);
    assert_eq!(filtered(Iir::new([1.0], []), Row, ragged()).unwrap_err(), expected);
}

#[test]
fn waves_are_functions_of_time() {
    let waves = [
        (Wave::constant(1.0) + Wave::ramp(1.0, 4.0), [2.0, 3.0, 4.0]),
        (Wave::step(3.0, 0.25), [0.0, 3.0, 3.0]),
        (Wave::sine(2.0, 1.0, 0.25), [2.0, 0.0, -2.0]),
        (Wave::chirp(1.0, 0.0, 8.0), [0.0, 1.0, 0.0]),
        (Wave::sigmoid(4.0, 0.25, 0.25 / 3f64.ln()), [1.0, 2.0, 3.0]),
    ];
    for (wave, expected) in waves {
        assert_close(&generated(vec![wave], 3).concat(), &expected);
    }
}

#[test]
fn noise_is_seeded_white_and_independent_between_channels() {
    let noise = |seed| generated(vec![Wave::noise(2.0, seed); 2], 10_000);
    let rows = noise(1);
    assert_eq!(rows, noise(1));
    assert_ne!(rows, noise(2));
    let mean = |term: fn(&[Vec<f64>]) -> f64| rows.windows(2).map(term).sum::<f64>() / 1e4;
    assert!(mean(|rows| rows[0][0]).abs() < 0.1);
    assert!((mean(|rows| rows[0][0] * rows[0][0]) - 4.0).abs() < 0.2);
    assert!(mean(|rows| rows[0][0] * rows[0][1]).abs() < 0.2);
    assert!(mean(|rows| rows[0][0] * rows[1][0]).abs() < 0.2);
}

proptest! {
    #![proptest_config(super::random_graphs::seeded(64))]

    #[test]
    fn an_iir_filter_obeys_its_difference_equation_on_each_channel(
        b in prop::collection::vec(-1.0..1.0, 0..5),
        a in prop::collection::vec(-0.5..0.5, 0..5),
        inputs in prop::collection::vec(prop::collection::vec(-1.0..1.0, 2), 1..20),
    ) {
        let found = filtered(Iir::new(&*b, &*a), Row, inputs.clone()).unwrap();
        for (k, channel) in (0..inputs.len()).flat_map(|k| [(k, 0), (k, 1)]) {
            let weigh = |weights: &[f64], past: &[Vec<f64>]| -> f64 {
                weights.iter().zip(past.iter().rev()).map(|(w, row)| w * row[channel]).sum()
            };
            assert_close(&[found[k][channel]], &[weigh(&b, &inputs[..=k]) - weigh(&a, &found[..k])]);
        }
    }
}
