//! Reads the table of directives.

use std::iter;

use merlin_core::parameters::Parameter;
use merlin_core::protocol::ModelType;
use merlin_core::sheet::{Row, Sheet};
use merlin_core::time::{Duration, Timestamp};
use merlin_core::value::{Schema, Value, ValueMapper};
use rustc_hash::FxHashMap;

use super::cells::{
    FORMULA_ERROR, is_formula_error, read_duration, read_json, read_tags, read_text, read_value,
};
use super::columns::{ARGUMENT_PREFIX, Column, Columns, Own, find_renamed, names_of};
use super::places::cell_name;
use crate::plan::{
    Anchor, Dates, Directive, FieldPath, MAX_DIRECTIVES, MAX_PROBLEMS, Plan, Problem,
};

/// What is known of the directives beside the plan. All hold an entry for each, or their indices.
#[derive(Default)]
pub(super) struct Table {
    pub(super) rows: Vec<usize>,
    pub(super) untimed: Vec<usize>,
    unnumbered: Vec<usize>,
}

/// What a column means for one activity type.
enum Meaning {
    Own(Own),
    Argument(String, Option<Schema>),
    /// Its cells must be empty, for this reason.
    Refused(String),
    Note,
}

/// An activity type, with the meaning of each column.
struct Kind {
    name: String,
    meanings: usize,
}

struct Reader<'a> {
    sheet: &'a Sheet<'a>,
    columns: &'a Columns,
    dates: &'a Dates<'a>,
    model: Option<&'a dyn ModelType>,
    plan_start: Timestamp,
    /// By the text of the cell.
    kinds: FxHashMap<String, Kind>,
    /// The first serves all the types that the model does not have.
    meanings: Vec<Vec<Meaning>>,
    table: Table,
    /// Each with the index of its directive, whose id may not be known until the end.
    problems: Vec<(Option<usize>, Problem)>,
}

pub(super) fn read(
    sheet: &Sheet<'_>,
    columns: &Columns,
    dates: &Dates<'_>,
    model: Option<&dyn ModelType>,
    plan: &mut Plan,
    problems: &mut Vec<Problem>,
) -> Table {
    let mut reader = Reader {
        sheet,
        columns,
        dates,
        model,
        plan_start: plan.start,
        kinds: FxHashMap::default(),
        meanings: vec![meanings(columns, &[])],
        table: Table::default(),
        problems: Vec::new(),
    };
    if let Err(message) = reader.read_rows(&mut plan.directives) {
        reader.problems.push((None, Problem::new(None, "", message)));
    }
    plan.number_directives(&reader.table.unnumbered);
    problems.extend(reader.problems.into_iter().map(|(index, problem)| Problem {
        directive: index.map(|index| plan.directives[index].id),
        ..problem
    }));
    reader.table
}

fn meanings(columns: &Columns, parameters: &[Parameter]) -> Vec<Meaning> {
    // An argument keeps an earlier name, by which a problem with it finds its column.
    let argument =
        |(it, name): (&Parameter, &str)| Meaning::Argument(name.into(), Some(it.schema.clone()));
    let find = |name: &str| find_renamed(parameters, names_of, name);
    // A parameter that has a column of its own cannot be meant by another.
    let unplaced = |name: &str| {
        find(name).filter(|(it, _)| names_of(it).all(|name| columns.argument(name).is_none()))
    };
    let meaning = |column: &Column| match column {
        Column::Own(own, name) => match unplaced(name) {
            Some((_, parameter)) => Meaning::Refused(format!(
                "this activity has a parameter `{parameter}`, which could be meant; give it a column \
                 `{ARGUMENT_PREFIX}{parameter}`, even if that stays empty"
            )),
            None => Meaning::Own(*own),
        },
        Column::Argument(name) => {
            find(name).map_or_else(|| Meaning::Argument(name.clone(), None), argument)
        }
        Column::Note(name) => unplaced(name).map_or(Meaning::Note, argument),
        Column::Unnamed => Meaning::Refused("its column has no name".into()),
    };
    columns.0.iter().map(meaning).collect()
}

