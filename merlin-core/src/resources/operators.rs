//! Arithmetic on handles. The result is discrete if both sides are, and otherwise continuous.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::discrete::total;
use super::quantity::{Over, Times, Total};
use super::{
    Accumulator, Amount, Counter, Discrete, Inputs, Integral, IntoDiscrete, IntoReal, Polynomial,
    Quantity, Real, Register, Stopwatch, Summand,
};
use crate::time::Duration;
use crate::value::ValueMapper;

#[track_caller]
fn termwise<A: Quantity, B: Quantity, C: Quantity>(
    left: Real<A>,
    right: Real<B>,
    operate: fn(&Polynomial, &Polynomial) -> Polynomial,
) -> Real<C> {
    Real::derived(move |query| operate(&left.query(query), &right.query(query)))
}

#[track_caller]
fn product<A: Quantity, B: Quantity, C: Quantity>(left: Real<A>, right: Real<B>) -> Real<C> {
    Real::expiring(move |query| left.query(query).product_near(&right.query(query), query.now()))
}

/// Implements one operator, given the generics, the operands, any bounds and the output.
macro_rules! operator {
    ($trait:ident::$method:ident [$($generics:tt)*] ($left:ident: $left_type:ty, $right:ident: $right_type:ty)
        [$($bounds:tt)*] -> $output:ty $body:block) => {
        impl<$($generics)*> $trait<$right_type> for $left_type where $($bounds)* {
            type Output = $output;

            #[inline]
            #[track_caller]
            fn $method(self, $right: $right_type) -> $output {
                let $left = self;
                $body
            }
        }
    };
}

macro_rules! discrete_arithmetic {
    ([$($generics:tt)*] $handle:ty, $value:ty) => {
        operator!(Add::add [R: IntoDiscrete<Value = T>, $($generics)*] (left: $handle, right: R)
            [T: Summand] -> Discrete<T> {
            (left, right).map(|(left, right)| total([left.term(), right.term()]))
        });
        operator!(Sub::sub [R: IntoDiscrete<Value = T>, $($generics)*] (left: $handle, right: R)
            [T: Summand] -> Discrete<T> {
            (left, right).map(|(left, right)| total([left.term(), right.term().negated()]))
        });
        operator!(Mul::mul [R: IntoDiscrete, $($generics)*] (left: $handle, right: R)
            [T: Times<R::Value>] -> Discrete<<T as Times<R::Value>>::Output> {
            (left, right).map(|(left, right)| left.product(right))
        });
        operator!(Div::div [R: IntoDiscrete, $($generics)*] (left: $handle, right: R)
            [T: Over<R::Value>] -> Discrete<<T as Over<R::Value>>::Output> {
            (left, right).map(|(left, right)| left.quotient(right))
        });

        impl<$($generics)*> Neg for $handle where T: Summand {
            type Output = Discrete<T>;

            #[track_caller]
            fn neg(self) -> Discrete<T> {
                self.map(|value| total([value.term().negated()]))
            }
        }

        for_handles!(real, mixed_arithmetic, [$($generics)*] $handle);
    };
}

/// A discrete resource on the left of a continuous one.
macro_rules! mixed_arithmetic {
    ([$($generics:tt)*] $real:ty, $value:ty, [$($own:tt)*] $discrete:ty) => {
        operator!(Add::add [$($own)*, $($generics)*] (left: $discrete, right: $real)
            [T: Quantity, $real: IntoReal<Quantity = T>] -> Real<T> { left.into_real() + right });
        operator!(Sub::sub [$($own)*, $($generics)*] (left: $discrete, right: $real)
            [T: Quantity, $real: IntoReal<Quantity = T>] -> Real<T> { left.into_real() - right });
        operator!(Mul::mul [$($own)*, $($generics)*] (left: $discrete, right: $real)
            [T: Quantity + Times<$value, Output: Quantity>] -> Real<<T as Times<$value>>::Output> {
            product(left.into_real(), right.into_real())
        });
    };
}

macro_rules! real_arithmetic {
    ([$($generics:tt)*] $handle:ty, $value:ty) => {
        operator!(Add::add [R: IntoReal<Quantity = $value>, $($generics)*] (left: $handle, right: R)
            [] -> Real<$value> {
            termwise(left.into_real(), right.into_real(), |left, right| left + right)
        });
        operator!(Sub::sub [R: IntoReal<Quantity = $value>, $($generics)*] (left: $handle, right: R)
            [] -> Real<$value> {
            termwise(left.into_real(), right.into_real(), |left, right| left - right)
        });
        operator!(Mul::mul [R: IntoReal, $($generics)*] (left: $handle, right: R)
            [$value: Times<R::Quantity, Output: Quantity>] -> Real<<$value as Times<R::Quantity>>::Output> {
            product(left.into_real(), right.into_real())
        });
        // A quotient is a polynomial only if the divisor is discrete.
        operator!(Div::div [R: IntoDiscrete<Value: Quantity>, $($generics)*] (left: $handle, right: R)
            [$value: Over<R::Value, Output: Quantity>] -> Real<<$value as Over<R::Value>>::Output> {
            termwise(left.into_real(), right.into_real(), |left, right| left.scaled(|c| c / right.coefficients()[0]))
        });

        impl<$($generics)*> Neg for $handle {
            type Output = Real<$value>;

            #[track_caller]
            fn neg(self) -> Real<$value> {
                Real::derived(move |query| -&self.query(query))
            }
        }
    };
}

for_handles!(discrete, discrete_arithmetic);
for_handles!(real, real_arithmetic);

/// A plain number on the left of a resource of its own type. Generic bounds on these would send
/// the compiler searching through them whenever two plain numbers are added.
macro_rules! number_first {
    ($generics:tt $number:ty: $($trait:ident::$method:ident),*; $handles:tt, $convert:ident -> $output:ty) => {
        $(number_first!(@each $generics $number, $trait::$method, $handles, $convert, $output);)*
    };
    (@each $generics:tt $number:ty, $trait:ident::$method:ident, [$($handle:ident),*], $convert:ident, $output:ty) => {
        $(operator!($trait::$method $generics (left: $number, right: $handle<$number>)
            [$handle<$number>: Copy] -> $output { left.$convert().$method(right) });)*
    };
}

macro_rules! plain_numbers {
    ($($number:ty),*) => {$(
        number_first!([] $number: Add::add, Sub::sub, Mul::mul, Div::div;
            [Discrete, Register, Counter], into_discrete -> Discrete<$number>);
    )*};
}

plain_numbers!(f64, i32, i64, u32, u64, usize);
number_first!([] f64: Add::add, Sub::sub, Mul::mul; [Real, Accumulator, Integral], into_real -> Real<f64>);

#[cfg(feature = "uom")]
mod measures {
    use super::super::units::{Dimension, Measure, Varying};
    use super::*;

    number_first!([D: Dimension + ?Sized] Measure<D>: Add::add, Sub::sub;
        [Discrete, Register, Counter], into_discrete -> Discrete<Measure<D>>);
    number_first!([D: Varying + ?Sized] Measure<D>: Add::add, Sub::sub;
        [Real, Accumulator, Integral], into_real -> Real<Measure<D>>);
}
