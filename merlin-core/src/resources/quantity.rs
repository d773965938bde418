//! The kinds of number that resources hold.

use std::ops::{Div, Mul};

use super::exact_sum::ExactSum;
use crate::protocol::{EffectKind, EffectTrait};
use crate::time::{Duration, TimeUnits};
use crate::value::{Encoder, Value, ValueMapper};

/// What a [`Real`](super::Real) can measure: `f64`, [`Duration`], or a `uom` quantity.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot vary continuously",
    note = "a continuous value is an `f64`, a `Duration` or a `uom` quantity; convert a discrete resource with `map`"
)]
pub trait Quantity: ValueMapper + Copy + PartialOrd {
    /// The number that stands for it in results.
    fn to_number(self) -> f64;

    /// The reverse of [`to_number`](Self::to_number).
    fn from_number(number: f64) -> Self;

    /// The unit of that number, if the type says.
    fn unit() -> Option<String> {
        Self::schema().unit
    }
}

/// A quantity that builds up at a rate.
pub trait Amount: Quantity {
    /// This quantity per second.
    type Rate: Quantity;
}

impl Quantity for f64 {
    #[inline]
    fn to_number(self) -> f64 {
        self
    }

    #[inline]
    fn from_number(number: f64) -> Self {
        number
    }
}

impl Amount for f64 {
    type Rate = f64;
}

impl Quantity for Duration {
    fn to_number(self) -> f64 {
        self.as_secs_f64()
    }

    fn from_number(seconds: f64) -> Self {
        seconds.seconds()
    }

    fn unit() -> Option<String> {
        Some("s".into())
    }
}

impl Amount for Duration {
    type Rate = f64;
}

/// What a [`Counter`](super::Counter) can add up: an integer, `f64`, [`Duration`] or a `uom` quantity.
///
/// Sums are exact, and one that leaves the type's range is a fault in every build profile.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be added up",
    note = "a sum is of integers, `f64`, `Duration` or a `uom` quantity"
)]
pub trait Summand: ValueMapper + Copy + PartialEq {
    #[doc(hidden)]
    type Sum: Total;

    #[doc(hidden)]
    fn term(self) -> Self::Sum;

    /// `None` if the type has no such value. Floats have infinities and NaN.
    #[doc(hidden)]
    fn rounded(sum: &Self::Sum) -> Option<Self>;
}

/// A sum that has lost nothing.
pub trait Total: EffectTrait + ValueMapper {
    fn include(&mut self, other: &Self);

    #[must_use]
    fn negated(self) -> Self;

    /// The number, for messages.
    fn text(&self) -> String;

    fn is_finite(&self) -> bool {
        true
    }
}

impl Total for ExactSum {
    #[inline]
    fn include(&mut self, other: &Self) {
        self.merge(other);
    }

    #[inline]
    fn negated(mut self) -> Self {
        self.negate();
        self
    }

    fn text(&self) -> String {
        format!("{:?}", self.value())
    }

    #[inline]
    fn is_finite(&self) -> bool {
        self.largest_part().is_finite()
    }
}

/// A sum of integers of up to 64 bits, which no run is long enough to overflow.
#[derive(Clone, Copy, Debug, Default)]
pub struct WideSum(i128);

impl Total for WideSum {
    #[inline]
    fn include(&mut self, other: &Self) {
        self.0 += other.0;
    }

    #[inline]
    fn negated(self) -> Self {
        Self(-self.0)
    }

    fn text(&self) -> String {
        self.0.to_string()
    }
}

mapped_as!(WideSum, Value, |sum| Value::Int(sum.0), |value| match value {
    Value::Int(sum) => Ok(Self(sum)),
    other => Err(format!("{other} is not a whole number")),
});

