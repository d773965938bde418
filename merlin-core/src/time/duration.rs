use std::iter::Sum;
use std::num::TryFromIntError;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Rem, Sub, SubAssign};

use jiff::{SignedDuration, Timestamp};

const MICROS_PER_SECOND: f64 = 1e6;

macro_rules! constructors {
    ($($name:ident $words:literal $micros:literal;)*) => {$(
        #[doc = concat!("The given number of ", $words, ". Unlike [`TimeUnits`], it works in a `const`.")]
        #[track_caller]
        pub const fn $name(count: i64) -> Self {
            checked(count.checked_mul($micros))
        }
    )*};
}

/// A signed number of microseconds, reaching about 292,000 years either way.
///
/// Arithmetic panics on overflow in every build profile, which a simulation reports as a fault.
///
/// Multiplying by an `f64` rounds to the nearest microsecond, and dividing by an `i64` rounds
/// towards zero. `try_into` gives the standard library's `Duration`, unless this one is negative.
///
/// ```
/// use merlin_core::time::TimeUnits;
///
/// assert_eq!(1.5.hours(), 90.minutes());
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Duration(i64);

impl Duration {
    /// No time at all.
    pub const ZERO: Self = Self(0);
    /// The smallest step of simulated time.
    pub const MICROSECOND: Self = Self(1);
    /// The longest duration, which also stands for "never".
    pub const MAX: Self = Self(i64::MAX);

    /// The given number of microseconds.
    pub const fn from_micros(micros: i64) -> Self {
        Self(micros)
    }

    constructors! {
        from_millis "milliseconds" 1_000;
        from_secs "seconds" 1_000_000;
        from_mins "minutes" 60_000_000;
        from_hours "hours" 3_600_000_000;
        from_days "days of 24 hours" 86_400_000_000;
    }

    /// The time from one date to another, which is negative if `to` comes first.
    pub fn between(from: Timestamp, to: Timestamp) -> Self {
        Self(to.as_microsecond() - from.as_microsecond())
    }

    /// The number of microseconds.
    pub const fn as_micros(self) -> i64 {
        self.0
    }

    /// The number of seconds.
    pub const fn as_secs_f64(self) -> f64 {
        self.0 as f64 / MICROS_PER_SECOND
    }

    /// The sum, or `None` if it overflows.
    #[inline]
    pub fn checked_add(self, other: Self) -> Option<Self> {
        self.0.checked_add(other.0).map(Self)
    }

    /// The difference, or `None` if it overflows.
    pub fn checked_sub(self, other: Self) -> Option<Self> {
        self.0.checked_sub(other.0).map(Self)
    }

    /// The product, or `None` if it overflows.
    pub fn checked_mul(self, factor: i64) -> Option<Self> {
        self.0.checked_mul(factor).map(Self)
    }

    /// The quotient, rounded towards zero, or `None` if `divisor` is zero or it overflows.
    pub fn checked_div(self, divisor: i64) -> Option<Self> {
        self.0.checked_div(divisor).map(Self)
    }

    /// The same length without its sign.
    #[must_use]
    #[track_caller]
    pub const fn abs(self) -> Self {
        checked(self.0.checked_abs())
    }

