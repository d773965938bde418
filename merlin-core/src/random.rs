//! Random numbers that a run can repeat.
//!
//! Each task draws from a stream of its own, which follows from the run's seed, the task's directive
//! or daemon, and the spawns that led to it. Adding, removing or reordering other directives leaves
//! its numbers as they were.

use std::f64::consts::TAU;
use std::ops::Range;

use crate::context;

/// 64 random bits, from which to seed a generator of your own.
#[track_caller]
pub fn bits() -> u64 {
    context::with(|running| running.scheduler.random())
}

/// A number in `0.0..1.0`, from as many bits as a float holds.
#[track_caller]
fn fraction() -> f64 {
    (bits() >> 11) as f64 / (1_u64 << 53) as f64
}

/// A number spread evenly over `range`.
///
/// # Panics
/// If the range runs backwards.
#[track_caller]
pub fn uniform(range: Range<f64>) -> f64 {
    assert!(range.start <= range.end, "cannot draw from the range {range:?}");
    range.start + (range.end - range.start) * fraction()
}

/// True with the given probability.
///
/// # Panics
/// If that is not between 0 and 1.
#[track_caller]
pub fn chance(probability: f64) -> bool {
    assert!(
        (0.0..=1.0).contains(&probability),
        "a probability is between 0 and 1, not {probability}"
    );
    fraction() < probability
}

/// A number from an exponential distribution, such as the time to the next upset.
///
/// # Panics
/// If `mean` is negative.
#[track_caller]
pub fn exponential(mean: f64) -> f64 {
    assert!(mean >= 0.0, "the mean of an exponential distribution cannot be {mean}");
    -mean * (-fraction()).ln_1p()
}

/// A number from a normal distribution.
///
/// # Panics
/// If `deviation` is negative.
#[track_caller]
pub fn normal(mean: f64, deviation: f64) -> f64 {
    assert!(deviation >= 0.0, "a standard deviation cannot be {deviation}");
    // The Box-Muller transform.
    mean + deviation * exponential(2.0).sqrt() * (TAU * fraction()).cos()
}
