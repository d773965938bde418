use std::any::Any;

use super::EffectKind;
use crate::activity::Failure;
use crate::time::Duration;
use crate::value::{AnyValue, Encoder};

/// A cell's [`CellType`](super::CellType) and [`EffectTrait`](super::EffectTrait) over boxed values.
///
/// It serves a driver that keeps states and histories its own way instead of in the
/// [`Slot`](super::Slot). Each method panics if handed a value that came from another cell.
pub trait Algebra {
    /// The effect that an event on the cell's topic has.
    fn project(&self, event: &dyn Any) -> Box<dyn Any>;
    /// [Describes](super::EffectTrait::describe) the effect that an event has.
    fn describe(&self, event: &dyn Any, out: &mut dyn Encoder);
    /// The [kind](super::EffectTrait::kind) of the effect that an event has.
    fn kind(&self, event: &dyn Any) -> EffectKind;
    /// See [`EffectTrait::empty`](super::EffectTrait::empty).
    fn empty(&self) -> Box<dyn Any>;
    /// See [`EffectTrait::sequentially`](super::EffectTrait::sequentially).
    fn sequentially(&self, earlier: Box<dyn Any>, later: Box<dyn Any>) -> Box<dyn Any>;
    /// See [`EffectTrait::concurrently`](super::EffectTrait::concurrently).
    fn concurrently(&self, one: Box<dyn Any>, other: Box<dyn Any>) -> Box<dyn Any>;
    /// See [`CellType::apply`](super::CellType::apply).
    fn apply(
        &self,
        state: &mut dyn Any,
        effect: Box<dyn Any>,
        now: Duration,
    ) -> Result<(), Failure>;
    /// See [`CellType::step`](super::CellType::step).
    fn step(&self, state: &dyn Any, elapsed: Duration) -> Option<Box<dyn AnyValue>>;
    /// See [`CellType::expiry`](super::CellType::expiry).
    fn expiry(&self, state: &dyn Any) -> Option<Duration>;
    /// The part of a state that [`Querier::get`](super::Querier::get) returns.
    fn view<'a>(&self, state: &'a dyn Any) -> &'a dyn AnyValue;
}
