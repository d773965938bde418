//! Durations as text: every spelling found in Aerie's files, and those that people type.

use std::fmt;
use std::str::FromStr;

use super::Duration;

const SECOND: i128 = 1_000_000;
const MINUTE: i128 = 60 * SECOND;
const HOUR: i128 = 60 * MINUTE;
const DAY: i128 = 24 * HOUR;
const WEEK: i128 = 7 * DAY;
const MONTH: i128 = 30 * DAY;
const YEAR: i128 = 12 * MONTH;
/// Postgres, which stores Aerie's intervals, counts each twelve months as 365.25 days.
const YEAR_EXCESS: i128 = 5 * DAY + 6 * HOUR;

/// Each unit's length, its words and its abbreviations. Any but a single letter may add an `s`.
const UNITS: [(i128, &[&str], &[&str]); 9] = [
    (1, &["microsecond"], &["us", "µs", "μs", "usec"]),
    (1_000, &["millisecond"], &["ms", "msec"]),
    (SECOND, &["second"], &["s", "sec"]),
    (MINUTE, &["minute"], &["m", "min"]),
    (HOUR, &["hour"], &["h", "hr"]),
    (DAY, &["day"], &["d"]),
    (WEEK, &["week"], &["w"]),
    (MONTH, &["month", "mon"], &[]),
    (YEAR, &["year"], &["y", "yr"]),
];

const MALFORMED: &str = "write it like `01:30:00`, `1h 30m` or `PT1H30M`";
const OVERFLOW: &str = "it is longer than 292,000 years";
const PAST_SIXTY: &str = "minutes and seconds must be below 60";
const AMBIGUOUS_SIGN: &str =
    "the sign could cover one part or all; sign every part, as in `-1h -30m`, or write `-01:30:00`";

/// Why some text is not a duration or a date.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} is not {expected}: {reason}")]
pub struct ParseTimeError {
    text: String,
    expected: &'static str,
    reason: String,
}

impl ParseTimeError {
    pub(crate) fn new(text: &str, expected: &'static str, reason: impl fmt::Display) -> Self {
        Self { text: text.chars().take(80).collect(), expected, reason: reason.to_string() }
    }
}

/// Writes `[-]HH:MM:SS.ffffff`, with as many digits of hours as it takes. `{:#}` leaves out
/// the zeros that end the fraction.
impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut clock = Vec::new();
        self.write_clock(&mut clock);
        let clock = String::from_utf8_lossy(&clock);
        f.pad(if f.alternate() {
            clock.trim_end_matches('0').trim_end_matches('.')
        } else {
            &clock
        })
    }
}

impl Duration {
    /// Appends what `Display` shows. It is quicker, for a file that holds millions of durations.
    #[inline]
    pub fn write_clock(self, out: &mut Vec<u8>) {
        if self < Self::ZERO {
            out.push(b'-');
        }
        let micros = self.as_micros().unsigned_abs();
        let (hours, rest) = (micros / 3_600_000_000, (micros % 3_600_000_000) as u32);
        if hours >= 100 {
            out.extend_from_slice(itoa::Buffer::new().format(hours / 100).as_bytes());
        }
        let (seconds, fraction) = (rest / 1_000_000, rest % 1_000_000);
        let pairs = [
            (hours % 100) as u32,
            seconds / 60,
            seconds % 60,
            fraction / 10_000,
            fraction / 100 % 100,
            fraction % 100,
        ];
        let mut clock = *b"00:00:00.000000";
        for (place, pair) in [0, 3, 6, 9, 11, 13].into_iter().zip(pairs) {
            clock[place..place + 2].copy_from_slice(&DIGIT_PAIRS[pair as usize]);
        }
        out.extend_from_slice(&clock);
    }
}

const DIGIT_PAIRS: [[u8; 2]; 100] = {
    let mut pairs = [*b"00"; 100];
    let mut number = 0;
    while number < 100 {
        pairs[number as usize] = [b'0' + number / 10, b'0' + number % 10];
        number += 1;
    }
    pairs
};

