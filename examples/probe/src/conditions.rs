//! What programs wait for.

use std::rc::Rc;

use merlin_core::prelude::*;
use merlin_core::protocol::{And, Querier, Window};
use merlin_core::resources::Comparison;

use crate::Cells;

/// A condition, as the configuration spells it.
#[auto_value_mapper]
pub(crate) struct Test {
    // What it looks at.
    kind: Kind,
    // A cell, or for a compound condition its first operand.
    target: u32,
    // The second operand.
    other: u32,
    // The least value for which it holds.
    low: f64,
    // The greatest.
    high: f64,
}

/// The kinds of [`Test`].
#[auto_value_mapper(rename_all = "SCREAMING_SNAKE_CASE")]
pub(crate) enum Kind {
    // A counter is in range.
    Counter,
    // A register is.
    Register,
    // A tank is.
    Tank,
    // The sum of all tanks is.
    TankTotal,
    // The seconds left on a fuse are.
    Fuse,
    // Both operands hold.
    And,
    // Either does.
    Or,
    // The first does not.
    Not,
}

#[derive(Clone)]
pub(crate) enum Compiled {
    Whole(And<Comparison<i64>, Comparison<i64>>),
    Volume(Range),
    Compound(Rc<dyn Condition>),
}

impl Condition for Compiled {
    fn next(&self, query: &mut dyn Querier, wanted: bool, window: Window) -> Option<Duration> {
        match self {
            Self::Whole(range) => range.next(query, wanted, window),
            Self::Volume(range) => range.next(query, wanted, window),
            Self::Compound(compound) => compound.next(query, wanted, window),
        }
    }
}

#[derive(Clone)]
enum Progress {
    Pending,
    Underway,
    Done(Compiled),
}

pub(crate) fn compile(tests: &[Test], cells: &Cells) -> Result<Vec<Compiled>, String> {
    let mut progress = vec![Progress::Pending; tests.len()];
    (0..tests.len()).map(|index| compile_one(index, tests, cells, &mut progress)).collect()
}

fn compile_one(
    index: usize,
    tests: &[Test],
    cells: &Cells,
    progress: &mut [Progress],
) -> Result<Compiled, String> {
    match progress.get(index) {
        Some(Progress::Done(condition)) => return Ok(condition.clone()),
        Some(Progress::Underway) => return Err(format!("condition {index} contains itself")),
        Some(Progress::Pending) => progress[index] = Progress::Underway,
        None => return Err(format!("there is no condition {index}")),
    }
    let Test { kind, target, other, low, high } = tests[index];
    let mut operand = |index: u32| compile_one(index as usize, tests, cells, progress);
    let cell = target as usize;
    let no_cell = || format!("condition {index} looks at a cell that does not exist");
    let in_range = |value: Discrete<i64>| {
        Compiled::Whole(value.between(low.ceil() as i64, high.floor() as i64))
    };
    let condition: Compiled = match kind {
        Kind::Counter => in_range(**cells.counters.get(cell).ok_or_else(no_cell)?),
        Kind::Register => in_range(cells.registers.get(cell).ok_or_else(no_cell)?.1),
        Kind::Fuse => in_range(cells.fuses.get(cell).ok_or_else(no_cell)?.1),
        Kind::Tank => Compiled::Volume(Range {
            volume: **cells.tanks.get(cell).ok_or_else(no_cell)?,
            low,
            high,
        }),
        Kind::TankTotal => Compiled::Volume(Range { volume: cells.all_tanks, low, high }),
        Kind::And => Compiled::Compound(Rc::new(operand(target)?.and(operand(other)?))),
        Kind::Or => Compiled::Compound(Rc::new(operand(target)?.or(operand(other)?))),
        Kind::Not => Compiled::Compound(Rc::new(operand(target)?.not())),
    };
    progress[index] = Progress::Done(condition.clone());
    Ok(condition)
}

/// A volume is within a range, by Aerie's rules for the edges: an entry rounds up even if that
/// carries the volume right through, and the negation holds from the moment of reaching the far edge.
#[derive(Clone)]
pub(crate) struct Range {
    volume: Real,
    low: f64,
    high: f64,
}

impl Condition for Range {
    fn next(&self, query: &mut dyn Querier, wanted: bool, window: Window) -> Option<Duration> {
        let line = self.volume.query(query);
        let epoch = line.epoch();
        let (volume, rate) = (line.at(epoch), line.rate_at(epoch));
        if rate == 0.0 || self.low > self.high {
            return ((self.low..=self.high).contains(&volume) == wanted).then_some(window.from);
        }

        // In microseconds from the epoch.
        let reaching = |edge: f64| (edge - volume) / rate * 1e6;
        let since_epoch = |time: Duration| (time - epoch).as_micros() as f64;
        let (near, far) = if rate > 0.0 { (self.low, self.high) } else { (self.high, self.low) };
        let (entry, exit, from) = (reaching(near), reaching(far), since_epoch(window.from));
        let first = if wanted {
            let is_past = exit < since_epoch(query.now()) || exit.max(entry.ceil()) < from;
            (!is_past).then_some(entry)?
        } else if from < entry {
            from
        } else {
            exit
        };
        Some(epoch.saturating_add((first.max(from).ceil() as i64).microseconds()))
    }
}
