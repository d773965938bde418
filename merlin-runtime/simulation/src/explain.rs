//! Why a resource has its value. Start from [`Simulation::explain`].

mod json;
mod ledger;
mod ranking;
mod text;
mod walk;

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::rc::Rc;

use merlin_core::clock::MissionClock;
use merlin_core::protocol::EffectKind;
use merlin_core::time::{Duration, Timestamp};
use merlin_core::value::{Schema, Value};
use rustc_hash::FxHashMap;

use crate::simulation::Launched;
use crate::wording::{self, unknown};
use crate::{Culprit, Error, Simulation, SourceLocation, state};
use ledger::Ledger;
use merlin_engine::{NodeIndex, stream};

/// A resource's value at one time, and all that it rests on.
///
/// It displays as a tree that leads with what is largest and folds what is idle. `{:#}` folds nothing.
/// A precision, as in `{:.10}`, limits the effects listed for each cell.
///
/// # The tree
///
/// The tree shows each named resource or cell from which the value is derived. Of a `choose`, it
/// shows the branch in use. Among inputs of one unit, the largest comes first. A mode or a switch
/// counts as the number that it is mapped to, such as its device's power. Inputs that are zero,
/// false or empty are folded into one line, except for the one that changed last.
///
/// # The effects
///
/// Under each cell are the effects that still count:
///
/// | Effect | Stops counting when |
/// |---|---|
/// | `set`, `toggle` | The register is set again |
/// | `add` | The opposite amount is added. An activity undoes its own addition first, then its directive's, then another's |
/// | A pool's `ask` | The units are given back |
/// | Any other | Never |
///
/// A cell of your own words its effects with `EffectTrait::describe`, and `EffectTrait::kind` says
/// which of these rows applies.
///
/// An integral depends on the past of its inputs. Beneath an integral, the tree shows every input
/// that it has ever had, and each cell's last two effects that no longer count, marked `past`. The
/// unfolded tree and the JSON give four. A chain of activities is cut to its innermost 16.
///
/// If the text is limited to some effects of a cell, it lists the largest if all are additions, and
/// otherwise the latest. Each line of the model keeps its latest 256 effects on a cell. Older
/// effects are counted and summed, so memory does not grow with the time simulated.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The instant explained, once all that happens in it has.
    pub date: Timestamp,
    /// The same on the mission's clock, if it has one.
    pub mission_time: Option<String>,
    /// The resource itself, and then each named resource or cell that it depends on, once.
    pub factors: Vec<Factor>,
}

/// A resource or a cell in an [`Explanation`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Factor {
    /// Its name.
    pub name: String,
    /// Its value.
    pub value: Value,
    /// Its change per second, if it moves continuously.
    pub rate: Option<f64>,
    /// Its type and unit, if it is recorded.
    pub schema: Option<Schema>,
    /// Whether it depends on its inputs' past, as an integral does.
    pub has_memory: bool,
    /// What it is derived from, as places in [`Explanation::factors`].
    pub inputs: Vec<usize>,
    /// For each input that is no number, the number that this factor makes of it alone, if there is one.
    terms: Vec<Option<f64>>,
    /// Its value in the saved state that the run resumed, if that still counts. A state does not say
    /// whose effects made it.
    pub saved: Option<Value>,
    /// The effects that still count and are too old to be in [`effects`](Self::effects).
    pub earlier_effects: Vec<EarlierEffects>,
    /// The effects on it that still count, in the order made: the latest 256 of each line of the model.
    pub effects: Vec<Effect>,
    /// The last few effects that no longer count here, if a factor with memory still feels them.
    pub past_effects: Vec<Effect>,
}

/// One change that a task made to a cell.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Effect {
    /// When.
    pub date: Timestamp,
    /// The same on the mission's clock, if it has one.
    pub mission_time: Option<String>,
    /// What it did, such as `{"add": 40.0}`. It is null if the effect does not describe itself.
    pub change: Value,
    /// How it bears on earlier effects.
    pub kind: EffectKind,
    /// The directive or daemon, the chain of activities and the line of the model.
    pub by: Culprit,
}