/// Reads a clock (`26:10:00.5`), numbers with units (`1h 30m`, `-1 day, 23:00:00`) or ISO 8601
/// (`P1DT2H`).
///
/// Each part carries its own sign and the parts are added. A month is 30 days and a year 365.25.
/// Fractions round to the nearest microsecond.
///
/// ```
/// use merlin_core::time::TimeUnits;
///
/// assert_eq!("1h 30m".parse(), Ok(90.minutes()));
/// assert_eq!("-1 day, 23:00:00".parse(), Ok(-1.hours()));
/// ```
impl FromStr for Duration {
    type Err = ParseTimeError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if let Some(micros) = exported_clock(text.as_bytes()) {
            return Ok(Self::from_micros(micros));
        }
        let mut reader = Reader { rest: text.trim().as_bytes(), micros: 0, calendar: 0 };
        reader.interval().map_err(|reason| ParseTimeError::new(text, "a duration", reason))
    }
}

/// A short cut for `H:MM:SS[.ffffff]`, which every directive of an exported plan has.
fn exported_clock(text: &[u8]) -> Option<i64> {
    let number = |digits: &[u8]| {
        let add =
            |sum, digit: &u8| digit.is_ascii_digit().then(|| sum * 10 + i64::from(digit - b'0'));
        digits.iter().try_fold(0, add)
    };
    let (hours, rest) = text.split_at(text.iter().take(10).position(|&byte| byte == b':')?);
    let (clock, fraction) = rest.split_first_chunk::<6>()?;
    let micros = match fraction {
        [] => 0,
        [b'.', digits @ ..] if digits.len() <= 6 => {
            number(digits)? * 10_i64.pow(6 - digits.len() as u32)
        }
        _ => return None,
    };
    let (minutes, seconds) = (number(&clock[1..3])?, number(&clock[4..])?);
    let is_clock = !hours.is_empty() && clock[3] == b':' && minutes < 60 && seconds < 60;
    is_clock.then_some(((number(hours)? * 60 + minutes) * 60 + seconds) * 1_000_000 + micros)
}

type Parsed<T> = Result<T, &'static str>;

/// A number kept as decimal digits, since a float would misplace microseconds.
struct Decimal<'a> {
    whole: u64,
    fraction: &'a [u8],
}

impl Decimal<'_> {
    fn times(&self, unit: i128) -> i128 {
        // Long multiplication from the last digit, in tenths so that the result can be rounded.
        let tenths = (self.fraction.iter().rev())
            .fold(0, |carry, digit| carry / 10 + u64::from(digit - b'0') * unit as u64);
        i128::from(self.whole) * unit + i128::from((tenths + 5) / 10)
    }
}

struct Reader<'a> {
    rest: &'a [u8],
    micros: i128,
    /// The share of `micros` that was given in months and years.
    calendar: i128,
}

impl<'a> Reader<'a> {
    fn interval(&mut self) -> Parsed<Duration> {
        let sign = self.sign();
        if self.eat(b'P') {
            self.iso_8601(sign.unwrap_or(1))?;
        } else {
            self.parts(sign)?;
        }
        let excess = if self.calendar == 0 { 0 } else { self.calendar / YEAR * YEAR_EXCESS };
        i64::try_from(self.micros + excess).map(Duration::from_micros).map_err(|_| OVERFLOW)
    }

    /// Numbers with units, and then perhaps a clock.
    fn parts(&mut self, mut sign: Option<i128>) -> Parsed<()> {
        let (mut after_minus, mut after_short_minus) = (false, false);
        loop {
            let number = self.decimal()?;
            let is_clock = self.eat(b':');
            let (micros, unit, is_short) = if is_clock {
                (self.clock(&number)?, HOUR, false)
            } else {
                let (unit, is_short) = self.unit()?;
                (number.times(unit), unit, is_short)
            };
            // A person means -90 minutes by `-1h 30m`, and Postgres -30. Programs write whole words.
            if sign.is_none() && micros != 0 && (after_short_minus || after_minus && is_short) {
                return Err(AMBIGUOUS_SIGN);
            }
            after_minus |= sign == Some(-1);
            after_short_minus |= sign == Some(-1) && is_short;
            self.add(sign.unwrap_or(1) * micros, unit)?;
            if self.rest.is_empty() {
                return Ok(());
            } else if is_clock {
                return Err(MALFORMED);
            }
            self.eat(b',');
            self.take(|byte| byte == b' ');
            sign = self.sign();
        }
    }

