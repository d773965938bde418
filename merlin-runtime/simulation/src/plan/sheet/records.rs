//! The rows of a CSV file as they are written, with their quotation marks, spaces and line ends.

use std::borrow::Cow;

/// One row, or a blank line. One that has been [cleared](Self::clear) takes no room in the file.
#[derive(Clone, Default)]
pub(super) struct Record<'a> {
    cells: Vec<Cow<'a, str>>,
    line_end: &'a str,
}

/// Splits the text as the csv crate does, for which a quotation mark is special only if it opens a cell.
pub(super) fn split(text: &str, separator: char) -> Vec<Record<'_>> {
    let (mut records, mut record, mut rest) = (Vec::new(), Record::default(), text);
    while !(rest.is_empty() && record.cells.is_empty()) {
        let quoted = quoted_length(rest);
        let plain = rest[quoted..].find([separator, '\r', '\n']);
        let (cell, after) = rest.split_at(plain.map_or(rest.len(), |plain| quoted + plain));
        record.cells.push(cell.into());
        let mark = if after.starts_with("\r\n") { 2 } else { after.len().min(1) };
        rest = &after[mark..];
        if !after.starts_with(separator) {
            record.line_end = &after[..mark];
            records.push(std::mem::take(&mut record));
        }
    }
    records
}

/// How far the quotation marks at the start of a cell reach. Two in a row stand for one.
fn quoted_length(text: &str) -> usize {
    let mut length = 0;
    while let Some(inner) = text[length..].strip_prefix('"') {
        length = inner.find('"').map_or(text.len(), |end| length + end + 2);
    }
    length
}

/// A new row gets the line end of the first. The last has one only if the file `ends_line`.
pub(super) fn join(records: &[Record<'_>], separator: char, ends_line: bool) -> String {
    let usual = records.iter().map(|it| it.line_end).find(|it| !it.is_empty()).unwrap_or("\n");
    let (mut text, mut line_end) = (String::new(), "");
    for record in records.iter().filter(|record| !record.cells.is_empty()) {
        text += line_end;
        text += &record.cells.join(separator.encode_utf8(&mut [0; 4]));
        line_end = if record.line_end.is_empty() { usual } else { record.line_end };
    }
    if ends_line { text + line_end } else { text }
}

impl Record<'_> {
    pub(super) fn blank(width: usize) -> Self {
        Self { cells: vec!["".into(); width], line_end: "" }
    }

    pub(super) fn width(&self) -> usize {
        self.cells.len()
    }

    /// What a cell holds, roughly: enough to tell its style, and whether it is empty.
    pub(super) fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell.trim_matches('"').trim())
    }

    /// Exactly what a cell holds, but for the spaces around it.
    pub(super) fn text(&self, column: usize) -> String {
        let cell = self.cells.get(column).map_or("", |cell| cell.trim());
        let quoted = cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        quoted.map_or(cell.into(), |inner| inner.replace("\"\"", "\""))
    }

    /// A cell keeps its quotation marks, or else the spaces that line it up.
    pub(super) fn set(&mut self, column: usize, text: &str, separator: char) {
        if self.cells.len() <= column {
            self.cells.resize(column + 1, "".into());
        }
        let old = &self.cells[column];
        let new = if old.starts_with('"') || text.contains([separator, '"', '\r', '\n']) {
            format!("\"{}\"", text.replace('"', "\"\""))
        } else {
            format!("{}{text}", &old[..old.len() - old.trim_start().len()])
        };
        self.cells[column] = new.into();
    }

    pub(super) fn clear(&mut self) {
        self.cells.clear();
    }
}
