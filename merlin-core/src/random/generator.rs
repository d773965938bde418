//! The one generator behind tasks' draws, sweeps and noise, for a library or a tool that must draw
//! the same numbers on every machine. A task uses the functions of [`random`](super).
//!
//! The system's logarithm and cosine may differ in the last bit between the nodes of a cluster, so
//! these use `libm`'s.

use std::f64::consts::TAU;

/// The `index`th output of the SplitMix64 generator that starts from `state`.
#[inline]
pub fn mix(state: u64, index: u64) -> u64 {
    let z = state.wrapping_add(index.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// A state that follows from another and a name.
pub fn mix_name(state: u64, name: &str) -> u64 {
    name.bytes().fold(state, |state, byte| mix(state, byte.into()))
}

/// Makes numbers of a distribution from a source of random bits.
pub trait Draws {
    /// The next 64.
    fn bits(&mut self) -> u64;

    /// Strictly between 0 and 1.
    #[inline]
    fn fraction(&mut self) -> f64 {
        ((self.bits() >> (u64::BITS + 1 - f64::MANTISSA_DIGITS)) as f64 + 0.5) * f64::EPSILON
    }

    /// With a mean of 1.
    fn exponential(&mut self) -> f64 {
        -libm::log(self.fraction())
    }

    /// With a mean of 0 and a deviation of 1, by the Box-Muller transform.
    fn normal(&mut self) -> f64 {
        (2.0 * self.exponential()).sqrt() * libm::cos(TAU * self.fraction())
    }

    /// With a median of 1.
    fn lognormal(&mut self, sigma: f64) -> f64 {
        libm::exp(sigma * self.normal())
    }
}

/// The outputs of the generator that starts from one state.
#[derive(Debug)]
pub struct Stream {
    state: u64,
    drawn: u64,
}

impl Stream {
    /// One that has drawn nothing.
    pub fn new(state: u64) -> Self {
        Self { state, drawn: 0 }
    }
}

impl Draws for Stream {
    #[inline]
    fn bits(&mut self) -> u64 {
        self.drawn += 1;
        mix(self.state, self.drawn)
    }
}
