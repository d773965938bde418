//! Random numbers that are the same on every machine and in every release.
//!
//! The standard library's `ln` and `exp` may differ in the last bit between systems, and so between
//! the nodes of a cluster. These use only the operations that IEEE 754 defines exactly.

use std::f64::consts::{LN_2, SQRT_2};

pub(super) use crate::engine::mix;

const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
const EXPONENT_BIAS: i64 = 1023;

/// The numbers that one input draws in one run.
pub(super) struct Stream {
    state: u64,
    drawn: u64,
}

impl Stream {
    /// The name keeps it the same when other inputs come and go.
    pub(super) fn new(seed: u64, name: &str) -> Self {
        Self { state: name.bytes().fold(seed, |state, byte| mix(state, byte.into())), drawn: 0 }
    }

    /// Strictly between 0 and 1.
    pub(super) fn fraction(&mut self) -> f64 {
        self.drawn += 1;
        let bits = mix(self.state, self.drawn) >> (u64::BITS - FRACTION_BITS);
        (bits as f64 + 0.5) * f64::EPSILON
    }

    /// A standard normal number, by Marsaglia's polar method.
    pub(super) fn normal(&mut self) -> f64 {
        loop {
            let [x, y] = [self.fraction(), self.fraction()].map(|each| 2.0 * each - 1.0);
            let square = x * x + y * y;
            if square < 1.0 {
                return x * (-2.0 * ln(square) / square).sqrt();
            }
        }
    }
}

/// For a positive number that is not subnormal.
pub(super) fn ln(x: f64) -> f64 {
    let power = ((x * SQRT_2).to_bits() >> FRACTION_BITS) as i64 - EXPONENT_BIAS;
    let near_one = x * power_of_two(-power);
    // ln m = 2 artanh((m - 1) / (m + 1))
    let z = (near_one - 1.0) / (near_one + 1.0);
    let series = (0..12).rev().fold(0.0, |sum, k| sum * z * z + 1.0 / f64::from(2 * k + 1));
    power as f64 * LN_2 + 2.0 * z * series
}

/// For a number between -700 and 700.
pub(super) fn exp(x: f64) -> f64 {
    let power = (x / LN_2).round();
    let rest = x - power * LN_2;
    let series = (1..16).rev().fold(1.0, |sum, k| 1.0 + sum * rest / f64::from(k));
    series * power_of_two(power as i64)
}

fn power_of_two(power: i64) -> f64 {
    f64::from_bits((power + EXPONENT_BIAS).cast_unsigned() << FRACTION_BITS)
}

#[cfg(test)]
mod tests {
    #[test]
    fn logarithms_and_exponentials_agree_with_the_systems() {
        for x in (-5000..5000).map(|step| f64::from(step) * 0.0173) {
            let y = x.exp();
            assert!((super::exp(x) / y - 1.0).abs() < 2e-14, "exp({x})");
            assert!((super::ln(y) - y.ln()).abs() <= 1e-15 * x.abs(), "ln({y})");
        }
    }
}