macro_rules! commuting {
    ($($sum:ty: |$own:ident| $number:expr => $kind:expr),*) => {$(
        impl EffectTrait for $sum {
            #[inline]
            fn empty() -> Self {
                Self::default()
            }

            #[inline]
            fn sequentially(mut self, later: Self) -> Self {
                self.include(&later);
                self
            }

            #[inline]
            fn concurrently(self, other: Self) -> Self {
                self.sequentially(other)
            }

            #[inline]
            fn absorb(&mut self, other: &mut Self) {
                self.include(other);
            }

            fn describe(&self, out: &mut dyn Encoder) {
                let $own = self;
                described_as("add", &$number, out);
            }

            fn kind(&self) -> EffectKind {
                let $own = self;
                $kind
            }
        }
    )*};
}

commuting!(
    ExactSum: |sum| sum.value() => EffectKind::AddReal(sum.value()),
    WideSum: |sum| Value::Int(sum.0) => EffectKind::AddWhole(sum.0)
);

/// Describes an effect as a verb and its object, such as `{"add": 5}`.
pub(super) fn described_as(verb: &str, object: &impl ValueMapper, out: &mut dyn Encoder) {
    out.begin_struct();
    out.field(verb);
    object.encode(out);
    out.end_struct();
}

impl Summand for f64 {
    type Sum = ExactSum;

    #[inline]
    fn term(self) -> ExactSum {
        self.into()
    }

    #[inline]
    fn rounded(sum: &ExactSum) -> Option<Self> {
        Some(sum.value())
    }
}

impl Summand for Duration {
    type Sum = WideSum;

    fn term(self) -> WideSum {
        self.as_micros().term()
    }

    fn rounded(sum: &WideSum) -> Option<Self> {
        i64::rounded(sum).map(Self::from_micros)
    }
}

/// Multiplication of resources' values. Overflow is a fault in every build profile.
#[diagnostic::on_unimplemented(message = "a resource of `{Self}` cannot be multiplied by `{By}`")]
pub trait Times<By> {
    type Output: ValueMapper;

    fn product(self, by: By) -> Self::Output;
}

/// Division of resources' values.
#[diagnostic::on_unimplemented(message = "a resource of `{Self}` cannot be divided by `{By}`")]
pub trait Over<By> {
    type Output: ValueMapper;

    fn quotient(self, by: By) -> Self::Output;
}

impl<A: Quantity + Mul<B, Output: ValueMapper>, B: Quantity> Times<B> for A {
    type Output = A::Output;

    fn product(self, by: B) -> A::Output {
        self * by
    }
}

impl<A: Quantity + Div<B, Output: ValueMapper>, B: Quantity> Over<B> for A {
    type Output = A::Output;

    fn quotient(self, by: B) -> A::Output {
        self / by
    }
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Summand for $integer {
            type Sum = WideSum;

            #[inline]
            fn term(self) -> WideSum {
                WideSum(self as i128)
            }

            #[inline]
            fn rounded(sum: &WideSum) -> Option<Self> {
                sum.0.try_into().ok()
            }
        }

        impl Times<Self> for $integer {
            type Output = Self;

            #[inline]
            fn product(self, by: Self) -> Self {
                self.checked_mul(by).expect("a product of resources overflowed")
            }
        }

        impl Over<Self> for $integer {
            type Output = Self;

            #[inline]
            fn quotient(self, by: Self) -> Self {
                self / by
            }
        }
    )*};
}

integers!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);

/// The sum as a finite `T`, or else what to tell the modeler.
#[inline]
pub(super) fn in_range<T: Summand>(sum: &T::Sum) -> Result<T, String> {
    T::rounded(sum).filter(|_| sum.is_finite()).ok_or_else(|| sum_out_of_range::<T>(sum))
}

#[cold]
fn sum_out_of_range<T: Summand>(sum: &T::Sum) -> String {
    format!("{}: it would be {}", out_of_range::<T>(), sum.text())
}

#[cold]
pub(super) fn out_of_range<T>() -> String {
    format!("the sum is not a finite number in the range of `{}`", std::any::type_name::<T>())
}