    /// What follows the colon after the hours.
    fn clock(&mut self, hours: &Decimal<'_>) -> Parsed<i128> {
        let minutes = self.decimal()?;
        let seconds =
            if self.eat(b':') { self.decimal()? } else { Decimal { whole: 0, fraction: &[] } };
        if !(hours.fraction.is_empty() && minutes.fraction.is_empty()) {
            return Err(MALFORMED);
        } else if minutes.whole >= 60 || seconds.whole >= 60 {
            return Err(PAST_SIXTY);
        }
        Ok(hours.times(HOUR) + minutes.times(MINUTE) + seconds.times(SECOND))
    }

    /// A unit's length, and whether it was abbreviated.
    fn unit(&mut self) -> Parsed<(i128, bool)> {
        self.take(|byte| byte == b' ');
        let word = self.take(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii());
        let singular = match word {
            [stem @ .., b's' | b'S'] if stem.len() > 1 => stem,
            _ => word,
        };
        let among = |names: &[&str]| {
            let mut names = names.iter().map(|name| name.as_bytes());
            names.any(|name| name.eq_ignore_ascii_case(word) || name.eq_ignore_ascii_case(singular))
        };
        let found = UNITS.iter().find(|(_, words, short)| among(words) || among(short));
        found.map(|(unit, _, short)| (*unit, among(short))).ok_or(MALFORMED)
    }

    /// What follows the `P`.
    fn iso_8601(&mut self, overall_sign: i128) -> Parsed<()> {
        let mut in_time = false;
        loop {
            in_time = in_time || self.eat(b'T');
            let sign = overall_sign * self.sign().unwrap_or(1);
            let number = self.decimal()?;
            let designators: &[_] = if in_time {
                &[(b'H', HOUR), (b'M', MINUTE), (b'S', SECOND)]
            } else {
                &[(b'Y', YEAR), (b'M', MONTH), (b'W', WEEK), (b'D', DAY)]
            };
            let (_, unit) =
                designators.iter().find(|(letter, _)| self.eat(*letter)).ok_or(MALFORMED)?;
            self.add(sign * number.times(*unit), *unit)?;
            if self.rest.is_empty() {
                return Ok(());
            }
        }
    }

    fn add(&mut self, micros: i128, unit: i128) -> Parsed<()> {
        let micros = i128::from(i64::try_from(micros).map_err(|_| OVERFLOW)?);
        self.micros += micros;
        if unit >= MONTH {
            self.calendar += micros;
        }
        Ok(())
    }

    fn sign(&mut self) -> Option<i128> {
        if self.eat(b'-') { Some(-1) } else { self.eat(b'+').then_some(1) }
    }

    fn decimal(&mut self) -> Parsed<Decimal<'a>> {
        let whole = self.take(|byte| byte.is_ascii_digit());
        let fraction = if self.eat(b'.') { self.take(|byte| byte.is_ascii_digit()) } else { &[] };
        if whole.is_empty() && fraction.is_empty() {
            return Err(MALFORMED);
        }
        let whole = (whole.iter())
            .try_fold(0u64, |sum, digit| sum.checked_mul(10)?.checked_add(u64::from(digit - b'0')));
        Ok(Decimal { whole: whole.ok_or(OVERFLOW)?, fraction })
    }

    fn eat(&mut self, expected: u8) -> bool {
        let found = self.rest.first().is_some_and(|byte| byte.eq_ignore_ascii_case(&expected));
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    fn take(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let length = self.rest.iter().take_while(|&&byte| wanted(byte)).count();
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }
}
