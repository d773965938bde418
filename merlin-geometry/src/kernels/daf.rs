//! The directory of a binary kernel, as NAIF's "DAF Required Reading" defines it.

use std::ops::Range;

const RECORD: usize = 1024;
/// A record of summaries begins with three numbers, and then has room for 25 of five numbers each.
const MOST_SUMMARIES: f64 = 25.0;
/// Bytes that a transfer in text mode would change, and where a file has them.
const TRANSFER_TEST: (usize, &[u8]) = (699, b"FTPSTR:\r:\n:\r\n:\r\0:\x81:\x10\xce:ENDFTP");

/// What the segments of a file give.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Holds {
    /// An SPK.
    Positions,
    /// A binary PCK.
    Orientations,
}

/// What a file says about one of its segments.
#[derive(Clone, Debug)]
pub(crate) struct Summary {
    /// The first and last ephemeris times that it covers.
    pub(crate) times: [f64; 2],
    /// The body that it places, or the frame that it orients.
    pub(crate) subject: i32,
    pub(crate) center: i32,
    pub(crate) frame: i32,
    pub(crate) data_type: i32,
    pub(crate) bytes: Range<usize>,
}

pub(super) fn is_binary(bytes: &[u8]) -> bool {
    let marks: [&[u8]; 6] = [b"DAF/", b"NAIF/DAF", b"DAS/", b"NAIF/DAS", b"DAFETF", b"DASETF"];
    marks.iter().any(|mark| bytes.starts_with(mark))
}

fn integer(bytes: &[u8], index: usize) -> i32 {
    i32::from_le_bytes(bytes.as_chunks().0[index])
}

fn number(bytes: &[u8], index: usize) -> f64 {
    f64::from_le_bytes(bytes.as_chunks().0[index])
}

fn cut_short(bytes: &[u8], needed: usize) -> String {
    format!("it is cut short: it has {} bytes, and needs {needed}", bytes.len())
}

pub(super) fn summaries(bytes: &[u8]) -> Result<(Holds, Vec<Summary>), String> {
    let holds = check_header(bytes)?;
    let damaged = || "its list of segments is damaged".to_owned();
    let (mut summaries, mut next) = (Vec::new(), f64::from(integer(bytes, 19)));
    // A list with more records than the file has must run in a circle.
    for _ in 0..=bytes.len() / RECORD {
        if next == 0.0 {
            return Ok((holds, summaries));
        }
        if !(2.0..1e9).contains(&next) || next.fract() != 0.0 {
            break;
        }
        let end = (next as usize).saturating_mul(RECORD);
        let record = bytes.get(end - RECORD..end).ok_or_else(|| cut_short(bytes, end))?;
        let count = number(record, 2);
        if !(0.0..=MOST_SUMMARIES).contains(&count) {
            break;
        }
        for entry in record[24..].chunks(40).take(count as usize) {
            let summary = summary(entry, holds).ok_or_else(damaged)?;
            if summary.bytes.end > bytes.len() {
                return Err(cut_short(bytes, summary.bytes.end));
            }
            summaries.push(summary);
        }
        next = number(record, 0);
    }
    Err(damaged())
}

fn check_header(bytes: &[u8]) -> Result<Holds, String> {
    if bytes.get(3..6) == Some(b"ETF") {
        return Err("it is in transfer format; convert it with NAIF's `tobin`".into());
    }
    let header = bytes.get(..RECORD).ok_or_else(|| cut_short(bytes, RECORD))?;
    let kind = String::from_utf8_lossy(&header[..8]);
    let unsupported = || {
        let kind = kind.trim();
        format!("it is a {kind} kernel, and the only binary ones that are read are SPK and PCK")
    };
    if !["DAF/SPK ", "DAF/PCK ", "NAIF/DAF"].contains(&&*kind) {
        return Err(unsupported());
    }
    // Old files do not name their byte order, but every summary has two times.
    if integer(header, 2).swap_bytes() == 2 {
        return Err("it is big-endian; convert it with NAIF's `bingo`".into());
    }
    let (place, test) = TRANSFER_TEST;
    if header.windows(7).any(|word| word == b"FTPSTR:") && !header[place..].starts_with(test) {
        return Err("it was damaged by a transfer in text mode; fetch it again as binary".into());
    }
    if header[88..].starts_with(b"VAX") {
        return Err("its numbers are in VAX format".into());
    }
    match (integer(header, 2), integer(header, 3)) {
        (2, 6) => Ok(Holds::Positions),
        (2, 5) => Ok(Holds::Orientations),
        _ => Err("its header is damaged".into()),
    }
}

fn summary(entry: &[u8], holds: Holds) -> Option<Summary> {
    let times = [number(entry, 0), number(entry, 1)];
    let (center, rest) = match holds {
        Holds::Positions => (integer(entry, 5), 6),
        Holds::Orientations => (0, 5),
    };
    let [frame, data_type, first, last] = [0, 1, 2, 3].map(|index| integer(entry, rest + index));
    // Addresses count numbers from 1.
    let (first, last) = (usize::try_from(first).ok()?.checked_sub(1)?, usize::try_from(last).ok()?);
    let is_sound = times[0] <= times[1] && times.iter().all(|it| it.is_finite()) && first < last;
    let bytes = first.checked_mul(8)?..last.checked_mul(8)?;
    is_sound.then(|| Summary { times, subject: integer(entry, 4), center, frame, data_type, bytes })
}
