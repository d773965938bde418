//! Floating-point sums without rounding.

use smallvec::SmallVec;

/// A sum of floats that is rounded only when read, so the order of its terms never matters.
///
/// The sum is kept as Shewchuk's expansion: nonzero parts of rising size whose bits do not overlap.
#[derive(Debug, Default, PartialEq)]
pub struct ExactSum {
    parts: SmallVec<[f64; 4]>,
}

/// The rounded sum, and what the rounding lost.
#[inline]
fn two_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let b_kept = sum - a;
    (sum, (a - (sum - b_kept)) + (b - b_kept))
}

impl ExactSum {
    /// Adds one term. A sum that has left the finite numbers stays outside them.
    #[inline]
    pub(crate) fn add(&mut self, term: f64) {
        let parts = self.parts.as_mut_slice();
        let (mut carry, mut kept) = (term, 0);
        for index in 0..parts.len() {
            let (sum, lost) = two_sum(carry, parts[index]);
            carry = sum;
            if lost != 0.0 {
                parts[kept] = lost;
                kept += 1;
            }
        }
        // Most additions leave as many parts as there were.
        if kept + 1 == parts.len() && carry != 0.0 && carry.is_finite() {
            parts[kept] = carry;
        } else {
            self.end_with(kept, carry);
        }
    }

    fn end_with(&mut self, kept: usize, carry: f64) {
        self.parts.truncate(if carry.is_finite() { kept } else { 0 });
        if carry != 0.0 {
            self.parts.push(carry);
        }
    }

    /// Adds every term of another sum.
    #[inline]
    pub(crate) fn merge(&mut self, other: &Self) {
        for &part in &other.parts {
            self.add(part);
        }
    }

    #[inline]
    pub(crate) fn negate(&mut self) {
        self.parts.iter_mut().for_each(|part| *part = -*part);
    }

    #[inline]
    pub(crate) fn largest_part(&self) -> f64 {
        self.parts.last().copied().unwrap_or(0.0)
    }

    /// The float nearest to the sum, with ties to even.
    #[inline]
    pub(crate) fn value(&self) -> f64 {
        let mut parts = self.parts.iter().rev().copied();
        let mut total = parts.next().unwrap_or(0.0);
        while let Some(part) = parts.next() {
            let (sum, lost) = two_sum(total, part);
            total = sum;
            if lost != 0.0 {
                // What looked like a tie is none if the smaller parts lean the same way.
                let leans = parts.next().is_some_and(|rest| (rest < 0.0) == (lost < 0.0));
                let beyond = total + 2.0 * lost;
                return if leans && beyond - total == 2.0 * lost { beyond } else { total };
            }
        }
        total
    }
}

// The derived one would push the parts one at a time.
impl Clone for ExactSum {
    #[inline]
    fn clone(&self) -> Self {
        Self { parts: SmallVec::from_slice(&self.parts) }
    }
}

impl From<f64> for ExactSum {
    #[inline]
    fn from(term: f64) -> Self {
        Self { parts: SmallVec::from_buf_and_len([term, 0.0, 0.0, 0.0], usize::from(term != 0.0)) }
    }
}

mapped_as!(ExactSum, Vec<f64>, |sum| sum.parts.to_vec(), |parts| Ok(Self { parts: parts.into() }));
