//! The `range` option of a parameter.

use std::fmt::{self, Display};
use std::ops::Bound::{self, Excluded, Included, Unbounded};
use std::ops::RangeBounds;

use super::Notices;
use crate::parameters::Notice;
use crate::time::{Duration, Timestamp};

#[derive(Debug)]
pub struct Range<T>((Bound<T>, Bound<T>));

impl<T: Clone> Range<T> {
    pub fn new(range: impl RangeOf<T>) -> Self {
        Self((range.start_bound().cloned(), range.end_bound().cloned()))
    }
}

#[diagnostic::on_unimplemented(
    message = "`range` needs a range of `{T}`",
    label = "write `low..=high`, `low..high`, `low..` or `..=high`, with ends of the parameter's type"
)]
pub trait RangeOf<T>: RangeBounds<T> {}

#[diagnostic::do_not_recommend]
impl<T, R: RangeBounds<T>> RangeOf<T> for R {}

impl<T: Display> Display for Range<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            (Included(low), Included(high)) => return write!(f, "from {low} to {high}"),
            (Unbounded, Unbounded) => return f.write_str("anything"),
            (Included(low), _) => write!(f, "at least {low}")?,
            (Excluded(low), _) => write!(f, "above {low}")?,
            (Unbounded, _) => {}
        }
        let and = if matches!(self.0.0, Unbounded) { "" } else { " and " };
        match &self.0.1 {
            Included(high) => write!(f, "{and}at most {high}"),
            Excluded(high) => write!(f, "{and}below {high}"),
            Unbounded => Ok(()),
        }
    }
}

#[diagnostic::on_unimplemented(
    message = "a `{Self}` cannot have a `range`",
    label = "`range` is for numbers, durations and timestamps, and for options and lists of them",
    note = "check anything else in a `#[validation]` method"
)]
pub trait Ranged {
    type Bound;

    fn check(&self, range: &Range<Self::Bound>, name: &str, notices: &mut Notices);
}

macro_rules! ordered {
    ($($type:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Ranged for $type {
            type Bound = Self;

            fn check(&self, range: &Range<Self>, name: &str, notices: &mut Notices) {
                if !range.0.contains(self) {
                    notices.push(outside(self, range, name));
                }
            }
        }
    )*};
}

ordered!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize f32 f64 Duration Timestamp);

#[cold]
fn outside(value: &dyn Display, range: &dyn Display, name: &str) -> Notice {
    Notice { subjects: vec![name.to_owned()], message: format!("must be {range}, but is {value}") }
}

macro_rules! each {
    ($([$($generics:tt)*] $type:ty,)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Ranged, $($generics)*> Ranged for $type {
            type Bound = T::Bound;

            fn check(&self, range: &Range<T::Bound>, name: &str, notices: &mut Notices) {
                self.iter().for_each(|item| item.check(range, name, notices));
            }
        }
    )*};
}

each!([] Option<T>, [] Vec<T>, [const N: usize] [T; N],);
