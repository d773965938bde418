//! Why a resource has its value. Start from [`Simulation::explain`].

mod json;
mod ledger;
mod text;
mod walk;

use std::cell::RefCell;
use std::rc::Rc;

use merlin_core::time::{Duration, Timestamp};
use merlin_core::value::{Schema, Value, did_you_mean};
use rustc_hash::FxHashMap;

use crate::output::day_of_year;
use crate::{Culprit, Error, Simulation, stream};
use ledger::Ledger;

/// A resource's value at one time, and all that it rests on.
///
/// It displays as a tree. A precision, as in `{:.10}`, limits the effects listed for each cell.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The instant explained, once all that happens in it has.
    pub date: Timestamp,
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
    /// The effects on it that still count, in the order made.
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
    /// What it did, such as `{"add": 40.0}`. It is null if the effect does not describe itself.
    pub change: Value,
    /// The directive or daemon, the chain of activities and the line of the model.
    pub by: Culprit,
}

/// Why there is no explanation.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ExplainError {
    /// The model records no such resource.
    #[error("there is no resource `{}`{}", name.escape_debug(), hint(nearest.as_deref()))]
    UnknownResource {
        /// The name asked for.
        name: String,
        /// A name like it.
        nearest: Option<String>,
    },
    /// The time is not simulated.
    #[error("the time must be from {} to {}", day_of_year(*start), day_of_year(*end))]
    OutsideWindow {
        /// The first date that is.
        start: Timestamp,
        /// The last.
        end: Timestamp,
    },
    /// The simulation did not get that far.
    #[error(transparent)]
    Simulation(#[from] Error),
}

fn hint(nearest: Option<&str>) -> String {
    nearest.map_or("; `describe` lists them".into(), |name| format!("; did you mean `{name}`?"))
}

impl Simulation {
    /// Runs up to `time` while noting every effect, and traces a resource back to them.
    pub fn explain(self, resource: &str, time: Duration) -> Result<Explanation, ExplainError> {
        let mut run = self.events(false).start()?;
        let (epoch, catalog) = (run.header.epoch, run.header.catalog.clone());
        let names = || catalog.resources.iter().map(|each| each.name.as_str());
        let Some(index) = names().position(|name| name == resource) else {
            let nearest = names().find(|name| name.rsplit('/').next() == Some(resource));
            let nearest = nearest.or_else(|| did_you_mean(resource, names())).map(Into::into);
            return Err(ExplainError::UnknownResource { name: resource.into(), nearest });
        };
        if !(run.header.from..=run.header.horizon).contains(&time) {
            let [start, end] =
                [run.header.from, run.header.horizon].map(|at| stream::date(epoch, at));
            return Err(ExplainError::OutsideWindow { start, end });
        }

        let ledgers = Rc::new(RefCell::new(FxHashMap::<u32, Ledger>::default()));
        let filling = Rc::clone(&ledgers);
        run.engine.observer = Some(Box::new(move |cell, effect| {
            filling.borrow_mut().entry(cell).or_default().enter(effect)
        }));
        run.header.horizon = time;
        let results = run.keep();
        if let Some(fault) = results.fault() {
            return Err(Error::from(Box::new(fault.clone())).into());
        }
        let factors = walk::factors(&mut run.engine, &results, &ledgers.take(), index);
        Ok(Explanation { date: results.date(time), factors: factors.map_err(Error::from)? })
    }
}
