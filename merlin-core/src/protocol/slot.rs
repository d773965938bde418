use std::any::Any;
use std::marker::PhantomData;
use std::{iter, mem};

use super::{Algebra, CellType, EffectKind, EffectTrait, Undo};
use crate::activity::Failure;
use crate::time::Duration;
use crate::value::restoring::restored;
use crate::value::{AnyValue, DecodeError, Encoder};

/// One cell's state, with the effects that the branches of the present round have had on it.
///
/// A driver runs a round's branches depth first and numbers them by depth. Depth 0 is the state
/// itself. A branch sees the effects of the open branches above it and none from closed ones.
pub trait Slot {
    /// Takes an event from the open branch at `depth`, and says whether it is the branch's first
    /// on this cell. At depth 0 it changes the state in place.
    fn emit(&mut self, event: &dyn Any, depth: u32, now: Duration) -> Result<bool, Failure>;

    /// Ends the deepest branch, making its effect concurrent with those of its closed siblings.
    /// Says whether the branch above had not touched this cell before.
    fn close(&mut self, depth: u32) -> bool;

    /// Applies the merged effect of the closed branches at depth 1.
    fn commit(&mut self, now: Duration) -> Result<(), Failure>;

    /// The value as the deepest open branch sees it.
    fn read(&mut self, now: Duration) -> Result<&dyn AnyValue, Failure>;

    /// The value between rounds, and the instant after `now` at which it expires, or else
    /// [`Duration::MAX`].
    fn settled(&mut self, now: Duration) -> (&dyn AnyValue, Duration);

    /// See [`CellType::keys`]. It is asked between rounds.
    fn keys(&self, list: &mut dyn FnMut(u64));

    /// Lists the keys of the [claims](super::Claim) that wait on the cell, in the order in which they
    /// will be granted. It is asked between rounds.
    fn line(&self, list: &mut dyn FnMut(u64));

    /// The time of the last effect, and the state that it left.
    fn state(&self) -> (Duration, &dyn AnyValue);

    /// Puts back what [`state`](Self::state) gave, typed or as a [`Value`](crate::value::Value),
    /// and forgets all branches.
    fn restore(&mut self, since: Duration, state: &dyn AnyValue) -> Result<(), DecodeError>;

    /// The cell's rules, without its state.
    fn algebra(&self) -> &dyn Algebra;
}

struct Rules<C, E, P, V> {
    cell: C,
    project: P,
    view: V,
    event: PhantomData<fn(&E)>,
}

pub(crate) struct CellSlot<C: CellType, E, P, V> {
    rules: Rules<C, E, P, V>,
    state: C::State,
    since: Duration,
    /// `state` carried forward to the time of the last read.
    stepped: Option<(Duration, C::State)>,
    /// The effects of the open branches that touched the cell, by depth.
    own: Vec<(u32, C::Effect)>,
    /// The state after each of the first entries of `own`, made only when a branch reads.
    views: Vec<C::State>,
    /// A cell that can take effects back has no `views`. The first entries of `own` are applied to
    /// `state` itself, and this says how to undo them, latest last.
    trials: Vec<Trial<C::State>>,
    /// For an open branch, the merged effects of its closed children.
    merged: Vec<(u32, C::Effect)>,
}

/// An effect that is in the state only while its branch is open.
struct Trial<S> {
    /// How many entries of `own` the state holds with it.
    level: usize,
    undo: Undo<S>,
}

