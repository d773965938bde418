//! Which cell a problem is in.

use rustc_hash::FxHashMap;

use super::columns::{Columns, Own};
use crate::plan::{PathStep, Plan, Problem};

/// Where the parts of a plan stand in its sheet.
pub(crate) struct Places {
    pub(super) columns: Columns,
    /// The row of each directive, in the plan's order.
    pub(super) directives: Vec<usize>,
    /// The cell of each setting, by the path that its problems have.
    pub(super) settings: Vec<(String, String)>,
}

impl Places {
    /// Gives a cell to each problem that lacks one and has one.
    pub(crate) fn locate(&self, plan: &Plan, problems: &mut [Problem]) {
        let ids = plan.directives.iter().map(|directive| directive.id);
        let rows: FxHashMap<i64, usize> = ids.zip(self.directives.iter().copied()).collect();
        for problem in problems.iter_mut().filter(|problem| problem.cell.is_none()) {
            problem.cell = match problem.directive {
                Some(id) => rows.get(&id).map(|&row| cell_name(self.column_of(problem), row)),
                None => self.setting_of(problem),
            };
        }
    }

    /// An argument that has no column is blamed on the activity's type.
    fn column_of(&self, problem: &Problem) -> usize {
        let column = match problem.fields.first().map(|field| &field.0[..]) {
            Some([_, PathStep::Field(argument), ..]) => self.columns.argument(argument),
            _ => Own::all()
                .find(|own| own.field() == problem.path)
                .and_then(|it| self.columns.own(it)),
        };
        column.or(self.columns.own(Own::Type)).unwrap_or_default()
    }

    fn setting_of(&self, problem: &Problem) -> Option<String> {
        let is_within = |path: &str| {
            let rest = problem.path.strip_prefix(path);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[', ',']))
        };
        self.settings.iter().find(|(path, _)| is_within(path)).map(|(_, cell)| cell.clone())
    }
}

/// A cell as spreadsheets name it, such as `AB12`. Columns count from 0, and rows from 1.
pub(super) fn cell_name(column: usize, row: usize) -> String {
    fn letters(column: usize) -> String {
        let last = char::from(b'A' + (column % 26) as u8);
        if column < 26 { last.into() } else { format!("{}{last}", letters(column / 26 - 1)) }
    }
    format!("{}{row}", letters(column))
}
