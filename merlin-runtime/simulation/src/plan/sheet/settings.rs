//! Reads the rows above the header, which say what belongs to the plan as a whole.

use merlin_core::parameters::Parameter;
use merlin_core::protocol::ModelType;
use merlin_core::sheet::{Row, Sheet, same_name};
use merlin_core::time::{Duration, Timestamp};
use merlin_core::value::Value;
use rustc_hash::FxHashSet;

use super::cells::{
    FORMULA_ERROR, is_formula_error, read_duration, read_tags, read_text, read_value,
};
use super::columns::{find_parameter, is_note};
use super::directives::typed;
use super::places::cell_name;
use crate::plan::{
    Dates, FieldPath, MAX_PROBLEMS, Plan, Problem, SimulationConfig, SimulationWindow, Waiver,
};
use crate::wording::unknown;

pub(super) const VERSION: &str = "1";

/// The field that problems with the configuration are reported under.
pub(super) const CONFIGURATION: &str = "simulation_arguments";

/// What the first cell of such a row may say.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Setting {
    Format,
    Name,
    Start,
    End,
    Duration,
    Tags,
    NeedsState,
    WindowStart,
    WindowEnd,
    Configuration,
    Waiver,
}

impl Setting {
    pub(super) const ALL: [Self; 11] = [
        Self::Format,
        Self::Name,
        Self::Start,
        Self::End,
        Self::Duration,
        Self::Tags,
        Self::NeedsState,
        Self::WindowStart,
        Self::WindowEnd,
        Self::Configuration,
        Self::Waiver,
    ];

    pub(super) fn name(self) -> &'static str {
        self.describe().0
    }

    /// Its name, the field that its problems are reported under, and what follows it in its row.
    fn describe(self) -> (&'static str, &'static str, &'static [&'static str]) {
        match self {
            Self::Format => ("plan format", "version", &["a version"]),
            Self::Name => ("plan name", "name", &["a name"]),
            Self::Start => ("plan start", "start_time", &["a date"]),
            Self::End => ("plan end", "end_time", &["a date"]),
            Self::Duration => ("plan duration", "duration", &["a duration"]),
            Self::Tags => ("plan tags", "tags", &["tags"]),
            Self::NeedsState => ("needs state", "needs_state", &["yes or no"]),
            Self::WindowStart => ("simulation start", "simulation_start_time", &["a date"]),
            Self::WindowEnd => ("simulation end", "simulation_end_time", &["a date"]),
            Self::Configuration => ("configuration", CONFIGURATION, &["a name", "a value"]),
            Self::Waiver => ("waiver", "waivers", &["a rule", "a start", "an end", "a reason"]),
        }
    }
}

/// The times that the rows give, and where each setting stands.
#[derive(Default)]
pub(super) struct Given {
    start: Option<Timestamp>,
    end: Option<Timestamp>,
    duration: Option<Duration>,
    window_start: Option<Timestamp>,
    window_end: Option<Timestamp>,
    pub(super) rows: Vec<(String, String)>,
}

/// The column of a cell, and what is wrong with it.
type Refusal = (usize, String);

struct Reader<'a> {
    sheet: &'a Sheet<'a>,
    dates: &'a Dates<'a>,
    parameters: Vec<Parameter>,
    plan: &'a mut Plan,
    given: Given,
    seen: FxHashSet<String>,
}

pub(super) fn read(
    sheet: &Sheet<'_>,
    dates: &Dates<'_>,
    model: Option<&dyn ModelType>,
    plan: &mut Plan,
    problems: &mut Vec<Problem>,
) -> Given {
    let parameters = model.map(|model| model.configuration().parameters()).unwrap_or_default();
    let mut reader =
        Reader { sheet, dates, parameters, plan, given: Given::default(), seen: <_>::default() };
    let mut rows = sheet.rows_above();
    while let Some(row) = rows.next_row().filter(|_| problems.len() < MAX_PROBLEMS) {
        problems.extend(match row {
            Ok(row) => reader.row(row).err(),
            Err(error) => Some(Problem::new(None, "", error)),
        });
    }
    reader.given
}