impl<C, E, P, V> CellSlot<C, E, P, V>
where
    C: CellType,
    E: 'static,
    P: Fn(&E) -> C::Effect + 'static,
    V: 'static + Fn(&C::State) -> &dyn AnyValue,
{
    pub(crate) fn boxed(cell: C, state: C::State, project: P, view: V) -> Box<dyn Slot> {
        Box::new(Self {
            rules: Rules { cell, project, view, event: PhantomData },
            state,
            since: Duration::ZERO,
            stepped: None,
            own: Vec::new(),
            views: Vec::new(),
            trials: Vec::new(),
            merged: Vec::new(),
        })
    }

    #[inline]
    fn step_to(&mut self, now: Duration) {
        if now != self.since && self.stepped.as_ref().is_none_or(|(at, _)| *at != now) {
            // Subtracting without a check lets all this vanish for a cell that holds still.
            let elapsed =
                Duration::from_micros(now.as_micros().wrapping_sub(self.since.as_micros()));
            match self.rules.cell.step(&self.state, elapsed) {
                Some(state) => self.stepped = Some((now, state)),
                None if self.stepped.is_some() => self.stepped = None,
                None => {}
            }
        }
    }

    #[inline]
    fn committed(&self) -> &C::State {
        self.stepped.as_ref().map_or(&self.state, |(_, state)| state)
    }

    #[inline]
    fn apply(&mut self, effect: C::Effect, now: Duration) -> Result<(), Failure> {
        self.step_to(now);
        if let Some((_, state)) = self.stepped.take() {
            self.state = state;
        }
        self.since = now;
        self.rules.cell.apply(&mut self.state, effect, now)
    }

    /// Adds to the deepest branch's own effect.
    #[inline(never)]
    fn extend(&mut self, effect: C::Effect, now: Duration) -> Result<(), Failure> {
        let viewed = self.views.len() == self.own.len();
        if let Some(view) = self.views.last_mut().filter(|_| viewed) {
            self.rules.cell.apply(view, effect.clone(), now)?;
        } else if self.levels_tried() == self.own.len() {
            let undo = self.rules.cell.apply_undoably(&mut self.state, &effect, now);
            let undo = undo.expect("a cell that can undo one effect can undo all")?;
            self.trials.push(Trial { level: self.own.len(), undo });
        }
        if let Some((_, own)) = self.own.last_mut() {
            *own = mem::replace(own, EffectTrait::empty()).sequentially(effect);
        }
        Ok(())
    }

    #[inline]
    fn levels_tried(&self) -> usize {
        self.trials.last().map_or(0, |trial| trial.level)
    }

    /// Applies the open branches' effects to the state itself, and says whether the cell can.
    fn try_in_place(&mut self, now: Duration) -> Result<bool, Failure> {
        while let Some((_, effect)) = self.own.get(self.levels_tried()) {
            let Some(undo) = self.rules.cell.apply_undoably(&mut self.state, effect, now) else {
                return Ok(false);
            };
            self.trials.push(Trial { level: self.levels_tried() + 1, undo: undo? });
        }
        Ok(true)
    }

    #[inline(never)]
    fn close_any(&mut self, depth: u32) -> bool {
        let mut effect = match (pop_at(&mut self.own, depth), pop_at(&mut self.merged, depth)) {
            (Some(own), Some(children)) => own.sequentially(children),
            (Some(only), None) | (None, Some(only)) => only,
            (None, None) => return false,
        };
        self.views.truncate(self.own.len());
        self.undo_closed();
        if let Some(siblings) = top_at(&mut self.merged, depth - 1) {
            siblings.absorb(&mut effect);
            return false;
        }
        self.merged.push((depth - 1, effect));
        top_at(&mut self.own, depth - 1).is_none()
    }

    /// Takes back the effects of the branch that has closed.
    fn undo_closed(&mut self) {
        while let Some(trial) = self.trials.pop_if(|trial| trial.level > self.own.len()) {
            (trial.undo)(&mut self.state);
        }
    }

    #[inline(never)]
    fn view_branch(&mut self, now: Duration) -> Result<&dyn AnyValue, Failure> {
        if self.trials.is_empty() {
            self.step_to(now);
        }
        if self.stepped.is_none() && self.try_in_place(now)? {
            return Ok((self.rules.view)(&self.state));
        }
        while let Some((_, effect)) = self.own.get(self.views.len()) {
            let mut view = self.views.last().unwrap_or(self.committed()).clone();
            self.rules.cell.apply(&mut view, effect.clone(), now)?;
            self.views.push(view);
        }
        Ok((self.rules.view)(self.views.last().unwrap_or(self.committed())))
    }
}

#[inline]
fn pop_at<T>(stack: &mut Vec<(u32, T)>, depth: u32) -> Option<T> {
    stack.pop_if(|(at, _)| *at == depth).map(|(_, effect)| effect)
}

#[inline]
fn top_at<T>(stack: &mut [(u32, T)], depth: u32) -> Option<&mut T> {
    stack.last_mut().filter(|(at, _)| *at == depth).map(|(_, effect)| effect)
}

