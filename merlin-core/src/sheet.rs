//! CSV files, as spreadsheets save them.
//!
//! A [`Sheet`] finds the header below any title, takes its separator from there, skips empty rows,
//! and reads numbers with either decimal mark. What could mean two things is refused.
//!
//! ```
//! use merlin_core::sheet::Sheet;
//! use merlin_core::value::{Value, ValueMapper};
//!
//! let sheet = Sheet::open(b"Solar array\n\nTime;Power\n2031-03-04;41,5\n", &["time"])?;
//! let power = sheet.column("power")?.unwrap();
//! let mut rows = sheet.rows();
//! let row = rows.next_row().unwrap()?;
//! assert_eq!(row.line(), 4);
//! assert_eq!(sheet.value(row.cell(power), &f64::schema()), Ok(Value::Real(41.5)));
//! # Ok::<(), merlin_core::sheet::SheetError>(())
//! ```

mod cells;
mod dates;
mod rows;

use std::borrow::Cow;
use std::cell::OnceCell;

use cells::DecimalMarks;
pub use dates::parse_date;
pub use rows::{Row, Rows, SheetError};

use crate::value::{DecodeError, Schema, Value};

const SEPARATORS: [u8; 4] = *b",;\t|";

/// How many rows of titles and notes may stand above the header.
const MOST_TITLES: usize = 100;

/// A table with a header.
#[derive(Debug)]
pub struct Sheet<'a> {
    text: Cow<'a, str>,
    separator: u8,
    header: Row,
    /// Only a number such as `1,234` needs these, so they are looked for when one is met.
    marks: OnceCell<DecimalMarks>,
}

impl<'a> Sheet<'a> {
    /// Opens UTF-8, or UTF-16 with a byte order mark. The header is the first row that names one
    /// of `keys`, as [`same_name`] judges.
    pub fn open(bytes: &'a [u8], keys: &[&str]) -> Result<Self, SheetError> {
        Self::open_after(&[], bytes, keys)
    }

    /// Like [`open`](Self::open), for a file that has any number of rows of its own above the
    /// header, each of which starts with one of `openings`.
    pub fn open_after(
        openings: &[&str],
        bytes: &'a [u8],
        keys: &[&str],
    ) -> Result<Self, SheetError> {
        let text = decode_text(bytes)?;
        let headers = SEPARATORS.into_iter().filter_map(|separator| {
            Some((separator, find_header(&text, separator, openings, keys)?))
        });
        // A title may be a key itself, but it does not have the most cells.
        let widest = headers.rev().max_by_key(|(_, header)| header.width());
        let Some((separator, header)) = widest else {
            let keys = keys.join("` or `");
            return Err(SheetError::new(1, format!("no header names a column `{keys}`")));
        };
        Ok(Self { text, separator, header, marks: OnceCell::new() })
    }

    /// Has semicolons count as no sign of what the comma in `1,234` means. Only another number is.
    #[must_use]
    pub fn without_guessing(self) -> Self {
        let marks = DecimalMarks::used_in(self.rows());
        let marks = if self.separator == b';' { marks.or_in_doubt() } else { marks };
        Self { marks: marks.into(), ..self }
    }

    /// The whole file as text, without any byte order mark.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What stands between two cells.
    pub fn separator(&self) -> char {
        self.separator.into()
    }

    /// The row that names the columns.
    pub fn header(&self) -> &Row {
        &self.header
    }

    /// The index of the column called `name`, as [`same_name`] judges. Two such are an error,
    /// unless just one is spelled exactly so.
    pub fn column(&self, name: &str) -> Result<Option<usize>, SheetError> {
        let mut found: Vec<usize> = (0..self.header.width())
            .filter(|&index| same_name(self.header.cell(index), name))
            .collect();
        if found.iter().any(|&index| self.header.cell(index) == name) {
            found.retain(|&index| self.header.cell(index) == name);
        }
        if found.len() > 1 {
            let message = format!("more than one column is called `{name}`");
            return Err(SheetError::new(self.header.line(), message));
        }
        Ok(found.pop())
    }

    /// The rows above the header that are not empty.
    pub(crate) fn titles(&self) -> Vec<Row> {
        let (mut rows, mut titles) = (Rows::all(&self.text, self.separator), Vec::new());
        while let Some(Ok(row)) = rows.next_row()
            && row.line() < self.header.line()
        {
            titles.push(row.clone());
        }
        titles
    }

    /// The rows below the header that are not empty.
    pub fn rows(&self) -> Rows<'_> {
        Rows::below(&self.header, &self.text, self.separator)
    }

    /// The rows above the header that are not empty.
    pub fn rows_above(&self) -> Rows<'_> {
        Rows::above(&self.header, &self.text, self.separator)
    }

    /// What a cell means as a value of this schema. An empty cell is [`Value::Null`], and a list or
    /// struct is written as JSON.
    pub fn value(&self, cell: &str, schema: &Schema) -> Result<Value, DecodeError> {
        let marks = || *self.marks.get_or_init(|| DecimalMarks::used_in(self.rows()));
        cells::value(cell, &schema.shape, self.separator, &marks)
    }
}

/// Whether two names differ in no more than letter case, spaces, `_` and `-`.
pub fn same_name(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        let is_gap = |letter: char| letter.is_whitespace() || matches!(letter, '_' | '-');
        name.chars().filter(move |&letter| !is_gap(letter)).flat_map(char::to_lowercase)
    }
    letters(one).eq(letters(other))
}

/// The text of a file in UTF-8, or in UTF-16 with a byte order mark.
pub(crate) fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>, SheetError> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if !is_malformed {
        return Ok(text);
    }
    let sound = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
    let line = 1 + rows::line_ends(sound.as_bytes());
    Err(SheetError::new(line, "the text is not UTF-8; save the file in that encoding"))
}

fn find_header(text: &str, separator: u8, openings: &[&str], keys: &[&str]) -> Option<Row> {
    let mut rows = Rows::all(text, separator);
    let mut lone_key = None;
    let mut titles = 0;
    while titles < MOST_TITLES {
        let Some(Ok(row)) = rows.next_row() else { break };
        let first = row.cells().find(|cell| !cell.is_empty()).unwrap_or_default();
        if openings.iter().any(|opening| same_name(first, opening)) {
            continue;
        }
        titles += 1;
        if row.cells().any(|cell| keys.iter().any(|key| same_name(cell, key))) {
            if row.cells().filter(|cell| !cell.is_empty()).count() > 1 {
                return Some(row.clone());
            }
            lone_key.get_or_insert_with(|| row.clone());
        }
    }
    lone_key
}
