//! One run, and what is kept of it.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use merlin_core::value::Value;
use serde::{Deserialize, Serialize};

use super::Sweep;
use super::bands::Sample;
use super::inputs::Inputs;
use crate::plan::Plan;
use crate::wording::counted;
use crate::{Error, Results, RunOptions};

/// A fault or a warning is cut here, since a model may put anything in it.
const MAX_LETTERS: usize = 2000;

pub(super) struct Record {
    pub(super) run: usize,
    pub(super) row: Row,
    pub(super) samples: Vec<Sample>,
}

/// The inputs are left out, since they follow from the run's index.
#[derive(Serialize, Deserialize)]
pub(super) struct Row {
    pub(super) metrics: Vec<Value>,
    /// How many each constraint has, if it was checked over a complete run.
    pub(super) violations: Vec<Option<usize>>,
    pub(super) fault: Option<String>,
    pub(super) warning: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) files: Vec<super::files::Read>,
}

impl Sweep {
    /// Makes a run out of `plan`, which is any run's. There is no record if it was canceled.
    pub(super) fn record(
        &self,
        run: usize,
        plan: &mut Arc<Plan>,
        options: &mut RunOptions,
    ) -> Option<Record> {
        self.inputs.apply(run, self.seed_of(run), Arc::make_mut(plan));
        options.seed = Some(self.seed_of(run));
        let mut row = Row {
            metrics: vec![Value::Null; self.metrics.len()],
            violations: vec![None; self.constraints.len()],
            fault: None,
            warning: None,
            files: Vec::new(),
        };
        // The engine catches its tasks' panics. This is for the rest, such as a mapper's.
        let attempt = panic::catch_unwind(AssertUnwindSafe(|| -> Result<_, Error> {
            let results = match self.simulator.simulation(plan.clone(), options)?.run_partial() {
                Err(Error::Canceled) => return Ok(None),
                results => results?,
            };
            row.warning = warning(&results, &self.inputs);
            row.files = results.data_files().iter().map(Into::into).collect();
            match results.fault() {
                Some(fault) => row.fault = Some(fault.to_string()),
                None if results.is_complete() => self.assess(&results, &mut row),
                None => return Ok(None),
            }
            Ok(Some(self.sampling.sample(Some(&results))))
        }));
        let attempt = attempt.map_err(|_| "the model panicked outside any task".to_owned());
        let samples = match attempt.and_then(|ran| ran.map_err(|error| error.to_string())) {
            Ok(samples) => samples?,
            Err(reason) => {
                row.fault = Some(reason);
                self.sampling.sample(None)
            }
        };
        row.fault = row.fault.as_deref().map(one_cell);
        Some(Record { run, row, samples })
    }

    fn assess(&self, results: &Results, row: &mut Row) {
        for (metric, cell) in self.metrics.iter().zip(&mut row.metrics) {
            match metric.measure(results) {
                Ok(value) => *cell = value,
                Err(reason) => _ = row.fault.get_or_insert(reason),
            }
        }
        let mut waived = 0;
        for (finding, count) in results.check().findings().iter().zip(&mut row.violations) {
            waived += finding.waived.len();
            match &finding.error {
                Some(error) => {
                    let cell = if finding.is_warning { &mut row.warning } else { &mut row.fault };
                    let name = &finding.name;
                    cell.get_or_insert_with(|| {
                        one_cell(&format!("`{name}` was not checked: {error}"))
                    });
                }
                None => *count = Some(finding.violations.len()),
            }
        }
        if waived > 0 {
            let note = counted(waived, "violation is waived", "violations are waived");
            row.warning =
                Some(row.warning.take().map_or(note.clone(), |rest| format!("{note}; {rest}")));
        }
    }
}

/// The signs that the plan did not go as it was meant to.
fn warning(results: &Results, inputs: &Inputs) -> Option<String> {
    let failed = results.warnings().iter().map(ToString::to_string);
    let skipped = results.skipped().iter().map(ToString::to_string);
    // After a fault, the fault is why they have not ended.
    let unfinished =
        results.unfinished().filter(|_| results.is_complete()).map(|span| match span.directive() {
            Some(id) => format!("directive {id} ({}) has not ended", span.activity_type()),
            None => format!("an activity {} has not ended", span.activity_type()),
        });
    let notes = results.notes().iter().filter(|note| !inputs.account_for(note)).cloned();
    let (mut signs, mut text) =
        (notes.chain(failed).chain(skipped).chain(unfinished), String::new());
    while text.len() < MAX_LETTERS
        && let Some(sign) = signs.next()
    {
        text += if text.is_empty() { "" } else { "; " };
        text += &one_cell(&sign);
    }
    match signs.count() {
        0 => (!text.is_empty()).then_some(text),
        more => Some(format!("{text}; and {more} more")),
    }
}

fn one_cell(text: &str) -> String {
    format!("{text:.MAX_LETTERS$}").replace(":\n  ", ": ").replace("\n  ", "; ")
}

impl Record {
    /// The run's index, its samples, and then its row as JSON.
    pub(super) fn encode(&self) -> Vec<u8> {
        let mut bytes = [&(self.run as u64).to_le_bytes(), self.samples.as_flattened()].concat();
        serde_json::to_writer(&mut bytes, &self.row).expect("a cell is finite");
        bytes
    }

    pub(super) fn run_of(bytes: &[u8]) -> Option<usize> {
        u64::from_le_bytes(*bytes.first_chunk()?).try_into().ok()
    }

    /// `width` is the number of samples.
    pub(super) fn decode(bytes: &[u8], width: usize) -> Option<Self> {
        let (samples, row) = bytes.get(8..)?.split_at_checked(width * size_of::<Sample>())?;
        Some(Self {
            run: Self::run_of(bytes)?,
            row: serde_json::from_slice(row).ok()?,
            samples: samples.as_chunks().0.to_vec(),
        })
    }
}
