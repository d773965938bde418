//! Tables and functions of time.

use std::f64::consts::TAU;

use proptest::prelude::*;

use super::*;

#[test]
fn tables_step_and_interpolate() {
    let results = run(1.minutes(), |model| {
        model.record("steps", Discrete::table('a', [(-(5.seconds()), 'b'), (10.seconds(), 'c')]));
        model.record(
            "lines",
            Real::table([(2.seconds(), 1.0), (4.seconds(), 5.0), (8.seconds(), 3.0)]),
        );
        let half = 25.seconds();
        model.record(
            "day",
            Discrete::of_time(move |time| (time % (half * 2) < half, time - time % half + half)),
        );
        model.record("clock", Real::clock());
        async || {}
    });
    assert_eq!(steps::<char>(&results, "steps"), [(0.0, 'b'), (10.0, 'c')]);
    assert_eq!(
        lines(&results, "lines"),
        [(0.0, 1.0, 0.0), (2.0, 1.0, 2.0), (4.0, 5.0, -0.5), (8.0, 3.0, 0.0)]
    );
    assert_eq!(steps::<bool>(&results, "day"), [(0.0, true), (25.0, false), (50.0, true)]);
    assert_eq!(lines(&results, "clock"), [(0.0, 0.0, 1.0)]);
}

#[test]
fn a_moving_value_is_looked_up_in_both_directions() {
    let results = run(1.minutes(), |model| {
        let charge =
            Real::table([(Duration::ZERO, 0.0), (16.seconds(), 16.0), (32.seconds(), 0.0)]);
        model.record("volts", charge.interpolate([(2.0, 20.0), (4.0, 28.0), (12.0, 32.0)]));
        model.record("band", charge.classify('l', [(4.0, 'm'), (12.0, 'h')]));
        async || {}
    });
    let volts =
        [1, 3, 8, 16, 24, 29, 40].map(|second| recorded(&results, "volts", second.seconds()));
    for (volts, expected) in volts.into_iter().zip([20.0, 24.0, 30.0, 32.0, 30.0, 24.0, 20.0]) {
        assert!((volts - expected).abs() < 1e-12, "{volts} is not {expected}");
    }
    assert_eq!(
        steps::<char>(&results, "band"),
        [(0.0, 'l'), (4.0, 'm'), (12.0, 'h'), (20.000_001, 'm'), (28.000_001, 'l')]
    );
}

#[test]
fn bad_tables_and_functions_are_refused() {
    fails("row 3 does not", |_| {
        Real::table([(1.seconds(), 0.0), (2.seconds(), 0.0), (2.seconds(), 1.0)]);
        async || {}
    });
    fails("at least one row", |_| {
        Real::<f64>::table([]);
        async || {}
    });
    fails("which is not later", |_| {
        Discrete::of_time(|time| (0, time));
        async || {}
    });
    fails("halted at 00:00:10", |model| {
        model.record(
            "root",
            Real::of_time(0.01, 1.minutes(), |time| (10.0 - time.as_secs_f64()).sqrt()),
        );
        async || {}
    });
}

#[test]
fn functions_of_time_stay_within_their_tolerance() {
    let functions: [fn(f64) -> f64; 4] = [
        |seconds| (seconds * TAU / 97.0).sin(),
        // Each window holds four periods, so all the samples on its grid of quarters agree.
        |seconds| (seconds * TAU / 15.0).cos(),
        |seconds| (seconds - 41.3).abs().sqrt(),
        |seconds| if seconds < 77.7 { 0.0 } else { 1.0 },
    ];
    for function in functions {
        let results = run(200.seconds(), move |model| {
            model.record(
                "fit",
                Real::of_time(0.01, 1.minutes(), move |time| function(time.as_secs_f64())),
            );
            async || {}
        });
        for time in (0..20_000).map(|step| (step * 10).milliseconds()) {
            let error = (recorded(&results, "fit", time) - function(time.as_secs_f64())).abs();
            assert!(error <= 0.01, "off by {error} at {time}");
        }
        assert!(lines(&results, "fit").len() < 600);
    }
}

#[test]
fn a_function_of_time_reads_the_same_whenever_it_is_first_read() {
    let results = run(200.seconds(), |model| {
        let wave =
            || Real::of_time(0.01, 1.minutes(), |time: Duration| (time.as_secs_f64() / 9.0).sin());
        let (followed, ignored) = (model.record("followed", wave()), wave());
        async move || {
            delay(151.5.seconds()).await;
            assert_eq!(followed.get(), ignored.get());
        }
    });
    assert!(results.is_complete());
}

/// The function, as lines within 0.01 in windows of a day.
fn fitted(function: impl Fn(f64) -> f64 + 'static) -> Results {
    run(1.days(), move |model| {
        model
            .record("fit", Real::of_time(0.01, 1.days(), move |time| function(time.as_secs_f64())));
        async || {}
    })
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn no_feature_wider_than_a_256th_of_the_window_is_missed(
        period in prop_oneof![Just(118.0 * 60.0_f64), Just(675.0), Just(10_800.0), 700.0..90_000.0],
        phase in 0.0..1.0_f64,
    ) {
        let (width, first) = (338.0_f64, phase * (period - 338.0));
        let results = fitted(move |seconds| f64::from((seconds - first).rem_euclid(period) > width));
        let middles = (0..).map(|orbit| first + width / 2.0 + f64::from(orbit) * period);
        for middle in middles.take_while(|middle| *middle < 86_400.0) {
            prop_assert_eq!(recorded(&results, "fit", middle.seconds()), 0.0);
        }
    }

    #[test]
    fn the_tolerance_holds_at_the_edge_of_a_root(edge in 1..86_400_i64, scale in 1e-4..0.1) {
        let shapes: [fn(f64) -> f64; 4] =
            [|x| x.max(0.0).sqrt(), |x| (-x).max(0.0).sqrt(), |x| x.abs().sqrt(), f64::cbrt];
        for shape in shapes {
            let results = fitted(move |seconds| scale * shape(seconds - edge as f64));
            let error = recorded(&results, "fit", edge.seconds()).abs();
            prop_assert!(error <= 0.01, "off by {error}");
        }
    }
}
