//! CSV as spreadsheets save it.

use merlin_core::sheet::{Sheet, parse_date};
use merlin_core::value::ValueMapper;

/// The line and the power of each row, or what is wrong with it.
fn powers(file: impl AsRef<[u8]>) -> Vec<Result<(usize, f64), String>> {
    let sheet = Sheet::open(file.as_ref(), &["time"]).unwrap();
    let column = sheet.column("solar_power").unwrap().unwrap();
    let (mut rows, mut all) = (sheet.rows(), Vec::new());
    while let Some(row) = rows.next_row() {
        all.push(row.map_err(|error| error.to_string()).and_then(|row| {
            let value = sheet.value(row.cell(column), &f64::schema());
            Ok((row.line(), value.map_err(|error| error.to_string())?.as_f64().unwrap()))
        }));
    }
    all
}

#[test]
fn every_way_of_saving_gives_the_same_rows_on_the_same_lines() {
    let plain = "Time\n\ntime,Solar Power\na,1.5\n,\n\nb,1.234\n";
    let german = plain.replace(',', ";").replace('.', ",");
    let wide: Vec<u8> =
        format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let expected = [Ok((4, 1.5)), Ok((7, 1.234))];
    assert_eq!(powers(wide), expected);
    for text in [plain, &german, &plain.replace(',', "\t"), &format!("\u{feff}{plain}")] {
        for line_end in ["\n", "\r\n", "\r"] {
            assert_eq!(powers(text.replace('\n', line_end)), expected, "{text:?} {line_end:?}");
        }
    }
}

#[test]
fn a_line_break_within_a_cell_counts_as_a_line() {
    let file = "time,solar_power\r\n\"a\r\nb\",1\r\nc,2\r\n\r\nd,3";
    assert_eq!(powers(file), [Ok((2, 1.0)), Ok((4, 2.0)), Ok((6, 3.0))]);
}

#[test]
fn what_could_mean_two_things_is_refused() {
    for (file, cause) in [
        ("time;solar_power\na;1.234\nb;1,5", "decimals or thousands"),
        ("time,solar_power\na,\"1,234\"", "decimals or thousands"),
        ("time,solar_power\na,1,5", "line 2: the row has 3 cells"),
        ("time,solar_power,note\na,1,\"open\nb,2,\n", "line 2: a quotation mark"),
    ] {
        let message = powers(file).remove(0).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
    assert!(parse_date("03/04/2031 05:06").unwrap_err().to_string().contains("the month"));
}

#[test]
fn dates_are_read_in_each_spelling_that_is_clear() {
    for cell in ["2031-03-04 05:06", "2031/3/4 5:06", "04.03.2031 05:06:00", "2031-063T05:06:00"] {
        assert_eq!(parse_date(cell), Ok("2031-03-04T05:06:00Z".parse().unwrap()), "{cell}");
    }
}
