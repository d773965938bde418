//! The checksum by which a saved state knows a value without holding it.
//!
//! It is the CRC-32 of the value in compact JSON. Every later release must give the same number, so
//! this file has a spelling of its own, which no writer of results shares. Do not change it.

use std::io::Write;

use merlin_core::value::Encoder;

/// The checksum of the one value that `write` writes.
pub(crate) fn checksum(write: &dyn Fn(&mut dyn Encoder)) -> u32 {
    let mut spelling = Spelling { text: Vec::with_capacity(128), after_value: false };
    write(&mut spelling);
    crc32fast::hash(&spelling.text)
}

struct Spelling {
    text: Vec<u8>,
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

    fn format(&mut self, text: std::fmt::Arguments<'_>) {
        self.text.write_fmt(text).expect("a buffer takes any text");
    }

    /// Lays out the digits of a number whose first digit has the weight `10^exponent`.
    fn lay_out(&mut self, digits: &str, exponent: i32) {
        let width = exponent.unsigned_abs() as usize + 1;
        match exponent {
            0..=15 if digits.len() <= width => self.format(format_args!("{digits:0<width$}.0")),
            0..=15 => self.format(format_args!("{}.{}", &digits[..width], &digits[width..])),
            -5..0 => self.format(format_args!("{:0<width$}{digits}", "0.")),
            _ if digits.len() == 1 => self.format(format_args!("{digits}e{exponent:+}")),
            _ => self.format(format_args!("{}.{}e{exponent:+}", &digits[..1], &digits[1..])),
        }
    }
}

/// The fewest digits that give back a positive number, and the power of ten of the first.
///
/// Only the digits are the library's, which any correct one agrees on. Its layout may change.
fn shortest_digits(number: f64) -> (String, i32) {
    let mut buffer = zmij::Buffer::new();
    let text = buffer.format_finite(number);
    let (mantissa, power) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let power: i32 = power.parse().expect("an exponent is a whole number");
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all = [whole, fraction].concat();
    let leading_zeros = all.len() - all.trim_start_matches('0').len();
    (all.trim_matches('0').into(), power + whole.len() as i32 - 1 - leading_zeros as i32)
}

impl Encoder for Spelling {
    fn null(&mut self) {
        self.word("null");
    }

    fn bool(&mut self, value: bool) {
        self.word(if value { "true" } else { "false" });
    }

    fn int(&mut self, value: i128) {
        self.begin_item();
        self.format(format_args!("{value}"));
    }

    fn real(&mut self, value: f64) {
        self.word(if value.is_sign_negative() { "-" } else { "" });
        // The first release read the bits of an infinity and of a NaN as if they were a number.
        if value.is_infinite() {
            self.lay_out("1797693134862316", 308);
        } else if value.is_nan() {
            self.lay_out("2696539702293474", 308);
        } else if value == 0.0 {
            self.lay_out("0", 0);
        } else {
            let (digits, exponent) = shortest_digits(value.abs());
            self.lay_out(&digits, exponent);
        }
    }

    fn string(&mut self, value: &str) {
        self.word("\"");
        for byte in value.bytes() {
            match byte {
                b'"' | b'\\' => self.text.extend([b'\\', byte]),
                0x08 => self.text.extend(br"\b"),
                b'\t' => self.text.extend(br"\t"),
                b'\n' => self.text.extend(br"\n"),
                0x0c => self.text.extend(br"\f"),
                b'\r' => self.text.extend(br"\r"),
                0..0x20 => self.format(format_args!("\\u{byte:04x}")),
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
}
