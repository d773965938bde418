//! Random numbers that a run can repeat.
//!
//! Each task draws from a stream of its own, which follows from the run's seed, the task's directive
//! or daemon, and the spawns that led to it. Adding, removing or reordering other directives leaves
//! its numbers as they were.

pub mod generator;

use std::ops::Range;

use crate::context;
use generator::Draws;

/// 64 random bits, from which to seed a generator of your own.
#[track_caller]
pub fn bits() -> u64 {
    context::with(|running| running.scheduler.random())
}

/// Bits that have been drawn already, so that a misplaced draw names the model's line.
struct Drawn<const N: usize>(std::array::IntoIter<u64, N>);

#[track_caller]
fn drawn<const N: usize>() -> Drawn<N> {
    Drawn(context::with(|running| [(); N].map(|()| running.scheduler.random())).into_iter())
}

impl<const N: usize> Draws for Drawn<N> {
    fn bits(&mut self) -> u64 {
        self.0.next().expect("enough bits were drawn")
    }
}

/// A number spread evenly over `range`.
///
/// # Panics
/// If the range runs backwards.
#[track_caller]
pub fn uniform(range: Range<f64>) -> f64 {
    assert!(range.start <= range.end, "cannot draw from the range {range:?}");
    range.start + (range.end - range.start) * drawn::<1>().fraction()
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
    drawn::<1>().fraction() < probability
}

/// A number from an exponential distribution, such as the time to the next upset.
///
/// # Panics
/// If `mean` is negative.
#[track_caller]
pub fn exponential(mean: f64) -> f64 {
    assert!(mean >= 0.0, "the mean of an exponential distribution cannot be {mean}");
    mean * drawn::<1>().exponential()
}

/// A number from a normal distribution.
///
/// # Panics
/// If `deviation` is negative.
#[track_caller]
pub fn normal(mean: f64, deviation: f64) -> f64 {
    assert!(deviation >= 0.0, "a standard deviation cannot be {deviation}");
    mean + deviation * drawn::<2>().normal()
}
