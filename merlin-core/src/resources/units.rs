//! Quantities of the `uom` crate as parameters and resources.
//!
//! Plans and results hold them as plain numbers in `uom`'s base units, which the schema names.

use std::any::TypeId;
use std::marker::PhantomData;
use std::ops::Sub;

use uom::si::{self, ISQ, SI, marker};
use uom::typenum::{Diff, Integer, P1};

use super::exact_sum::ExactSum;
use super::{Amount, Quantity, Summand};
use crate::value::{DecodeError, Encoder, Schema, Value, ValueMapper};

pub(super) type Measure<D> = si::Quantity<D, SI<f64>, f64>;

pub trait Dimension: si::Dimension + 'static {}

impl<D: si::Dimension + ?Sized + 'static> Dimension for D {}

/// A dimension that can be divided by time, as all can.
pub trait Varying: Dimension<T: Sub<P1, Output: Integer>> {}

impl<D: Dimension<T: Sub<P1, Output: Integer>> + ?Sized> Varying for D {}

impl<D: Dimension + ?Sized> Quantity for Measure<D> {
    fn to_number(self) -> f64 {
        self.value
    }

    fn from_number(value: f64) -> Self {
        Self { dimension: PhantomData, units: PhantomData, value }
    }
}

impl<D: Varying + ?Sized> Amount for Measure<D> {
    type Rate = Measure<ISQ<D::L, D::M, Diff<D::T, P1>, D::I, D::Th, D::N, D::J, D::Kind>>;
}

impl<D: Dimension + ?Sized> Summand for Measure<D> {
    type Sum = ExactSum;

    fn term(self) -> ExactSum {
        self.value.term()
    }

    fn rounded(sum: &ExactSum) -> Option<Self> {
        f64::rounded(sum).map(Self::from_number)
    }
}

impl<D: Dimension + ?Sized> ValueMapper for Measure<D> {
    fn schema() -> Schema {
        Schema { unit: label::<D>(), ..f64::schema() }
    }

    fn encode(&self, out: &mut dyn Encoder) {
        self.value.encode(out);
    }

    fn decode(value: &Value) -> Result<Self, DecodeError> {
        f64::decode(value).map(Self::from_number)
    }
}

const BASE_UNITS: [&str; 7] = ["m", "kg", "s", "A", "K", "mol", "cd"];

const NAMED_UNITS: [([i8; 7], &str); 10] = [
    ([0, 0, -1, 0, 0, 0, 0], "Hz"),
    ([1, 1, -2, 0, 0, 0, 0], "N"),
    ([-1, 1, -2, 0, 0, 0, 0], "Pa"),
    ([2, 1, -2, 0, 0, 0, 0], "J"),
    ([2, 1, -3, 0, 0, 0, 0], "W"),
    ([0, 0, 1, 1, 0, 0, 0], "C"),
    ([2, 1, -3, -1, 0, 0, 0], "V"),
    ([2, 1, -3, -2, 0, 0, 0], "ohm"),
    ([0, 1, -3, 0, 0, 0, 0], "W/m^2"),
    ([2, 1, -2, 0, -1, 0, 0], "J/K"),
];

fn label<D: Dimension + ?Sized>() -> Option<String> {
    let powers = [D::L::I8, D::M::I8, D::T::I8, D::I::I8, D::Th::I8, D::N::I8, D::J::I8];
    let kind = TypeId::of::<D::Kind>();
    let named = NAMED_UNITS.iter().find(|(named, _)| *named == powers);
    if let Some((_, name)) = named.filter(|_| kind == TypeId::of::<dyn uom::Kind>()) {
        return Some((*name).into());
    }
    if TypeId::of::<Measure<D>>() == TypeId::of::<si::f64::Torque>() {
        return Some("N*m".into());
    }
    // These have no dimension, and `uom` tells them apart by kind.
    let kinds = [
        (TypeId::of::<dyn marker::InformationKind>(), "B"),
        (TypeId::of::<dyn marker::AngleKind>(), "rad"),
        (TypeId::of::<dyn marker::SolidAngleKind>(), "sr"),
    ];
    let counted = kinds.into_iter().filter(|(id, _)| *id == kind).map(|(_, unit)| (unit, 1));
    let factors: Vec<_> = counted.chain(BASE_UNITS.into_iter().zip(powers)).collect();
    let written = |sign: i8| {
        factors.iter().filter(move |(_, power)| power.signum() == sign).map(|(unit, power)| {
            match power.abs() {
                1 => (*unit).to_owned(),
                power => format!("{unit}^{power}"),
            }
        })
    };
    let above = written(1).collect::<Vec<_>>().join("*");
    let below: String = written(-1).map(|unit| format!("/{unit}")).collect();
    match (above.as_str(), below.as_str()) {
        ("", "") => None,
        ("", _) => Some(format!("1{below}")),
        _ => Some(above + &below),
    }
}
