//! Splitting text into rows that know their lines.

use csv::{Reader, ReaderBuilder, StringRecord};

/// Something wrong on one line of a sheet.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
#[non_exhaustive]
pub struct SheetError {
    /// The line, counted from 1.
    pub line: usize,
    /// What is wrong there.
    pub message: String,
}

impl SheetError {
    /// What is wrong on a line, as a reader of the cells has found.
    pub fn new(line: usize, message: impl Into<String>) -> Self {
        Self { line, message: message.into() }
    }
}

/// One row of a sheet.
#[derive(Clone, Debug)]
pub struct Row {
    cells: StringRecord,
    line: usize,
    /// How many line ends lie within the cells of earlier rows.
    folded: usize,
    /// Where it starts in the text.
    offset: usize,
}

impl Row {
    /// The line of the file on which it starts, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// Its number in a spreadsheet, which is less than its line if earlier cells span lines.
    pub fn number(&self) -> usize {
        self.line - self.folded
    }

    /// The text in a column, without the spaces around it. It is empty past the end of the row.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default().trim()
    }

    /// Each [cell](Self::cell), from the left.
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(str::trim)
    }

    pub(super) fn width(&self) -> usize {
        self.cells.len()
    }
}

/// Reads rows one at a time into the same memory.
#[derive(Debug)]
pub struct Rows<'a> {
    text: &'a [u8],
    reader: Reader<&'a [u8]>,
    row: Row,
    /// How many columns the header has.
    width: usize,
    /// Whether the row has a quotation mark. Only then can a line end within it.
    is_quoted: bool,
}

impl<'a> Rows<'a> {
    pub(super) fn all(text: &'a str, separator: u8) -> Self {
        let text = text.as_bytes();
        let mut format = ReaderBuilder::new();
        let reader =
            format.delimiter(separator).has_headers(false).flexible(true).from_reader(text);
        let row = Row { cells: StringRecord::new(), line: 1, folded: 0, offset: 0 };
        Self { text, reader, row, width: usize::MAX, is_quoted: false }
    }

    pub(super) fn above(header: &Row, text: &'a str, separator: u8) -> Self {
        Self::all(&text[..header.offset], separator)
    }

    pub(super) fn below(header: &Row, text: &'a str, separator: u8) -> Self {
        let mut rows = Self::all(&text[header.offset..], separator);
        (rows.row.line, rows.row.folded) = (header.line, header.folded);
        rows.next_row();
        rows.width = header.width();
        rows
    }

    /// The next row that is not empty, or what is wrong with it. Reading may go on after an error.
    pub fn next_row(&mut self) -> Option<Result<&Row, SheetError>> {
        let source = loop {
            let source = self.advance()?;
            if self.row.cells().any(|cell| !cell.is_empty()) {
                break source;
            }
        };
        let row = &self.row;
        // The csv crate lets an open quote take in all the rows that follow.
        let spans_lines = self.is_quoted && row.cells.as_slice().bytes().any(is_line_end);
        if spans_lines && source.iter().filter(|&&byte| byte == b'"').count() % 2 == 1 {
            return Some(Err(SheetError::new(row.line, "a quotation mark is never closed")));
        }
        if row.width() > self.width && row.cells().skip(self.width).any(|cell| !cell.is_empty()) {
            let message = format!(
                "the row has {} cells and the header {}; put quotes around a cell that holds the \
                 separator",
                row.width(),
                self.width
            );
            return Some(Err(SheetError::new(row.line, message)));
        }
        Some(Ok(row))
    }

    /// Reads a record and gives its text. The csv crate's own count of lines takes no notice of
    /// the blank ones before a record.
    fn advance(&mut self) -> Option<&'a [u8]> {
        let before = self.reader.position().byte() as usize;
        self.row.folded += line_ends(self.row.cells.as_slice().as_bytes());
        let is_read = self.reader.read_record(&mut self.row.cells);
        if !is_read.expect("text in memory, split at ASCII, in rows of any length") {
            return None;
        }
        let blank = self.text[before..].iter().take_while(|&&byte| is_line_end(byte)).count();
        let offset = before + blank;
        let uncounted = if self.is_quoted { self.row.offset } else { before.saturating_sub(1) };
        self.row.line += line_ends(&self.text[uncounted..offset]);
        self.row.offset = offset;
        let source = &self.text[offset..self.reader.position().byte() as usize];
        self.is_quoted = source.contains(&b'"');
        Some(source)
    }
}

fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// Counts line ends of all three kinds.
pub(super) fn line_ends(text: &[u8]) -> usize {
    let count = |wanted: u8| text.iter().filter(|&&byte| byte == wanted).count();
    match count(b'\r') {
        0 => count(b'\n'),
        returns => returns + count(b'\n') - text.windows(2).filter(|pair| pair == b"\r\n").count(),
    }
}
