//! When thresholds wake.

use merlin_core::resources::{Polynomial, Threshold};
use proptest::prelude::*;

use super::*;

const AGES: Duration = Duration::from_micros(i64::MAX / 64);

fn wakes<C: Condition + Copy>(condition: impl FnOnce() -> C + 'static) -> Option<i64> {
    let results = run(AGES, |model| {
        let (condition, woke) = (condition(), model.register("woke", None));
        model.record("holds", Discrete::when(condition));
        model.background("waiter", async move || {
            wait_until(condition).await;
            woke.set(Some(now().as_micros()));
        });
        async || {}
    });
    let woke = steps::<Option<i64>>(&results, "woke").pop().unwrap().1;
    let flips = results.profile("holds").unwrap().typed::<bool>().unwrap();
    assert_eq!(flips.iter().find(|(_, holds)| *holds).map(|(time, _)| time.as_micros()), woke);
    woke
}

fn curve(coefficients: &[f64]) -> Real {
    Real::following(Polynomial::new(Duration::ZERO, coefficients.iter().copied()))
}

#[test]
fn a_threshold_wakes_at_the_first_microsecond_at_which_a_read_agrees() {
    assert_eq!(wakes(|| line(0.0, 3.0).at_least(1.0)), Some(333_334));
    assert_eq!(wakes(|| line(0.0, 1.0).at_least(10.0)), Some(10_000_000));
    assert_eq!(wakes(|| line(0.0, 1.0).above(10.0)), Some(10_000_001));
    assert_eq!(wakes(|| line(10.0, -1.0).below(line(0.0, 1.0))), Some(5_000_001));
    assert_eq!(wakes(|| Discrete::constant(4.0).at_most(line(0.0, 2.0))), Some(2_000_000));
}

#[test]
fn what_never_crosses_never_wakes() {
    assert_eq!(wakes(|| line(0.0, 1e-300).at_least(1.0)), None);
    assert_eq!(wakes(|| line(1.0, 1e-300).above(1.0)), None);
    assert_eq!(wakes(|| line(0.0, 1e6).at_least(line(1e-3, 1e6))), None);
    assert_eq!(wakes(|| line(0.0, 1.0).at_least(1e300)), None);
    assert_eq!(wakes(|| line(0.0, -1e290).at_least(1.0)), None);
    assert_eq!(wakes(|| curve(&[-1.0, 0.0, -1e290]).at_least(0.0)), None);
    assert_eq!(wakes(|| curve(&[-1e300, 0.0, 0.0, 1e-300]).at_least(0.0)), None);
}

#[test]
fn a_brief_visit_is_found_however_far_away() {
    assert_eq!(wakes(|| curve(&[-25.0, 10.0, -1.0]).at_least(0.0)), Some(5_000_000));
    let peak = || Real::<f64>::following(Polynomial::new(1e9.seconds(), [1e-12, 0.0, -0.5]));
    assert_eq!(wakes(move || peak().above(0.0)), Some(1_000_000_000_000_000 - 1));
}

#[test]
fn a_range_that_falls_between_two_microseconds_is_entered_at_the_second() {
    assert_eq!(wakes(|| line(0.0, 1.0).between(1.000_000_2, 1.000_000_4)), Some(1_000_001));
    assert_eq!(wakes(|| line(0.0, 1.0).between(1.000_000_2, 1.000_001_4)), Some(1_000_001));
}

#[test]
fn operators_combine_conditions() {
    assert_eq!(wakes(|| line(0.0, 1.0).above(2.0) & !line(9.0, -1.0).above(5.0)), Some(4_000_000));
    assert_eq!(
        wakes(|| line(0.0, 1.0).at_least(7.0) | line(0.0, 2.0).at_least(7.0)),
        Some(3_500_000)
    );
}

const SPAN: i64 = 400;

/// A polynomial whose roots lie in and around the first `SPAN` microseconds.
fn polynomial() -> impl Strategy<Value = Polynomial> {
    let root = (-20.0..SPAN as f64 + 20.0)
        .prop_map(|micros: f64| Polynomial::line(Duration::ZERO, -micros / 100.0, 1e4));
    (prop::collection::vec(root, 0..6), -3.0..3.0, -SPAN..SPAN).prop_map(
        |(factors, scale, epoch)| {
            let product = factors
                .iter()
                .fold(Polynomial::constant(scale), |product, factor| &product * factor);
            // Integrating the derivative moves the epoch.
            product.derivative().integral(epoch.microseconds(), product.at(epoch.microseconds()))
        },
    )
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn comparisons_flip_where_brute_force_says(left in polynomial(), right in polynomial(), relation in 0_usize..4) {
        let holds = [f64::lt, f64::le, f64::ge, f64::gt][relation];
        let compare: fn(Real, Real) -> Threshold = [Real::below, Real::at_most, Real::at_least, Real::above][relation];
        let instants = (0..=SPAN).map(Duration::from_micros);
        let mut expected: Vec<_> = instants.map(|time| (time, holds(&left.at(time), &right.at(time)))).collect();
        expected.dedup_by_key(|(_, holds)| *holds);
        let results = run(SPAN.microseconds(), move |model| {
            model.record("holds", Discrete::when(compare(Real::following(left), Real::following(right))));
            async || {}
        });
        prop_assert_eq!(results.profile("holds").unwrap().typed::<bool>().unwrap(), expected);
    }

    #[test]
    fn arithmetic_agrees_with_values(left in polynomial(), right in polynomial(), micros in 0..SPAN) {
        let time = micros.microseconds();
        let (a, b) = (left.at(time), right.at(time));
        for (result, expected) in [(&left + &right, a + b), (&left - &right, a - b), (&left * &right, a * b), (-&left, -a)] {
            prop_assert!((result.at(time) - expected).abs() <= 1e-6 * (1.0 + expected.abs()));
        }
    }

    #[test]
    fn extremes_agree_with_values(left in polynomial(), right in polynomial()) {
        run(SPAN.microseconds(), move |_| {
            let (left, right): (Real, Real) = (Real::following(left), Real::following(right));
            let (least, most, size, held) = (left.min(right), left.max(right), left.abs(), left.clamp(-0.5, 0.25));
            async move || {
                for _ in 0..SPAN {
                    let (a, b) = (left.get(), right.get());
                    assert_eq!([least.get(), most.get(), size.get(), held.get()], [a.min(b), a.max(b), a.abs(), a.clamp(-0.5, 0.25)]);
                    delay(Duration::MICROSECOND).await;
                }
            }
        });
    }
}

#[test]
fn a_second_crossing_that_falls_on_the_horizon_is_not_taken_for_the_first() {
    run(3.seconds(), |_| {
        // It is negative between one second and three.
        let dip = curve(&[3.0, -4.0, 1.0]);
        async move || {
            delay(2.seconds()).await;
            wait_until(dip.at_least(0.0)).await;
            assert_eq!(now(), 3.seconds());
        }
    });
}

#[test]
fn a_wait_that_beats_its_timeout_resumes_while_the_condition_still_holds() {
    run(1.minutes(), |model| {
        let pulse = model.register("pulse", false);
        model.background("source", async move || {
            delay(1.seconds()).await;
            pulse.set(true);
            next_round().await;
            pulse.set(false);
        });
        async move || {
            assert!(wait_at_most(5.seconds(), pulse).await);
            assert_eq!((now(), pulse.get()), (1.seconds(), true));
        }
    });
}
