//! Geometry against orbits whose answers are known, and against tiny kernels that the tests write.

mod bad_input;
mod elements;
mod kernels;
mod manoeuvres;
mod missions;
mod searches;
mod sweeps;
mod writing;

use merlin_core::prelude::*;

/// The date from which the tests count.
const START: Timestamp = Timestamp::constant(1_930_348_800, 0);

fn after(seconds: f64) -> Timestamp {
    Timestamp::from_microsecond(START.as_microsecond() + (seconds * 1e6).round() as i64).unwrap()
}

fn since_start(date: Timestamp) -> f64 {
    date.duration_since(START).as_secs_f64()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "expected {expected}, found {found}");
}
