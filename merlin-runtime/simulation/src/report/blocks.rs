//! The bulk of a page's data, which `page/data.js` reads.

use serde::Serialize;

use merlin_core::time::Duration;

/// Where something lies among the bytes: an offset and a length.
#[derive(Clone, Copy, Default, Serialize)]
pub(super) struct Block(usize, usize);

/// Columns of numbers and lines of text, laid out to compress well and to be decoded one at a time.
#[derive(Default)]
pub(super) struct Blocks {
    bytes: Vec<u8>,
    /// The simulated time that the page calls zero.
    pub(super) origin: Duration,
}

impl Blocks {
    /// Doubles, as every first byte, then every second and so on, which puts like with like.
    pub(super) fn numbers(&mut self, numbers: impl IntoIterator<Item = f64>) -> Block {
        let numbers: Vec<_> = numbers.into_iter().map(f64::to_le_bytes).collect();
        self.block(|bytes| {
            for plane in 0..size_of::<f64>() {
                bytes.extend(numbers.iter().map(|number| number[plane]));
            }
        })
    }

    /// Whole numbers, as the differences between neighbours.
    pub(super) fn integers(&mut self, integers: impl IntoIterator<Item = i64>) -> Block {
        let difference = |last: &mut i64, next| Some((next - std::mem::replace(last, next)) as f64);
        self.numbers(integers.into_iter().scan(0, difference))
    }

    pub(super) fn times(&mut self, times: impl IntoIterator<Item = Duration>) -> Block {
        let origin = self.origin;
        self.integers(times.into_iter().map(|time| (time - origin).as_micros()))
    }

    /// One line of JSON for each item.
    pub(super) fn lines(&mut self, items: impl IntoIterator<Item: Serialize>) -> Block {
        self.block(|bytes| {
            for item in items {
                serde_json::to_writer(&mut *bytes, &item).expect("text and lists of it are JSON");
                bytes.push(b'\n');
            }
        })
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(super) fn compressed(&self) -> Vec<u8> {
        miniz_oxide::deflate::compress_to_vec_zlib(&self.bytes, 1)
    }

    fn block(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> Block {
        let offset = self.bytes.len();
        write(&mut self.bytes);
        Block(offset, self.bytes.len() - offset)
    }
}