impl<C, E, P, V> Slot for CellSlot<C, E, P, V>
where
    C: CellType,
    E: 'static,
    P: Fn(&E) -> C::Effect + 'static,
    V: 'static + Fn(&C::State) -> &dyn AnyValue,
{
    fn emit(&mut self, event: &dyn Any, depth: u32, now: Duration) -> Result<bool, Failure> {
        let event = typed(event);
        if depth == 0 {
            return self.apply((self.rules.project)(event), now).map(|()| false);
        }
        if top_at(&mut self.own, depth).is_some() {
            return self.extend((self.rules.project)(event), now).map(|()| false);
        }
        // Unlike a push, this makes room first, so the effect is built where it stays.
        self.own.extend(iter::once_with(|| (depth, (self.rules.project)(event))));
        Ok(true)
    }

    fn close(&mut self, depth: u32) -> bool {
        // In a crowd, nearly every branch has no children, has read nothing and is not the first.
        if self.views.is_empty()
            && self.trials.is_empty()
            && let Some(siblings) = top_at(&mut self.merged, depth - 1)
            && let Some(own) = top_at(&mut self.own, depth)
        {
            siblings.absorb(own);
            self.own.truncate(self.own.len() - 1);
            return false;
        }
        self.close_any(depth)
    }

    fn commit(&mut self, now: Duration) -> Result<(), Failure> {
        self.merged.pop().map_or(Ok(()), |(_, effect)| self.apply(effect, now))
    }

    fn read(&mut self, now: Duration) -> Result<&dyn AnyValue, Failure> {
        if self.own.is_empty() {
            self.step_to(now);
            return Ok((self.rules.view)(self.committed()));
        }
        self.view_branch(now)
    }

    fn settled(&mut self, now: Duration) -> (&dyn AnyValue, Duration) {
        self.step_to(now);
        let state = self.committed();
        // A value that expired at once would never let time pass.
        let left = self.rules.cell.expiry(state).map(|left| left.max(Duration::MICROSECOND));
        ((self.rules.view)(state), left.map_or(Duration::MAX, |left| now.saturating_add(left)))
    }

    fn keys(&self, list: &mut dyn FnMut(u64)) {
        self.rules.cell.keys(&self.state, list);
    }

    fn line(&self, list: &mut dyn FnMut(u64)) {
        self.rules.cell.line(&self.state, list);
    }

    fn state(&self) -> (Duration, &dyn AnyValue) {
        (self.since, &self.state)
    }

    fn restore(&mut self, since: Duration, state: &dyn AnyValue) -> Result<(), DecodeError> {
        self.state = restored(state)?;
        self.rules.cell.adopt(&mut self.state);
        self.since = since;
        self.stepped = None;
        self.own.clear();
        self.views.clear();
        self.trials.clear();
        self.merged.clear();
        Ok(())
    }

    fn algebra(&self) -> &dyn Algebra {
        &self.rules
    }
}

const OTHER_CELL: &str = "the driver passed a value that belongs to another cell";

#[inline]
fn typed<T: 'static>(value: &dyn Any) -> &T {
    value.downcast_ref().expect(OTHER_CELL)
}

fn unboxed<T: 'static>(value: Box<dyn Any>) -> T {
    *value.downcast().expect(OTHER_CELL)
}

impl<C, E, P, V> Algebra for Rules<C, E, P, V>
where
    C: CellType,
    E: 'static,
    P: Fn(&E) -> C::Effect,
    V: Fn(&C::State) -> &dyn AnyValue,
{
    fn project(&self, event: &dyn Any) -> Box<dyn Any> {
        Box::new((self.project)(typed(event)))
    }

    fn describe(&self, event: &dyn Any, out: &mut dyn Encoder) {
        (self.project)(typed(event)).describe(out);
    }

    fn kind(&self, event: &dyn Any) -> EffectKind {
        (self.project)(typed(event)).kind()
    }

    fn empty(&self) -> Box<dyn Any> {
        Box::new(C::Effect::empty())
    }

    fn sequentially(&self, earlier: Box<dyn Any>, later: Box<dyn Any>) -> Box<dyn Any> {
        Box::new(C::Effect::sequentially(unboxed(earlier), unboxed(later)))
    }

    fn concurrently(&self, one: Box<dyn Any>, other: Box<dyn Any>) -> Box<dyn Any> {
        Box::new(C::Effect::concurrently(unboxed(one), unboxed(other)))
    }

    fn apply(
        &self,
        state: &mut dyn Any,
        effect: Box<dyn Any>,
        now: Duration,
    ) -> Result<(), Failure> {
        self.cell.apply(state.downcast_mut().expect(OTHER_CELL), unboxed(effect), now)
    }

    fn step(&self, state: &dyn Any, elapsed: Duration) -> Option<Box<dyn AnyValue>> {
        Some(Box::new(self.cell.step(typed(state), elapsed)?))
    }

    fn expiry(&self, state: &dyn Any) -> Option<Duration> {
        self.cell.expiry(typed(state))
    }

    fn view<'a>(&self, state: &'a dyn Any) -> &'a dyn AnyValue {
        (self.view)(typed(state))
    }
}