/// Old effects that one line of the model made on a cell, summed up.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EarlierEffects {
    /// How many.
    pub count: usize,
    /// What they add in all, if each is an addition.
    pub total: Option<Value>,
    /// The date after which there are none.
    pub until: Timestamp,
    /// The same on the mission's clock, if it has one.
    pub mission_time: Option<String>,
    /// The daemon from which their tasks descend, if any.
    pub daemon: Option<String>,
    /// The type of the innermost activity that made them, if any.
    pub activity: Option<String>,
    /// The line.
    pub source: SourceLocation,
}

/// Why there is no explanation.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ExplainError {
    /// The model records no such resource. The message suggests one.
    #[error("{0}")]
    UnknownResource(String),
    /// The time is not simulated.
    #[error(
        "the time must be from {} to {}",
        wording::date(*start, clock.as_ref()),
        wording::date(*end, clock.as_ref())
    )]
    #[non_exhaustive]
    OutsideWindow {
        /// The first date that is.
        start: Timestamp,
        /// The last.
        end: Timestamp,
        /// The clock on which the message gives them, if the mission has one.
        clock: Option<MissionClock>,
    },
    /// The simulation did not get that far.
    #[error(transparent)]
    Simulation(#[from] Error),
}

impl Simulation {
    /// Runs up to `time` while noting every effect, and traces a resource back to them.
    pub fn explain(mut self, resource: &str, time: Duration) -> Result<Explanation, ExplainError> {
        self.options.keep_going = false;
        let Launched { mut driver, mut results, .. } = self.events(false).launch(false)?;
        let (epoch, catalog) = (driver.header.epoch, driver.header.catalog.clone());
        let names = || catalog.resources.iter().map(|each| each.name.as_str());
        let Some(index) = names().position(|name| name == resource) else {
            return Err(ExplainError::UnknownResource(unknown("resource", resource, names())));
        };
        if !(driver.header.from..=driver.header.horizon).contains(&time) {
            let [start, end] =
                [driver.header.from, driver.header.horizon].map(|at| stream::date(epoch, at));
            return Err(ExplainError::OutsideWindow { start, end, clock: catalog.clock.clone() });
        }

        let mut saved = FxHashMap::default();
        if let Some(resumed) = &results.chain.resumed {
            // The new configuration may already have changed what the engine holds.
            let now = state::shown(&mut driver.engine, driver.header.from).map_err(Error::from)?;
            let unchanged: FxHashMap<_, _> = now.iter().map(|it| (&it.name, &it.value)).collect();
            let still_counts = |it: &&state::Shown| {
                it.is_correctable || unchanged.get(&it.name) == Some(&&it.value)
            };
            let values = resumed.state.values.as_ref().unwrap_or(&now).iter().filter(still_counts);
            saved.extend(values.map(|it| (it.name.clone(), it.value.value())));
        }
        let ledgers = Rc::new(RefCell::new(FxHashMap::<NodeIndex, Ledger>::default()));
        let filling = Rc::clone(&ledgers);
        driver.engine.observer = Some(Box::new(move |cell, effect| {
            filling.borrow_mut().entry(cell).or_default().enter(effect)
        }));
        driver.header.horizon = time;
        let (last, conclusion) = driver.drive(|engine| {
            drop(engine.drain_records());
            results.absorb_latest(engine.take_chunks_if_enough());
            ControlFlow::Continue(())
        });
        results.absorb_latest(last.chunks);
        results.conclusion = conclusion;
        results.conclusion.unless_stopped()?;
        let factors = walk::factors(&mut driver.engine, &results, &ledgers.take(), index);
        let mut factors = factors.map_err(Error::from)?;
        for factor in factors.iter_mut().filter(|it| it.has_memory || it.inputs.is_empty()) {
            let is_overridden = factor.effects.iter().any(|effect| effect.kind == EffectKind::Set);
            factor.saved = saved.remove(&factor.name).filter(|_| !is_overridden);
        }
        Ok(Explanation {
            date: results.date(time),
            mission_time: results.header.mission_time(time),
            factors,
        })
    }
}
