//! What a finished sweep found.

mod summary;
mod tables;

use std::path::Path;
use std::{fmt, io};

use super::bands::Transposer;
use super::journal::Journal;
use super::probabilities::Tally;
use super::record::Record;
use super::{Bands, Probability, Sweep, SweepError};

/// What the runs of a sweep came to. It displays as the summary that `sweep` prints.
///
/// The runs themselves stay in the journals, which must last as long as this is used.
pub struct Outcomes<'a> {
    sweep: &'a Sweep,
    /// In the order of their runs.
    journals: Vec<Journal>,
    overall: Tally,
    /// Empty unless there is a grid, with several runs at each point.
    by_point: Vec<Tally>,
    violations: Occurrences,
    faults: Occurrences,
    warnings: Occurrences,
}

/// In how many runs something happened, and the first of them with what it says.
#[derive(Default)]
struct Occurrences {
    count: usize,
    first: Option<(usize, String)>,
}

impl Occurrences {
    fn add(&mut self, run: usize, text: Option<&String>) {
        if let Some(text) = text {
            self.count += 1;
            self.first.get_or_insert_with(|| (run, text.clone()));
        }
    }
}

impl<'a> Outcomes<'a> {
    pub(super) fn new(sweep: &'a Sweep, journals: Vec<Journal>) -> Result<Self, SweepError> {
        let (points, samples) = (sweep.inputs.points, sweep.inputs.samples);
        let mut overall = Tally::new(sweep.constraints.len());
        let mut by_point =
            vec![overall.clone(); if points > 1 && samples > 1 { points } else { 0 }];
        let [mut violations, mut faults, mut warnings] = <[Occurrences; 3]>::default();
        replay(sweep, &journals, |Record { run, row, .. }| {
            let mut rules = sweep.simulator.model_type().constraints().iter().zip(&row.violations);
            let broken = rules.find(|(rule, count)| !rule.is_warning && **count > Some(0));
            for tally in [&mut overall].into_iter().chain(by_point.get_mut(run % points)) {
                tally.add(&row, broken.is_some());
            }
            violations.add(run, broken.map(|(rule, _)| &rule.name));
            faults.add(run, row.fault.as_ref());
            warnings.add(run, row.warning.as_ref());
            Ok(())
        })?;
        Ok(Self { sweep, journals, overall, by_point, violations, faults, warnings })
    }

    /// How many runs were refused, halted, or had a constraint that could not be checked.
    pub fn fault_count(&self) -> usize {
        self.faults.count
    }

    /// The chance of violating any constraint, and then each one.
    ///
    /// These come first for all runs together and then, if a grid has several samples, for each of
    /// its points. A model without constraints has none.
    pub fn probabilities(&self) -> impl Iterator<Item = Probability> {
        let Sweep { constraints, inputs, .. } = self.sweep;
        let by_point = self.by_point.iter().enumerate().flat_map(|(point, tally)| {
            let point = inputs.coordinates(point).map(|each| (each.name.into(), each.value));
            tally.probabilities(constraints, point.collect())
        });
        self.overall.probabilities(constraints, Vec::new()).chain(by_point)
    }

    /// Works out the percentiles of each resource that the spec lists in `bands`.
    ///
    /// They are exact at the `band_points` times, and interpolate between neighbouring runs as
    /// NumPy does. A run that halts counts until it halts.
    pub fn bands(&self) -> io::Result<Vec<Bands>> {
        // The system's temporary folder may be small, or in memory.
        let beside = Path::new(".").join(&self.journals[0].path).with_file_name("");
        let start = |folder| Transposer::new(&self.sweep.sampling, self.sweep.runs(), folder);
        let temporary = std::env::temp_dir();
        let mut transposer = start(&beside).or_else(|_| start(&temporary))?;
        replay(self.sweep, &self.journals, |record| transposer.push(&record.samples))?;
        self.sweep.pool()?.install(|| transposer.finish())
    }
}

fn replay(
    sweep: &Sweep,
    journals: &[Journal],
    mut visit: impl FnMut(Record) -> io::Result<()>,
) -> io::Result<()> {
    journals.iter().try_for_each(|journal| journal.replay(sweep.sampling.width(), &mut visit))
}

impl fmt::Debug for Outcomes<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Outcomes").field("sweep", self.sweep).finish_non_exhaustive()
    }
}