    /// The sum, or the nearest end of the range if it overflows.
    #[must_use]
    pub const fn saturating_add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

#[inline]
#[track_caller]
const fn checked(micros: Option<i64>) -> Duration {
    Duration(micros.expect("a duration must be finite and within 292,000 years"))
}

impl Add for Duration {
    type Output = Self;
    #[inline]
    #[track_caller]
    fn add(self, other: Self) -> Self {
        checked(self.0.checked_add(other.0))
    }
}

impl Sub for Duration {
    type Output = Self;
    #[inline]
    #[track_caller]
    fn sub(self, other: Self) -> Self {
        checked(self.0.checked_sub(other.0))
    }
}

impl AddAssign for Duration {
    #[track_caller]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Duration {
    #[track_caller]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Neg for Duration {
    type Output = Self;
    #[track_caller]
    fn neg(self) -> Self {
        checked(self.0.checked_neg())
    }
}

impl Mul<i64> for Duration {
    type Output = Self;
    #[inline]
    #[track_caller]
    fn mul(self, factor: i64) -> Self {
        checked(self.0.checked_mul(factor))
    }
}

/// Rounds to the nearest microsecond.
impl Mul<f64> for Duration {
    type Output = Self;
    #[inline]
    #[track_caller]
    fn mul(self, factor: f64) -> Self {
        // On most targets `round` is a call. A cast rounds towards zero, so adding the largest number
        // below a half gives the same.
        let micros = self.0 as f64 * factor;
        let rounded = (micros + 0.5_f64.next_down().copysign(micros)) as i64;
        checked((micros.abs() < i64::MAX as f64).then_some(rounded))
    }
}

/// Rounds towards zero.
impl Div<i64> for Duration {
    type Output = Self;
    #[track_caller]
    fn div(self, divisor: i64) -> Self {
        checked(self.0.checked_div(divisor))
    }
}

/// How many times the other duration fits in this one.
impl Div for Duration {
    type Output = f64;
    fn div(self, other: Self) -> f64 {
        self.0 as f64 / other.0 as f64
    }
}

/// The phase within a period. It is never negative.
impl Rem for Duration {
    type Output = Self;
    #[track_caller]
    fn rem(self, period: Self) -> Self {
        checked(self.0.checked_rem_euclid(period.0))
    }
}

impl Sum for Duration {
    fn sum<I: Iterator<Item = Self>>(durations: I) -> Self {
        durations.fold(Self::ZERO, Add::add)
    }
}

/// It fails for a negative duration, which the standard type cannot hold.
impl TryFrom<Duration> for std::time::Duration {
    type Error = TryFromIntError;

    fn try_from(duration: Duration) -> Result<Self, Self::Error> {
        duration.0.try_into().map(Self::from_micros)
    }
}

impl Add<Duration> for Timestamp {
    type Output = Self;
    #[track_caller]
    fn add(self, duration: Duration) -> Self {
        match self.checked_add(SignedDuration::from_micros(duration.0)) {
            Ok(date) => date,
            Err(_) => panic!("a date must lie within the years -9999 to 9999"),
        }
    }
}

impl Sub<Duration> for Timestamp {
    type Output = Self;
    #[track_caller]
    fn sub(self, duration: Duration) -> Self {
        self + -duration
    }
}

impl AddAssign<Duration> for Timestamp {
    #[track_caller]
    fn add_assign(&mut self, duration: Duration) {
        *self = *self + duration;
    }
}

impl SubAssign<Duration> for Timestamp {
    #[track_caller]
    fn sub_assign(&mut self, duration: Duration) {
        *self = *self - duration;
    }
}

macro_rules! units {
    ($($(#[$doc:meta])* $name:ident = $micros:expr;)*) => {$(
        $(#[$doc])*
        #[inline]
        #[track_caller]
        fn $name(self) -> Duration {
            self.times(Duration($micros))
        }
    )*};
}

/// Turns a number into a [`Duration`], as in `30.minutes()` or `0.25.seconds()`.
///
/// Fractions round to the nearest microsecond.
pub trait TimeUnits: Sized {
    /// This many of `unit`, such as a Martian sol.
    #[track_caller]
    fn times(self, unit: Duration) -> Duration;

    units! {
        /// This many microseconds.
        microseconds = 1;
        /// This many milliseconds.
        milliseconds = 1_000;
        /// This many seconds.
        seconds = 1_000_000;
        /// This many minutes.
        minutes = 60_000_000;
        /// This many hours.
        hours = 3_600_000_000;
        /// This many days of 24 hours.
        days = 86_400_000_000;
    }
}

// One integer and one float type, so that the type of a bare literal is never ambiguous.
impl TimeUnits for i64 {
    #[inline]
    fn times(self, unit: Duration) -> Duration {
        unit * self
    }
}

impl TimeUnits for f64 {
    #[inline]
    fn times(self, unit: Duration) -> Duration {
        unit * self
    }
}