impl Reader<'_> {
    fn read_rows(&mut self, directives: &mut Vec<Directive>) -> Result<(), String> {
        let [type_column, start_column] = [Own::Type, Own::Start]
            .map(|own| self.columns.own(own).ok_or("the header needs columns `type` and `start`"));
        let (type_column, start_column) = (type_column?, start_column?);
        let mut rows = self.sheet.rows();
        while let Some(row) = rows.next_row() {
            if self.problems.len() >= MAX_PROBLEMS {
                return Err(format!("gave up after {MAX_PROBLEMS} problems"));
            } else if directives.len() == MAX_DIRECTIVES {
                return Err(format!("the limit of {MAX_DIRECTIVES} directives is passed"));
            }
            match row {
                Ok(row) if self.is_remark(row) => {}
                Ok(row) => {
                    let directive =
                        self.directive(row, directives.len(), type_column, start_column);
                    directives.push(directive);
                }
                Err(error) => self.problems.push((None, Problem::new(None, "", error))),
            }
        }
        Ok(())
    }

    /// Whether all that the row holds is notes, or a heading such as `# Sol 12`.
    fn is_remark(&self, row: &Row) -> bool {
        let mut filled = row.cells().zip(&self.columns.0).filter(|(cell, _)| !cell.is_empty());
        filled.all(|(cell, column)| cell.starts_with("# ") || matches!(column, Column::Note(_)))
    }

    fn learn_kind(&mut self, cell: &str) {
        let name = read_text(cell);
        let types = self.model.map(|model| model.directive_types()).unwrap_or_default();
        let kind = match find_renamed(
            types,
            |kind| iter::once(kind.name()).chain(kind.earlier_names().iter().map(String::as_str)),
            &name,
        ) {
            Some((known, _)) => {
                let spelt_otherwise = self.kinds.values().find(|it| it.name == known.name());
                let index = spelt_otherwise.map(|it| it.meanings).unwrap_or_else(|| {
                    self.meanings.push(meanings(self.columns, &known.input().parameters()));
                    self.meanings.len() - 1
                });
                Kind { name: known.name().into(), meanings: index }
            }
            None => Kind { name: name.into(), meanings: 0 },
        };
        self.kinds.insert(cell.into(), kind);
    }

    fn directive(
        &mut self,
        row: &Row,
        index: usize,
        type_column: usize,
        start_column: usize,
    ) -> Directive {
        let type_cell = row.cell(type_column);
        if !self.kinds.contains_key(type_cell) {
            self.learn_kind(type_cell);
        }
        let kind = &self.kinds[type_cell];
        let mut read = Partial::new(&kind.name);
        let mut refuse = |column: usize, field: FieldPath, message: String| {
            let problem = Problem::new(None, field, message);
            self.problems.push((Some(index), problem.in_cell(cell_name(column, row.number()))));
        };
        let (mut is_timed, mut arguments) = (true, Vec::new());
        for (column, (cell, meaning)) in row.cells().zip(&self.meanings[kind.meanings]).enumerate()
        {
            match meaning {
                _ if cell.is_empty() => {}
                Meaning::Note => {}
                _ if is_formula_error(cell) => {
                    is_timed = false;
                    refuse(column, "arguments".into(), FORMULA_ERROR.into());
                }
                Meaning::Refused(reason) => {
                    is_timed = false;
                    refuse(column, "arguments".into(), reason.clone());
                }
                Meaning::Own(own) => {
                    if let Err(message) = read.take(*own, cell, self.sheet, self.dates) {
                        is_timed &= !matches!(own, Own::Start | Own::Anchor);
                        refuse(column, own.field().into(), message);
                    }
                }
                Meaning::Argument(name, schema) => {
                    match read_value(self.sheet, cell, schema.as_ref()) {
                        Ok(value) => arguments.push((name.clone(), value)),
                        Err(message) => {
                            refuse(column, FieldPath::from("arguments").join(name), message)
                        }
                    }
                }
            }
        }

        let Partial { mut directive, has_id, date } = read;
        directive.arguments = Value::Struct(arguments);
        if type_cell.is_empty() {
            let message = "missing; name the activity type, or start a remark with `# `";
            refuse(type_column, Own::Type.field().into(), message.into());
        }
        let untimely = match date {
            _ if row.cell(start_column).is_empty() => Some("missing; give a date or an offset"),
            Some(_) if directive.anchor != Anchor::PlanStart => {
                Some("a date cannot be anchored; give an offset, such as `10m`")
            }
            _ => None,
        };
        if let Some(message) = untimely {
            refuse(start_column, Own::Start.field().into(), message.into());
        } else if let Some(date) = date {
            directive.offset = Duration::between(self.plan_start, date);
        }
        self.table.rows.push(row.number());
        self.table.untimed.extend((!is_timed || untimely.is_some()).then_some(index));
        self.table.unnumbered.extend((!has_id).then_some(index));
        directive
    }
}

