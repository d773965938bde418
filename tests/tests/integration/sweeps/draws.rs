//! The values that are drawn.

use serde_json::{Value as Json, json};

use super::sweep;

/// `input` lacks its name and target.
fn drawn(field: &str, mut input: Json, samples: usize) -> Vec<f64> {
    input["name"] = "x".into();
    input["set"] = format!("configuration.{field}").into();
    let sweep = sweep(json!({"samples": samples, "inputs": [input]}));
    let value = |run| {
        let configuration = sweep.variant(run)?.0.configuration;
        field.split('.').try_fold(&configuration, |value, name| value.get(name))?.as_f64()
    };
    (0..samples).map(|run| value(run).unwrap()).collect()
}

fn laws() -> [Json; 6] {
    [
        json!({"uniform": {"low": 2, "high": 6}}),
        json!({"normal": {"mean": 10, "deviation": 2}}),
        json!({"lognormal": {"median": 3, "sigma": 0.5}}),
        json!({"triangular": {"low": 0, "mode": 1, "high": 4}}),
        json!({"exponential": {"mean": 2}}),
        json!({"choice": {"values": [9, 1, 5, 2], "weights": [0, 1, 0, 3]}}),
    ]
}

#[test]
fn each_distribution_has_its_textbook_shape() {
    let shares_below = [
        [(2.4, 0.1), (4.0, 0.5), (5.6, 0.9)],
        [(8.0, 0.1587), (10.0, 0.5), (14.0, 0.9772)],
        [(1.8196, 0.1587), (3.0, 0.5), (8.1548, 0.9772)],
        [(0.5, 0.0625), (1.0, 0.25), (3.0, 0.9167)],
        [(0.2, 0.0952), (2.0, 0.6321), (6.0, 0.9502)],
        [(1.0, 0.0), (2.0, 0.25), (2.1, 1.0)],
    ];
    for (law, shares) in laws().into_iter().zip(shares_below) {
        let values = drawn("supply.level", json!({"draw": law}), 10_000);
        for (limit, expected) in shares {
            let found = values.iter().filter(|value| **value < limit).count() as f64 / 1e4;
            let error = f64::sqrt(expected * (1.0 - expected) / 1e4);
            assert!((found - expected).abs() <= 4.0 * error, "{law}: {found} below {limit}");
        }
    }
}

/// A study that is published with its seed must give the same runs in later releases.
#[test]
fn the_numbers_drawn_never_change() {
    let found = laws().map(|law| drawn("supply.level", json!({"draw": law}), 2)[1]);
    let first_release = [
        5.210891070009831,
        11.318086911358627,
        4.170909078583917,
        2.461388031383316,
        0.4394917411921917,
        2.0,
    ];
    assert_eq!(found, first_release);
}

#[test]
fn whole_numbers_include_both_ends_as_often_as_the_rest() {
    let values = drawn("pumps", json!({"draw": {"uniform": {"low": 1, "high": 3}}}), 3000);
    let counts = [1.0, 2.0, 3.0].map(|side| values.iter().filter(|it| **it == side).count());
    assert!(counts.iter().all(|count| (900..1100).contains(count)), "{counts:?}");
    assert_eq!(counts.iter().sum::<usize>(), 3000);
}

#[test]
fn a_draw_outside_its_limits_is_made_again() {
    let input = json!({"draw": {"normal": {"mean": 0, "deviation": 1}}, "within": [0, null]});
    let values = drawn("supply.level", input, 4000);
    assert!(values.iter().all(|value| *value > 0.0));
    let mean = values.iter().sum::<f64>() / 4000.0;
    assert!((mean - 0.7979).abs() < 0.04, "{mean}");
}

#[test]
fn more_samples_and_other_draws_leave_a_draw_as_it_was() {
    let draw = json!({"uniform": {"low": 1, "high": 2}});
    let level = json!({"name": "level", "set": "configuration.supply.level", "draw": draw});
    let rate = json!({"name": "rate", "set": "arguments.rate", "directives": ["Drain"],
        "each": true, "draw": draw});
    let (few, _) = sweep(json!({"samples": 4, "inputs": [level]})).variant(3).unwrap();
    let (many, _) = sweep(json!({"samples": 9, "inputs": [rate, level]})).variant(3).unwrap();
    assert_eq!(few.configuration, many.configuration);
    assert_ne!(many.directives[0].arguments, many.directives[1].arguments);
}
