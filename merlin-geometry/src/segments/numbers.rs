//! The numbers of a segment, read in place. Whatever a damaged file gets wrong gives `None`.

use crate::vector::Vector;

#[derive(Clone, Copy)]
pub(super) struct Numbers<'a>(&'a [[u8; 8]]);

impl<'a> Numbers<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self(bytes.as_chunks().0)
    }

    pub(super) fn len(self) -> usize {
        self.0.len()
    }

    #[inline]
    pub(super) fn get(self, index: usize) -> Option<f64> {
        self.0.get(index).copied().map(f64::from_le_bytes)
    }

    /// Three numbers that lie `stride` apart.
    #[inline]
    pub(super) fn vector(self, first: usize, stride: usize) -> Option<Vector> {
        Some(Vector([self.get(first)?, self.get(first + stride)?, self.get(first + 2 * stride)?]))
    }

    pub(super) fn part(self, start: usize, length: usize) -> Option<Self> {
        Some(Self(self.0.get(start..)?.get(..length)?))
    }

    /// One of the records of equal size with which the numbers begin.
    pub(super) fn record(self, index: usize, size: usize) -> Option<Self> {
        self.part(index.checked_mul(size)?, size)
    }

    /// The numbers at the end, which describe the rest.
    pub(super) fn trailer<const N: usize>(self) -> Option<[f64; N]> {
        Some(self.0.last_chunk()?.map(f64::from_le_bytes))
    }

    /// A number that counts something in the segment, and so cannot be larger than it.
    pub(super) fn count(self, number: f64) -> Option<usize> {
        let count = number as usize;
        (count as f64 == number && count <= self.len()).then_some(count)
    }

    /// How many of these rising times are not after `time`.
    pub(super) fn up_to(self, time: f64) -> usize {
        self.0.partition_point(|&epoch| f64::from_le_bytes(epoch) <= time)
    }
}
