//! Stores that share one way out.

use super::{Amount, Integral, IntoReal, Quantity, Real};
use crate::builder::Builder;

/// A limited rate, such as a downlink, that drains [bins](Builder::bin) in order of priority.
///
/// Each bin gets whatever the bins added before it cannot use.
#[derive(Debug)]
pub struct Outlet<Q: Amount = f64> {
    unused: Real<Q::Rate>,
}

impl<Q: Amount> Outlet<Q> {
    /// An outlet that can carry `rate`, which should not be negative.
    pub fn new(rate: impl IntoReal<Quantity = Q::Rate>) -> Self {
        Self { unused: rate.into_real() }
    }

    /// The rate that the bins added so far leave unused.
    pub fn unused(&self) -> Real<Q::Rate> {
        self.unused
    }
}

/// A store that an [`Outlet`] drains.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Bin<Q: Amount = f64> {
    /// What it holds. What does not fit is [spilled](Integral::spilled).
    pub volume: Integral<Q>,
    /// Its share of the outlet. An empty bin passes its inflow straight through, as far as it can.
    pub outflow: Real<Q::Rate>,
}

impl Builder {
    /// Adds an empty [`Bin`] behind all that `outlet` already drains. Its volume is recorded under `name`.
    #[track_caller]
    pub fn bin<Q: Amount>(
        &mut self,
        name: impl AsRef<str>,
        inflow: impl IntoReal<Quantity = Q::Rate>,
        capacity: impl IntoReal<Quantity = Q>,
        outlet: &mut Outlet<Q>,
    ) -> Bin<Q> {
        let (offered, empty) = (outlet.unused, <Q as Quantity>::from_number(0.0));
        let bounds = Real::constant(empty)..=capacity.into_real();
        let volume = self.clamped_integral(name, empty, inflow.into_real() - offered, bounds);
        // A negative inflow, which deletes data, is no reason to offer more than the outlet carries.
        outlet.unused = volume.underflow().min(offered);
        Bin { volume, outflow: offered - outlet.unused }
    }
}
