//! Mappers for numbers, text and times.

use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;

use super::{DecodeError, Encoder, Fields, Schema, Shape, Value, ValueMapper};
use crate::time::{Duration, Timestamp, parse_exact_timestamp};

/// From here on, reading a number as floating point may already have rounded it.
const INEXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

/// Whether JSON readers keep this number exact. Wider ones are written as decimal text.
#[inline]
fn fits_json(number: i128) -> bool {
    (i64::MIN.into()..=u64::MAX.into()).contains(&number)
}

fn whole<T: TryFrom<i128> + FromStr>(value: &Value) -> Option<T> {
    match *value {
        Value::Int(number) => number.try_into().ok(),
        Value::Real(number) if number.fract() == 0.0 && number.abs() < INEXACT => {
            (number as i128).try_into().ok()
        }
        Value::String(ref digits) if !digits.parse().is_ok_and(fits_json) => digits.parse().ok(),
        _ => None,
    }
}

#[cold]
fn not_whole(min: &dyn Display, max: &dyn Display, found: &Value) -> DecodeError {
    let hint = match *found {
        Value::Real(number) if number.abs() >= INEXACT => " (this large, in plain digits)",
        _ => "",
    };
    DecodeError::expected(format_args!("a whole number from {min} to {max}{hint}"), found)
}

macro_rules! scalar {
    (
        $type:ty $(as $bits:ident)?,
        $shape:ident,
        |$this:ident, $out:ident| $encode:expr,
        |$value:ident| $decode:expr
    ) => {
        impl ValueMapper for $type {
            fn schema() -> Schema {
                Shape::$shape.into()
            }

            #[inline]
            fn encode(&self, $out: &mut dyn Encoder) {
                let $this = self;
                $encode
            }

            fn decode($value: &Value) -> Result<Self, DecodeError> {
                $decode
            }

            #[inline]
            fn is_same(&self, other: &Self) -> bool {
                self$(.$bits())? == other$(.$bits())?
            }
        }
    };
}

macro_rules! integers {
    ($($type:ty)*) => {$(
        scalar!(
            $type,
            Int,
            |number, out| match i128::try_from(*number).ok().filter(|&wide| fits_json(wide)) {
                Some(wide) => out.int(wide),
                None => out.string(&number.to_string()),
            },
            |value| whole(value).ok_or_else(|| not_whole(&Self::MIN, &Self::MAX, value))
        );
    )*};
}

integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

scalar!(f64 as to_bits, Real, |number, out| out.real(*number), |value| {
    value.as_f64().ok_or_else(|| DecodeError::expected("a number", value))
});

scalar!(f32 as to_bits, Real, |number, out| out.real((*number).into()), |value| {
    let wide = f64::decode(value)?;
    let narrow = wide as f32;
    if narrow.is_finite() == wide.is_finite() {
        Ok(narrow)
    } else {
        Err(DecodeError::expected("a number that fits in 32 bits", value))
    }
});

scalar!(bool, Boolean, |truth, out| out.bool(*truth), |value| match *value {
    Value::Bool(truth) => Ok(truth),
    _ => Err(DecodeError::expected("true or false", value)),
});

scalar!(char, String, |letter, out| out.string(letter.encode_utf8(&mut [0; 4])), |value| {
    let letter = value.as_str().and_then(|text| text.parse().ok());
    letter.ok_or_else(|| DecodeError::expected("a string of one character", value))
});

scalar!(String, String, |text, out| out.string(text), |value| {
    value.as_str().map(Self::from).ok_or_else(|| DecodeError::expected("a string", value))
});

scalar!(PathBuf as as_os_str, Path, |path, out| out.path(path), |value| {
    String::decode(value).map(Self::from)
});

scalar!(Duration, Duration, |duration, out| out.int(duration.as_micros().into()), |value| {
    if let Value::String(text) = value {
        return text.parse().map_err(|error| DecodeError::new(format!("{error}")));
    }
    let wanted = "a duration, as whole microseconds or as text such as \"1h 30m\"";
    whole(value).map(Self::from_micros).ok_or_else(|| DecodeError::expected(wanted, value))
});

scalar!(Timestamp, String, |time, out| out.string(&time.to_string()), |value| {
    let wanted = "a time such as \"2031-03-04T05:06:07Z\"";
    let text = value.as_str().ok_or_else(|| DecodeError::expected(wanted, value))?;
    parse_exact_timestamp(text).map_err(|error| DecodeError::new(error.to_string()))
});

/// Nothing, which Aerie writes as an empty struct.
impl ValueMapper for () {
    fn schema() -> Schema {
        Shape::Struct(Vec::new()).into()
    }

    fn encode(&self, out: &mut dyn Encoder) {
        out.begin_struct();
        out.end_struct();
    }

    fn decode(value: &Value) -> Result<Self, DecodeError> {
        Fields::of(value)?.finish(&[])
    }
}
