//! Outcomes as tables: a row for each run, and a row for each probability.

use std::collections::HashSet;
use std::io::{self, Write};

use merlin_core::value::Value;

use super::{Outcomes, replay};
use crate::plan::Problem;
use crate::sweep::Sweep;
use crate::sweep::quantity::Kind;
use crate::sweep::record::Record;
use crate::table::{ColumnType, Datum, Table, TableFormat};

type Columns = Vec<(String, ColumnType)>;

impl Sweep {
    fn run_columns(&self) -> Columns {
        let mut columns = vec![Kind::Int.column("run"), Kind::Int.column("seed")];
        columns.extend(self.inputs.settings(0, 0).map(|each| each.kind.column(each.name)));
        columns.extend(self.metrics.iter().map(|metric| metric.kind.column(&metric.name)));
        columns.push(Kind::Int.column("violations"));
        columns.extend(
            self.constraints.iter().map(|it| Kind::Int.column(&format!("violations/{it}"))),
        );
        columns.extend(["fault", "warning"].map(|name| Kind::Other.column(name)));
        columns
    }

    fn probability_columns(&self) -> Columns {
        let axes = self.inputs.coordinates(0).map(|each| each.kind.column(each.name));
        axes.chain([Kind::Other.column("constraint")])
            .chain(["runs", "violated", "undecided"].map(|name| Kind::Int.column(name)))
            .chain(["probability", "low", "high"].map(|name| Kind::Real.column(name)))
            .collect()
    }

    pub(in crate::sweep) fn clashing_column(&self) -> Option<Problem> {
        let repeated = |columns: Columns| {
            let mut seen = HashSet::new();
            columns.into_iter().map(|column| column.0).find(|name| !seen.insert(name.clone()))
        };
        let name = repeated(self.run_columns()).or_else(|| repeated(self.probability_columns()))?;
        let message =
            format!("two columns would be named `{}`; choose another `name`", name.escape_debug());
        Some(Problem::new(None, "", message))
    }
}

impl Outcomes<'_> {
    /// Writes a row for each run, in order: its index and seed, its inputs, its metrics, its
    /// violations in all and by constraint, its fault and its warning.
    pub fn write_runs(&self, out: impl Write + Send, format: TableFormat) -> io::Result<()> {
        let sweep = self.sweep;
        let mut table = Table::new(out, format, &sweep.run_columns())?;
        replay(sweep, &self.journals, |Record { run, row, .. }| {
            let seed = sweep.seed_of(run);
            let total = row.violations.iter().copied().sum::<Option<usize>>();
            let counts = [total.filter(|_| row.fault.is_none())].into_iter().chain(row.violations);
            let mut cells = vec![whole(run), Value::Int(seed.into())];
            cells.extend(sweep.inputs.settings(run, seed).map(|each| each.kind.cell(each.value)));
            cells.extend(row.metrics);
            cells.extend(counts.map(|count| count.map_or(Value::Null, whole)));
            cells.extend([row.fault, row.warning].map(text));
            table.push(&Vec::from_iter(cells.iter().map(Datum::from)))
        })?;
        table.finish().map(drop)
    }

    /// Writes a row for each of the [`probabilities`](Self::probabilities).
    pub fn write_probabilities(
        &self,
        out: impl Write + Send,
        format: TableFormat,
    ) -> io::Result<()> {
        let mut table = Table::new(out, format, &self.sweep.probability_columns())?;
        let axes: Vec<_> = self.sweep.inputs.coordinates(0).map(|each| each.kind).collect();
        for found in self.probabilities() {
            let (estimate, interval) = (found.estimate(), found.interval());
            let point = axes.iter().zip(found.point).map(|(kind, (_, value))| kind.cell(value));
            let mut cells: Vec<_> = point.collect();
            cells.resize(axes.len(), Value::Null);
            cells.push(text(found.constraint));
            cells.extend([found.runs, found.violated, found.undecided].map(whole));
            cells.push(estimate.map_or(Value::Null, Value::Real));
            cells.extend(interval.map(Value::Real));
            table.push(&Vec::from_iter(cells.iter().map(Datum::from)))?;
        }
        table.finish().map(drop)
    }
}

fn whole(count: usize) -> Value {
    Value::Int(count as i128)
}

fn text(text: Option<String>) -> Value {
    text.map_or(Value::Null, Value::String)
}
