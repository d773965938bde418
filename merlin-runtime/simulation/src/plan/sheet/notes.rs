//! Copies the remarks on some directives from one CSV plan into another.

use merlin_core::sheet::{SheetError, same_name};

use super::columns::Column;
use super::places::Places;
use super::records;
use super::rewrite::encoded_like;

/// Each pair is a directive's place in this plan and its place in the source.
pub(in crate::plan) fn with_notes_of(
    (bytes, places): (&[u8], &Places),
    (source, source_places): (&[u8], &Places),
    pairs: &[(usize, usize)],
) -> Result<Vec<u8>, SheetError> {
    let (sheet, source) = (super::open(bytes)?, super::open(source)?);
    let (text, separator) = (sheet.text(), sheet.separator());
    let mut records = records::split(text, separator);
    let source_records = records::split(source.text(), source.separator());
    let (mut own_columns, mut width) = (note_columns(places), places.columns.0.len());
    for (source_column, name) in note_columns(source_places) {
        let found = own_columns.iter().position(|(_, own)| same_name(own, name));
        let mut column = found.map(|place| own_columns.remove(place).0);
        for &(place, source_place) in pairs {
            let note =
                source_records[source_places.directives[source_place] - 1].text(source_column);
            if column.is_none() && !note.is_empty() {
                records[sheet.header().number() - 1].set(width, name, separator);
                (column, width) = (Some(width), width + 1);
            }
            if let Some(column) = column {
                records[places.directives[place] - 1].set(column, &note, separator);
            }
        }
    }
    // The source has no remarks in the columns that are left.
    for (column, _) in own_columns {
        for (place, _) in pairs {
            records[places.directives[*place] - 1].set(column, "", separator);
        }
    }
    Ok(encoded_like(bytes, &records::join(&records, separator, text.ends_with(['\r', '\n']))))
}

fn note_columns(places: &Places) -> Vec<(usize, &str)> {
    let columns = places.columns.0.iter().enumerate();
    let notes = columns.filter_map(|(place, column)| match column {
        Column::Note(name) => Some((place, name.as_str())),
        _ => None,
    });
    notes.collect()
}
