//! The rows above a CSV file's header, in which no data may get lost.

use std::ops::RangeInclusive;

use super::DataError;
use super::coverage::Micros;
use super::dates::Dates;
use super::error::Problems;
use super::series::out_of_order;
use crate::sheet::{Row, Sheet, same_name};
use crate::time::Timestamp;

const COVERS: &str = "covers";
const STRAY_DATA: &str = "this row looks like data, but stands above the header";

/// Refuses what a series would pass over. `time` is the column of its dates.
pub(super) fn check_series(sheet: &Sheet<'_>, dates: &Dates, time: usize, problems: &mut Problems) {
    for row in sheet.titles() {
        if is_coverage(&row) {
            let message = "a series covers the time from its first row to its last, so it takes \
                           no row `covers`";
            problems.add(row.line(), message);
        } else if dates.parse(row.cell(time)).is_ok() && filled(&row).count() > 1 {
            problems.add(row.line(), STRAY_DATA);
        }
    }
}

/// The time that a file of events says it covers. `timing` has the column of the starts, and then
/// those of the ends and the durations.
pub(super) fn stated_coverage(
    sheet: &Sheet<'_>,
    dates: &Dates,
    timing: &[usize],
    problems: &mut Problems,
) -> Option<RangeInclusive<Micros>> {
    let (statements, others): (Vec<_>, Vec<_>) = sheet.titles().into_iter().partition(is_coverage);
    for row in &others {
        let has_end = timing[1..].iter().any(|column| !row.cell(*column).is_empty());
        if statements.is_empty() && resembles_coverage(row) {
            problems.add(row.line(), misspelling());
        } else if has_end && dates.parse(row.cell(timing[0])).is_ok() {
            problems.add(row.line(), STRAY_DATA);
        } else if statements.is_empty()
            && filled(row).filter(|it| dates.parse(it).is_ok()).count() > 1
        {
            problems.add(row.line(), misspelling());
        }
    }
    for row in statements.iter().skip(1) {
        problems.add(row.line(), format!("there is more than one row `{COVERS}`"));
    }
    problems.check(coverage_in(statements.first()?, dates))
}

fn misspelling() -> String {
    format!("if this row gives the time that is covered, write `{COVERS},FIRST DATE,LAST DATE`")
}

fn filled(row: &Row) -> impl Iterator<Item = &str> {
    row.cells().filter(|cell| !cell.is_empty())
}

fn is_coverage(row: &Row) -> bool {
    filled(row).next().is_some_and(|first| same_name(first, COVERS))
}

/// Whether it is like `# covers: 2031-03-04 to 2031-03-05`, however that is split into cells.
fn resembles_coverage(row: &Row) -> bool {
    let first = filled(row).next().unwrap_or_default().to_lowercase();
    first.trim_start_matches(|letter: char| !letter.is_alphanumeric()).starts_with("cover")
        && row.cells().any(|cell| cell.contains(|letter: char| letter.is_ascii_digit()))
}

fn coverage_in(row: &Row, dates: &Dates) -> Result<RangeInclusive<Micros>, DataError> {
    let refusal = |error: &str| DataError::at_line(row.line(), format_args!("`{COVERS}`: {error}"));
    let date = |cell| dates.parse(cell).map(Timestamp::as_microsecond).map_err(|it| refusal(&it));
    let cells: Vec<_> = filled(row).collect();
    let [_, first, last, ref rest @ ..] = cells[..] else {
        return Err(refusal("it needs a first date and a last date"));
    };
    if rest.iter().any(|cell| dates.parse(cell).is_ok()) {
        return Err(refusal("it has more than two dates"));
    }
    match (date(first)?, date(last)?) {
        (first, last) if first <= last => Ok(first..=last),
        (first, last) => Err(DataError::at_line(row.line(), out_of_order(first, last))),
    }
}
