//! The `range` option of a parameter.

use std::fmt::{self, Display};
use std::ops::Bound::{self, Excluded, Included, Unbounded};
use std::ops::RangeBounds;

use super::Notices;
use crate::parameters::Notice;
use crate::time::{Duration, Timestamp};

/// A range for a parameter of type `P`.
pub type AnyRange<P> = Box<dyn Limits<P>>;

pub trait Limits<P> {
    fn in_words(&self) -> String;
    fn check(&self, value: &P, name: &str, notices: &mut Notices);
}

struct Range<T>((Bound<T>, Bound<T>));

impl<T: PartialOrd + Display, P: Ranged<T>> Limits<P> for Range<T> {
    fn in_words(&self) -> String {
        self.to_string()
    }

    fn check(&self, value: &P, name: &str, notices: &mut Notices) {
        value.each(&mut |item| {
            if !self.0.contains(item) {
                let message = format!("must be {self}, but is {item}");
                notices.push(Notice { subjects: vec![name.to_owned()], message });
            }
        });
    }
}

#[diagnostic::on_unimplemented(
    message = "`range` needs a range of `{T}`",
    label = "write `low..=high`, `low..high`, `low..` or `..=high`"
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
pub trait Ranged<T>: Sized {
    /// Visits the numbers or times that must be in the range.
    fn each(&self, visit: &mut dyn FnMut(&T));

    fn range(range: impl RangeOf<T>) -> AnyRange<Self>
    where
        T: Clone + PartialOrd + Display + 'static,
    {
        Box::new(Range((range.start_bound().cloned(), range.end_bound().cloned())))
    }
}

macro_rules! ordered {
    ($($type:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Ranged<Self> for $type {
            fn each(&self, visit: &mut dyn FnMut(&Self)) {
                visit(self);
            }
        }
    )*};
}

ordered!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize f32 f64 Duration Timestamp);

macro_rules! containers {
    ($([$($generics:tt)*] $type:ty,)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T, P: Ranged<T>, $($generics)*> Ranged<T> for $type {
            fn each(&self, visit: &mut dyn FnMut(&T)) {
                self.iter().for_each(|item| item.each(visit));
            }
        }
    )*};
}

containers!([] Option<P>, [] Vec<P>, [const N: usize] [P; N],);
