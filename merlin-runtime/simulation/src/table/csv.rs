//! RFC 4180 text, spelt so that readers infer each column's type.

use std::io::{self, Write};

use jiff::fmt::temporal::DateTimePrinter;

use super::Datum;

/// A fixed width, because pandas takes the format of every date from the first.
const DATES: DateTimePrinter = DateTimePrinter::new().precision(Some(6));

pub(super) struct Writer<W> {
    pub(super) out: W,
    line: Vec<u8>,
}

impl<W: Write> Writer<W> {
    pub(super) fn new(out: W, names: &[&str]) -> io::Result<Self> {
        let mut writer = Self { out, line: Vec::new() };
        writer.push(&names.iter().copied().map(Datum::Text).collect::<Vec<_>>())?;
        Ok(writer)
    }

    pub(super) fn push(&mut self, row: &[Datum<'_>]) -> io::Result<()> {
        let line = &mut self.line;
        line.clear();
        for datum in row {
            match *datum {
                Datum::Null => {}
                Datum::Bool(value) => line.extend(if value { "true" } else { "false" }.as_bytes()),
                Datum::Int(value) => line.extend(itoa::Buffer::new().format(value).as_bytes()),
                Datum::Real(value) => line.extend(zmij::Buffer::new().format(value).as_bytes()),
                Datum::Text(text) => quote(text, line),
                Datum::Timestamp(date) => {
                    DATES.print_timestamp(&date, &mut *line).map_err(io::Error::other)?
                }
            }
            line.push(b',');
        }
        line.pop();
        line.push(b'\n');
        self.out.write_all(line)
    }
}

/// Text is always quoted, which tells an empty string from a missing value.
fn quote(text: &str, line: &mut Vec<u8>) {
    line.push(b'"');
    if looks_like_a_formula(text) {
        line.push(b'\'');
    }
    for piece in text.as_bytes().split_inclusive(|&byte| byte == b'"') {
        line.extend(piece);
        if piece.ends_with(b"\"") {
            line.push(b'"');
        }
    }
    line.push(b'"');
}

/// A plain negative number does not, and must stay as it is to be read back as JSON.
fn looks_like_a_formula(text: &str) -> bool {
    let is_marked = text.trim_start().starts_with(['=', '+', '-', '@']);
    text.starts_with(['\t', '\r', '\n']) || is_marked && serde_json::from_str::<f64>(text).is_err()
}
