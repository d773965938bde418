//! Numbers and text in as few bytes as they need, for what is kept in memory and seldom read.

/// A growing run of packed items. Reading must ask for the same kinds in the same order.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Packer(pub(crate) Vec<u8>);

impl Packer {
    /// Seven bits go in each byte, whose top bit says that more follow.
    #[inline]
    pub(crate) fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    #[inline]
    pub(crate) fn text(&mut self, text: &str) {
        self.number(text.len() as u64);
        self.0.extend_from_slice(text.as_bytes());
    }

    pub(crate) fn read(&self) -> Unpacker<'_> {
        Unpacker(&self.0)
    }
}

pub(crate) struct Unpacker<'a>(&'a [u8]);

impl Unpacker<'_> {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn number(&mut self) -> u64 {
        let last = self.0.iter().position(|byte| *byte < 0x80).expect("a number was packed");
        let bytes = self.0.split_off(..=last).expect("that byte is there");
        bytes.iter().rev().fold(0, |number, byte| number << 7 | u64::from(byte & 0x7f))
    }

    pub(crate) fn text(&mut self) -> String {
        let length = self.number() as usize;
        let bytes = self.0.split_off(..length).expect("text was packed");
        str::from_utf8(bytes).expect("text was packed").to_owned()
    }
}
