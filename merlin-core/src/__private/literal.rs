//! Defaults that are written as string literals.

use std::path::PathBuf;

use crate::time::{Timestamp, parse_timestamp};

/// The types whose default may be written as a string literal.
#[diagnostic::on_unimplemented(
    message = "this default is text, but the parameter is a `{Self}`",
    label = "write a Rust expression of that type, without quotes"
)]
pub trait FromText {
    const IS_DATE: bool = false;

    fn from_text(text: &str) -> Self;
}

macro_rules! from_text {
    ($($type:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl FromText for $type {
            fn from_text(text: &str) -> Self {
                text.into()
            }
        }
    )*};
}

from_text!(String, PathBuf);

#[diagnostic::do_not_recommend]
impl FromText for Timestamp {
    const IS_DATE: bool = true;

    fn from_text(text: &str) -> Self {
        parse_timestamp(text).unwrap_or_else(|error| panic!("{error}"))
    }
}

/// Text that is known to spell a `T`.
#[derive(Debug)]
pub struct Literal<T>(&'static str, fn(&str) -> T);

impl<T> Literal<T> {
    pub fn value(self) -> T {
        self.1(self.0)
    }
}

/// Generated code calls it in a `const`, so a bad date is a compile error.
#[track_caller]
pub const fn literal<T: FromText>(text: &'static str) -> Literal<T> {
    assert!(
        !T::IS_DATE || is_date(text.as_bytes()),
        "this default is no date; write one that exists, like \"2031-03-04T05:06:07Z\" or \"2031-063T05:06:07\""
    );
    Literal(text, T::from_text)
}

/// jiff cannot parse in a `const`, so this knows the usual ones among the forms that it reads.
const fn is_date(text: &[u8]) -> bool {
    let mut rest = Rest(text);
    let Some(year) = rest.number(4, 0, 9998) else { return false };
    rest.skip(b'-')
        && rest.day_in(year)
        && (rest.0.is_empty() || ((rest.skip(b'T') || rest.skip(b' ')) && rest.time_and_zone()))
}

/// What is still to be read. Each method takes one part from its front, and says if that is sound.
struct Rest<'a>(&'a [u8]);

impl Rest<'_> {
    const fn skip(&mut self, byte: u8) -> bool {
        match self.0 {
            [first, rest @ ..] if *first == byte => self.0 = rest,
            _ => return false,
        }
        true
    }

    const fn number(&mut self, mut digits: usize, low: u32, high: u32) -> Option<u32> {
        let mut number = 0;
        while digits > 0 {
            let [digit @ b'0'..=b'9', rest @ ..] = self.0 else { return None };
            number = number * 10 + (*digit - b'0') as u32;
            self.0 = rest;
            digits -= 1;
        }
        if low <= number && number <= high { Some(number) } else { None }
    }

    const fn two_digits_up_to(&mut self, high: u32) -> bool {
        self.number(2, 0, high).is_some()
    }

    const fn day_in(&mut self, year: u32) -> bool {
        let is_leap =
            year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
        if !matches!(self.0, [_, _, b'-', ..]) {
            return self.number(3, 1, 365 + is_leap as u32).is_some();
        }
        let days = match self.number(2, 1, 12) {
            None => return false,
            Some(2) => 28 + is_leap as u32,
            Some(4 | 6 | 9 | 11) => 30,
            Some(_) => 31,
        };
        self.skip(b'-') && self.number(2, 1, days).is_some()
    }

    const fn hours_and_minutes(&mut self) -> bool {
        self.two_digits_up_to(23) && self.skip(b':') && self.two_digits_up_to(59)
    }

    const fn seconds(&mut self) -> bool {
        self.two_digits_up_to(59) && (!self.skip(b'.') || self.fraction())
    }

    const fn fraction(&mut self) -> bool {
        let mut digits = 0;
        while self.number(1, 0, 9).is_some() {
            digits += 1;
        }
        matches!(digits, 1..=9)
    }

    const fn time_and_zone(&mut self) -> bool {
        if !self.hours_and_minutes() || (self.skip(b':') && !self.seconds()) {
            return false;
        }
        if self.skip(b'+') || self.skip(b'-') {
            return self.hours_and_minutes() && self.0.is_empty();
        }
        matches!(self.0, [] | [b'Z'])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_compiles_is_a_date_when_it_runs() {
        let dates = ["2020-366T23:59:59.5Z", "2100-02-28 00:00-08:00", "2000-02-29", "9998-365"];
        for date in dates {
            assert!(is_date(date.as_bytes()), "{date}");
            for (index, byte) in
                (0..date.len()).flat_map(|at| (b' '..=b'z').map(move |it| (at, it)))
            {
                let mut text = date.to_owned();
                text.replace_range(index..=index, &char::from(byte).to_string());
                for text in [&text, &text[..index]] {
                    assert!(!is_date(text.as_bytes()) || parse_timestamp(text).is_ok(), "{text}");
                }
            }
        }
    }
}
