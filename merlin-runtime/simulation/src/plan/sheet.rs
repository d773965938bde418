//! Plans as CSV: rows of settings, then a table with a row for each directive.

mod cells;
mod columns;
mod directives;
mod notes;
mod places;
mod records;
mod rewrite;
mod settings;
mod write;

use merlin_core::protocol::ModelType;
use merlin_core::sheet::{Sheet, SheetError};
use merlin_core::time::{Duration, Timestamp};
use merlin_core::value::Value;

use super::{Dates, Plan, Problem, SimulationConfig};
pub(super) use cells::write_duration;
use columns::Columns;
pub(super) use notes::with_notes_of;
pub(crate) use places::Places;
pub(super) use rewrite::rewrite;
use settings::Setting;

pub(super) fn open(bytes: &[u8]) -> Result<Sheet<'_>, SheetError> {
    Sheet::open_after(&Setting::ALL.map(Setting::name), bytes, &["type"])
}

/// As much of the plan as could be read, what is wrong with the rest, and where its parts stand.
pub(super) fn draft(
    bytes: &[u8],
    config: &SimulationConfig,
    dates: &Dates<'_>,
    model: Option<&dyn ModelType>,
) -> (Plan, Vec<Problem>, Option<Places>) {
    let mut plan = Plan::new(Timestamp::UNIX_EPOCH, Duration::ZERO);
    let sheet = match open(bytes) {
        Ok(sheet) => sheet,
        Err(error) => return (plan, vec![Problem::new(None, "", error)], None),
    };
    let mut problems = Vec::new();
    let given = settings::read(&sheet, dates, model, &mut plan, &mut problems);
    let has_window = given.set_window(&mut plan, config, &mut problems);
    let columns = match Columns::new(&sheet) {
        Ok(columns) => columns,
        Err(problem) => return (plan, [problems, vec![problem]].concat(), None),
    };
    let table = directives::read(&sheet, &columns, dates, model, &mut plan, &mut problems);
    if has_window {
        config.frame(&mut plan);
        if !problems.is_empty() {
            problems
                .extend(super::anchors::resolve(&plan, &table.untimed).err().unwrap_or_default());
        }
    }
    (plan, problems, Some(Places { columns, directives: table.rows, settings: given.rows }))
}

/// The configuration alone, on which the clock depends.
pub(super) fn configuration_in(
    bytes: &[u8],
    model: Option<&dyn ModelType>,
) -> Result<Value, String> {
    let sheet = open(bytes).map_err(|error| error.to_string())?;
    let (mut plan, mut problems) = (Plan::default(), Vec::new());
    settings::read(&sheet, &Dates::without_clock(), model, &mut plan, &mut problems);
    match problems.iter().find(|problem| problem.path.starts_with(settings::CONFIGURATION)) {
        Some(problem) => Err(problem.to_string()),
        None => Ok(plan.configuration),
    }
}
