//! The cell that holds a network, and the effects on it.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use merlin_core::activity::Failure;
use merlin_core::protocol::{CellType, EffectTrait, WriteConflict};
use merlin_core::time::Duration;
use merlin_core::value::{DecodeError, Encoder, Schema, Value, ValueMapper};
use smallvec::SmallVec;

use crate::machine::Machine;

pub(super) struct NetworkCell {
    pub unstarted: Machine,
}

pub(super) enum State {
    Unstarted,
    /// A saved state holds no code, so it waits for the cell to lend it a network.
    Saved(Value),
    /// With its clients as they were built.
    Live(Box<Machine>, Arc<[Value]>),
}

impl State {
    pub(super) fn machine(&self) -> Option<&Machine> {
        if let Self::Live(machine, _) = self { Some(machine) } else { None }
    }
}

impl Clone for State {
    fn clone(&self) -> Self {
        match self {
            Self::Unstarted => Self::Unstarted,
            Self::Saved(value) => Self::Saved(value.clone()),
            Self::Live(machine, built) => Self::Live(Box::new(machine.duplicate()), built.clone()),
        }
    }
}

impl ValueMapper for State {
    const RESEMBLES_OPTION: bool = true;

    fn schema() -> Schema {
        Value::schema()
    }

    fn encode(&self, out: &mut dyn Encoder) {
        match self {
            Self::Unstarted => out.null(),
            Self::Saved(value) => value.encode(out),
            Self::Live(machine, built) => machine.save(built, out),
        }
    }

    fn decode(value: &Value) -> Result<Self, DecodeError> {
        Ok(if *value == Value::Null { Self::Unstarted } else { Self::Saved(value.clone()) })
    }
}

/// Each holds the index of the actor that it concerns.
#[derive(Clone)]
pub(super) enum Change {
    Feed(usize, Value),
    Step,
    Retune(usize, Rc<dyn Fn(&mut Machine)>),
    Conflict(usize),
}

impl Change {
    fn retuned(&self) -> Option<usize> {
        if let Self::Retune(actor, _) | Self::Conflict(actor) = self { Some(*actor) } else { None }
    }
}

/// Changes in the order in which they apply.
#[derive(Clone)]
pub(super) struct Changes(pub SmallVec<[Change; 3]>);

impl Changes {
    fn contests(&self, actor: usize) -> bool {
        self.0.iter().any(|change| matches!(change, Change::Conflict(other) if *other == actor))
    }
}

impl EffectTrait for Changes {
    fn empty() -> Self {
        Self(SmallVec::new())
    }

    fn sequentially(mut self, later: Self) -> Self {
        self.0.extend(later.0);
        self
    }

    /// Only the network's own reaction steps it, and that task never retunes. Its step cannot see
    /// a concurrent retuning, so it goes first. Changes to different clients commute.
    fn concurrently(self, other: Self) -> Self {
        let retunes = |actor: &usize| other.0.iter().any(|change| change.retuned() == Some(*actor));
        let contested: BTreeSet<_> =
            self.0.iter().filter_map(Change::retuned).filter(retunes).collect();
        let mut both = self.sequentially(other);
        both.0.extend(contested.into_iter().map(Change::Conflict));
        both.0.sort_by_key(Change::retuned);
        both
    }

    fn describe(&self, out: &mut dyn Encoder) {
        out.begin_list();
        for change in &self.0 {
            match change {
                Change::Feed(_, sample) => sample.encode(out),
                Change::Step => out.string("step"),
                Change::Retune(..) | Change::Conflict(_) => out.string("retune"),
            }
        }
        out.end_list();
    }
}

/// In a mission, no actor does a step that any other refuses, so that all stay level.
pub(super) fn has_ended(machine: &Machine) -> bool {
    machine.progress.iter().any(|actor| actor.end <= machine.step)
}

impl CellType for NetworkCell {
    type State = State;
    type Effect = Changes;

    fn apply(&self, state: &mut State, effect: Changes, now: Duration) -> Result<(), Failure> {
        let State::Live(machine, _) = state else {
            let mut machine = self.unstarted.duplicate();
            if let State::Saved(saved) = state {
                let misfit = |error| format!("the saved network does not fit the model's: {error}");
                machine.restore(saved).map_err(misfit)?;
            }
            *state = State::Live(Box::new(machine), self.unstarted.clients().collect());
            return self.apply(state, effect, now);
        };
        let actors = &self.unstarted.layout.actors;
        let mut contested = Vec::new();
        for change in &effect.0 {
            match change {
                Change::Feed(actor, sample) => machine.restore_client(*actor, sample)?,
                Change::Step if has_ended(machine) => {}
                Change::Step => {
                    machine.clock.origin = now - machine.clock.span(machine.step);
                    machine.sweep(machine.step + 1);
                    if let Some(failure) = machine.failure.take() {
                        let (name, step, cause) =
                            (&actors[failure.actor].name, failure.step, failure.cause);
                        return Err(format!("actor `{name}` failed at step {step}: {cause}").into());
                    }
                }
                Change::Retune(actor, _) if effect.contests(*actor) => {}
                Change::Retune(_, change) => {
                    change(machine);
                    machine.refresh();
                }
                Change::Conflict(actor) => {
                    contested.push(format!("the actor `{}`", actors[*actor].name))
                }
            }
        }
        if contested.is_empty() {
            return Ok(());
        }
        contested.dedup();
        Err(WriteConflict(format!("concurrent tasks retuned {}", contested.join(" and "))).into())
    }
}