impl Reader<'_> {
    fn row(&mut self, row: &Row) -> Result<(), Problem> {
        let refusal = |field: FieldPath, (column, message): Refusal| {
            Problem::new(None, field, message).in_cell(cell_name(column, row.number()))
        };
        // A sheet may have empty columns on its left.
        let first = row.cells().position(|cell| !cell.is_empty()).unwrap_or_default();
        let (key, filled) = (row.cell(first), row.cells().filter(|it| !it.is_empty()).count());
        let Some(setting) = Setting::ALL.into_iter().find(|it| same_name(it.name(), key)) else {
            if filled == 1 || is_note(key) {
                return Ok(());
            }
            let what = unknown("setting", key, Setting::ALL.iter().map(|it| it.name()));
            let message = format!("{what} (to keep a remark above the header, start it with `#`)");
            return Err(refusal(FieldPath::default(), (first, message)));
        };

        let (name, field, parts) = setting.describe();
        let mut field = FieldPath::from(field);
        if setting == Setting::Configuration {
            field = field.join(&self.parameter(row.cell(first + 1)).0);
        }
        let last = first + parts.len();
        if setting != Setting::Waiver {
            self.given.rows.push((field.to_string(), cell_name(last, row.number())));
        }
        let mut beyond = row.cells().enumerate().skip(last + 1);
        let outcome = if let Some(column) = (first..=last).find(|&it| row.cell(it).is_empty()) {
            Err((column, format!("missing; give {}", parts[column - first - 1])))
        } else if let Some(column) = (first..=last).find(|&it| is_formula_error(row.cell(it))) {
            Err((column, FORMULA_ERROR.into()))
        } else if let Some((column, _)) =
            beyond.find(|(_, it)| !(it.is_empty() || it.starts_with('#')))
        {
            Err((
                column,
                format!("`{name}` takes only {}; start a remark with `#`", parts.join(", ")),
            ))
        } else if setting == Setting::Waiver {
            self.waiver(row, first + 1)
        } else if !self.seen.insert(field.to_string()) {
            Err((first, "an earlier row gives this too".into()))
        } else {
            self.take(setting, row, last).map_err(|message| (last, message))
        };
        outcome.map_err(|refused| refusal(field, refused))
    }

    /// Its name as the model spells it, and the parameter if the model has it.
    fn parameter(&self, cell: &str) -> (String, Option<&Parameter>) {
        let name = read_text(cell);
        let parameter = find_parameter(&self.parameters, &name);
        (parameter.map_or_else(|| name.into(), |it| it.name.clone()), parameter)
    }

    fn waiver(&mut self, row: &Row, first: usize) -> Result<(), Refusal> {
        let date = |column| self.dates.parse_cell(row.cell(column)).map_err(|why| (column, why));
        let (rule, reason) = (read_text(row.cell(first)), read_text(row.cell(first + 3)));
        let waiver = Waiver::new(rule, date(first + 1)?..=date(first + 2)?, reason);
        for (field, column) in ["rule", "start_time", "end_time", "reason"].iter().zip(first..) {
            let path = format!("waivers[{}].{field}", self.plan.waivers.len());
            self.given.rows.push((path, cell_name(column, row.number())));
        }
        self.plan.waivers.push(waiver);
        Ok(())
    }

    fn take(&mut self, setting: Setting, row: &Row, last: usize) -> Result<(), String> {
        let cell = row.cell(last);
        let date = || self.dates.parse_cell(cell).map(Some);
        match setting {
            Setting::Format if cell == VERSION => {}
            Setting::Format => return Err(format!("only format {VERSION} can be read")),
            Setting::Name => self.plan.name = read_text(cell).into(),
            Setting::Start => self.given.start = date()?,
            Setting::End => self.given.end = date()?,
            Setting::Duration => self.given.duration = Some(read_duration(self.sheet, cell)?),
            Setting::Tags => self.plan.tags = read_tags(cell)?,
            Setting::NeedsState => self.plan.needs_state = typed(self.sheet, cell)?,
            Setting::WindowStart => self.given.window_start = date()?,
            Setting::WindowEnd => self.given.window_end = date()?,
            Setting::Waiver => unreachable!("each of its cells is read by itself"),
            Setting::Configuration => {
                let (name, parameter) = self.parameter(row.cell(last - 1));
                let value = read_value(self.sheet, cell, parameter.map(|it| &it.schema))?;
                if let Value::Struct(arguments) = &mut self.plan.configuration {
                    arguments.push((name, value));
                }
            }
        }
        Ok(())
    }
}

impl Given {
    /// Gives the plan its start and its length, and says whether they are known.
    pub(super) fn set_window(
        &self,
        plan: &mut Plan,
        config: &SimulationConfig,
        problems: &mut Vec<Problem>,
    ) -> bool {
        let mut missing = |fields: &[&str], hint: &str| {
            if !self.rows.iter().any(|(field, _)| fields.contains(&&**field)) {
                problems.push(Problem::new(None, fields[0], format_args!("missing; {hint}")));
            }
            false
        };
        let Some(start) = self.start.or(config.start) else {
            return missing(
                &["start_time"],
                "put a row `plan start` above the header, or give `--start`",
            );
        };
        plan.start = start;
        let until_end = self.end.map(|end| Duration::between(start, end));
        let Some(duration) = self.duration.or(until_end).or(config.duration_from(start)) else {
            let hint =
                "put a row `plan end` or `plan duration` above the header, or give `--until`";
            return missing(&["duration", "end_time"], hint);
        };
        plan.duration = duration;
        if until_end.is_some_and(|until_end| until_end != duration) {
            let message = "it disagrees with `plan duration`; give only one";
            problems.push(Problem::new(None, "end_time", message));
        }
        if self.window_start.or(self.window_end).is_some() {
            let from = self.window_start.unwrap_or(start);
            let rest = Duration::between(from, start).saturating_add(duration);
            let duration = self.window_end.map_or(rest, |end| Duration::between(from, end));
            plan.simulation_window = Some(SimulationWindow { start: from, duration });
        }
        true
    }
}
