use crate::activity::Failure;
use crate::time::Duration;
use crate::value::{Encoder, ValueMapper};

/// The algebra by which effects on one cell combine.
///
/// # Laws
///
/// Write `a; b` for `a.sequentially(b)` and `a | b` for `a.concurrently(b)`. A driver may regroup
/// and reorder effects in any way that these laws allow.
///
/// 1. `(a; b); c` equals `a; (b; c)`.
/// 2. `(a | b) | c` equals `a | (b | c)`, and `a | b` equals `b | a`.
/// 3. [`empty`](Self::empty) changes nothing on either side of either operator.
/// 4. [Applying](CellType::apply) `a; b` is the same as applying `a` and then `b`.
///
/// A branch that did not touch a cell takes no part in its effect.
pub trait EffectTrait: Clone + 'static {
    /// The effect of doing nothing.
    fn empty() -> Self;

    /// This effect, followed by `later`.
    #[must_use]
    fn sequentially(self, later: Self) -> Self;

    /// This effect and `other`, made by tasks that could not see each other.
    #[must_use]
    fn concurrently(self, other: Self) -> Self;

    /// [`concurrently`](Self::concurrently) in place, for an effect that is slow to move. `other` is
    /// of no use afterwards.
    #[doc(hidden)]
    #[inline]
    fn absorb(&mut self, other: &mut Self) {
        let other = std::mem::replace(other, Self::empty());
        *self = std::mem::replace(self, Self::empty()).concurrently(other);
    }

    /// Writes one value that says what the effect does. By it, resuming a saved simulation notices
    /// that a task's code would now have had another effect.
    fn describe(&self, out: &mut dyn Encoder) {
        out.null();
    }

    /// How the effect bears on earlier ones. By it, `explain` knows which effects still count.
    fn kind(&self) -> EffectKind {
        EffectKind::Other
    }
}

/// What an effect does, as far as that decides when it stops counting towards a cell's value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum EffectKind {
    /// It replaces the state, so no earlier effect counts any more.
    Set,
    /// It flips a truth value, and counts until the next `Set`.
    Toggle,
    /// It adds a whole number, and counts until the opposite is added.
    AddWhole(i128),
    /// It adds a real number, and counts until the opposite is added.
    AddReal(f64),
    /// It asks a pool for units, and counts until as many are given back.
    Ask(u32),
    /// It gives units back to a pool.
    GiveBack(u32),
    /// It counts until the next `Set`, if there is one.
    Other,
}

/// Takes an effect back. See [`CellType::apply_undoably`].
pub type Undo<S> = Box<dyn FnOnce(&mut S)>;

/// A kind of mutable state. All that changes in a model lives in cells.
pub trait CellType: 'static {
    /// What the cell holds.
    type State: ValueMapper;
    /// A change to it.
    type Effect: EffectTrait;

    /// Changes the state at the instant `now`. An error is a fault that names the cell's writers.
    fn apply(
        &self,
        state: &mut Self::State,
        effect: Self::Effect,
        now: Duration,
    ) -> Result<(), Failure>;

    /// Like [`apply`](Self::apply), with a way to take the effect back, or `None` if this cell has none.
    ///
    /// A task that reads its own effects while others share its round works on a copy of the state.
    /// A large state avoids the copy by answering here, for every effect.
    fn apply_undoably(
        &self,
        state: &mut Self::State,
        effect: &Self::Effect,
        now: Duration,
    ) -> Option<Result<Undo<Self::State>, Failure>> {
        let _ = (state, effect, now);
        None
    }

    /// Fits a state that was saved, perhaps under another configuration, to this cell.
    fn adopt(&self, state: &mut Self::State) {
        let _ = state;
    }

    /// What the state becomes when `elapsed` passes with no effect, or `None` if it stays as it is.
    ///
    /// The step is always taken from the last effect, so rounding does not accumulate.
    fn step(&self, state: &Self::State, elapsed: Duration) -> Option<Self::State> {
        let _ = (state, elapsed);
        None
    }

    /// How much longer what was derived from this state stays valid, or `None` for ever.
    ///
    /// Resources and conditions that read the cell are evaluated again at that time.
    fn expiry(&self, state: &Self::State) -> Option<Duration> {
        let _ = state;
        None
    }

    /// Lists whose turn it is, for a cell on which many tasks wait and few go on at a time. See
    /// [`Querier::get_for_key`](super::Querier::get_for_key). Only an effect may change the list.
    /// It may leave out a key whose turn it has listed before.
    fn keys(&self, state: &Self::State, list: &mut dyn FnMut(u64)) {
        let _ = (state, list);
    }

    /// Lists the keys of the [claims](super::Claim) that wait, in the order in which they will be granted.
    #[doc(hidden)]
    fn line(&self, state: &Self::State, list: &mut dyn FnMut(u64)) {
        let _ = (state, list);
    }
}
