//! How a saved state spells a value, and the checksum by which it knows one without holding it.
//!
//! That is the CRC-32 of the value in compact JSON. Every later release must give the same number, so
//! this file has a spelling of its own, which no writer of results shares. Do not change it.

use std::sync::LazyLock;

use merlin_core::value::{AnyValue, Encoder};
use smallvec::SmallVec;

/// The key under which a number that JSON lacks is kept, as text.
pub(super) const REAL: &str = "$real";

/// The checksum of the one value that `write` writes.
pub(crate) fn checksum(write: &dyn Fn(&mut dyn Encoder)) -> u32 {
    // A run that saves takes one for each effect, and a new hasher asks what the processor can do.
    static HASHER: LazyLock<crc32fast::Hasher> = LazyLock::new(crc32fast::Hasher::new);
    let mut spelling = Spelling::default();
    write(&mut spelling);
    let mut hasher = HASHER.clone();
    hasher.update(&spelling.text);
    hasher.finalize()
}

/// The JSON of what [`Kept::of`](super::Kept::of) would give.
pub(super) fn spelled(value: &dyn AnyValue) -> SmallVec<[u8; 128]> {
    let mut spelling = Spelling { is_kept: true, ..Spelling::default() };
    value.encode_any(&mut spelling);
    spelling.text
}

#[derive(Default)]
struct Spelling {
    text: SmallVec<[u8; 128]>,
    /// Whether the value must be read again, and so must be whole.
    is_kept: bool,
    /// Whether the next item needs a comma before it.
    after_value: bool,
}

impl Spelling {
    fn begin_item(&mut self) {
        if self.after_value {
            self.text.push(b',');
        }
        self.after_value = true;
    }

    fn word(&mut self, word: &str) {
        self.begin_item();
        self.text.extend_from_slice(word.as_bytes());
    }

    fn open(&mut self, bracket: &str) {
        self.word(bracket);
        self.after_value = false;
    }

    fn close(&mut self, bracket: u8) {
        self.text.push(bracket);
        self.after_value = true;
    }

    fn extend<const N: usize>(&mut self, parts: [&[u8]; N]) {
        parts.into_iter().for_each(|part| self.text.extend_from_slice(part));
    }

    /// Lays out the digits of a number whose first digit has the weight `10^exponent`.
    fn lay_out(&mut self, digits: &[u8], exponent: i32) {
        const ZEROS: [u8; 16] = [b'0'; 16];
        let width = exponent.unsigned_abs() as usize + 1;
        match exponent {
            0..=15 if digits.len() <= width => {
                self.extend([digits, &ZEROS[..width - digits.len()], b".0"])
            }
            0..=15 => self.extend([&digits[..width], b".", &digits[width..]]),
            -5..0 => self.extend([b"0.", &ZEROS[..width - 2], digits]),
            _ => {
                let point: &[u8] = if digits.len() == 1 { b"" } else { b"." };
                let power = format!("e{exponent:+}");
                self.extend([&digits[..1], point, &digits[1..], power.as_bytes()]);
            }
        }
    }
}

/// The fewest digits that give back a positive number, and the power of ten of the first.
///
/// Only the digits are the library's, which any correct one agrees on. Its layout may change.
fn shortest_digits(number: f64) -> (SmallVec<[u8; 32]>, i32) {
    let mut buffer = zmij::Buffer::new();
    let text = buffer.format_finite(number);
    let (mantissa, power) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let power: i32 = power.parse().expect("an exponent is a whole number");
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all = whole.bytes().chain(fraction.bytes());
    let mut digits: SmallVec<_> = all.skip_while(|digit| *digit == b'0').collect();
    let exponent = power + digits.len() as i32 - fraction.len() as i32 - 1;
    while digits.last() == Some(&b'0') {
        digits.pop();
    }
    (digits, exponent)
}

impl Encoder for Spelling {
    fn null(&mut self) {
        self.word("null");
    }

    fn bool(&mut self, value: bool) {
        self.word(if value { "true" } else { "false" });
    }

    fn int(&mut self, value: i128) {
        let mut digits = itoa::Buffer::new();
        self.word(match i64::try_from(value) {
            Ok(small) => digits.format(small),
            Err(_) => digits.format(value),
        });
    }

    fn real(&mut self, value: f64) {
        if self.is_kept && !value.is_finite() {
            return self.word(&format!(r#"{{"{REAL}":"{value}"}}"#));
        }
        self.word(if value.is_sign_negative() { "-" } else { "" });
        // The first release read the bits of an infinity and of a NaN as if they were a number.
        if value.is_infinite() {
            self.lay_out(b"1797693134862316", 308);
        } else if value.is_nan() {
            self.lay_out(b"2696539702293474", 308);
        } else if value == 0.0 {
            self.lay_out(b"0", 0);
        } else {
            let (digits, exponent) = shortest_digits(value.abs());
            self.lay_out(&digits, exponent);
        }
    }

    fn string(&mut self, value: &str) {
        self.word("\"");
        for byte in value.bytes() {
            match byte {
                b'"' | b'\\' => self.extend([&[b'\\', byte]]),
                0x08 => self.extend([br"\b"]),
                b'\t' => self.extend([br"\t"]),
                b'\n' => self.extend([br"\n"]),
                0x0c => self.extend([br"\f"]),
                b'\r' => self.extend([br"\r"]),
                0..0x20 => self.extend([format!("\\u{byte:04x}").as_bytes()]),
                _ => self.text.push(byte),
            }
        }
        self.text.push(b'"');
    }

    fn begin_list(&mut self) {
        self.open("[");
    }

    fn end_list(&mut self) {
        self.close(b']');
    }

    fn begin_struct(&mut self) {
        self.open("{");
    }

    fn field(&mut self, name: &str) {
        self.string(name);
        self.text.push(b':');
        self.after_value = false;
    }

    fn end_struct(&mut self) {
        self.close(b'}');
    }

    fn is_snapshot(&self) -> bool {
        self.is_kept
    }
}