/// A directive whose row is being read.
struct Partial {
    directive: Directive,
    has_id: bool,
    date: Option<Timestamp>,
}

impl Partial {
    fn new(activity_type: &str) -> Self {
        Self {
            directive: Directive::new(0, activity_type, Duration::ZERO),
            has_id: false,
            date: None,
        }
    }

    fn take(
        &mut self,
        column: Own,
        cell: &str,
        sheet: &Sheet<'_>,
        dates: &Dates<'_>,
    ) -> Result<(), String> {
        let directive = &mut self.directive;
        match column {
            Own::Type => {}
            Own::Id => (directive.id, self.has_id) = (typed(sheet, cell)?, true),
            Own::Start if is_date(cell) => self.date = Some(dates.parse_cell(cell)?),
            Own::Start => {
                directive.offset = read_duration(sheet, cell)
                    .map_err(|why| format!("{why}; or give a date, like `2031-03-04 05:06:07`"))?;
            }
            Own::Anchor => directive.anchor = anchor(cell)?,
            Own::Enabled => directive.enabled = typed(sheet, cell)?,
            Own::Name => directive.name = read_text(cell).into(),
            Own::Tags => directive.tags = read_tags(cell)?,
            Own::Metadata if cell.starts_with('{') => directive.metadata = read_json(cell)?,
            Own::Metadata => return Err(r#"expected JSON, such as {"author": "Ada"}"#.into()),
        }
        Ok(())
    }
}

pub(super) fn typed<T: ValueMapper>(sheet: &Sheet<'_>, cell: &str) -> Result<T, String> {
    T::decode(&read_value(sheet, cell, Some(&T::schema()))?).map_err(|error| error.to_string())
}

/// Whether the cell was meant as a date or a mission time, and not as an offset.
pub(super) fn is_date(cell: &str) -> bool {
    let first_word = cell.split([' ', 'T']).next().unwrap_or_default();
    match cell.as_bytes() {
        [b'0'..=b'9', ..] => {
            first_word.contains(['-', '/']) || first_word.matches('.').count() == 2
        }
        [b'P' | b'p', ..] => cell.parse::<Duration>().is_err(),
        _ => cell.starts_with(char::is_alphabetic),
    }
}

fn anchor(cell: &str) -> Result<Anchor, String> {
    let lowered = cell.to_lowercase();
    match lowered.split_whitespace().collect::<Vec<_>>()[..] {
        ["start", "of", "plan"] => Ok(Anchor::PlanStart),
        ["end", "of", "plan"] => Ok(Anchor::PlanEnd),
        ["start", "of", id] if let Ok(id) = id.parse() => Ok(Anchor::StartOf(id)),
        ["end", "of", id] if let Ok(id) = id.parse() => Ok(Anchor::EndOf(id)),
        _ => Err(format!(
            "{cell:.60?} is not an anchor; write it like `start of 7`, `end of 7` or `end of plan`"
        )),
    }
}
