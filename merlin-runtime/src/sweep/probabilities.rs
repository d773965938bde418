//! How likely each constraint is to be violated.

use std::fmt;

use merlin_core::value::Value;

use super::record::Row;
use crate::wording::{grouped, number};

/// The standard normal's 97.5th percentile.
const Z: f64 = 1.959_963_984_540_054;

/// How often a constraint was violated in some of a sweep's runs.
///
/// The confidence interval is Wilson's, which assumes independent draws. An undecided run widens it
/// enough to have gone either way. In the table, the grid's columns are empty in the rows for all
/// runs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Probability {
    /// The constraint's name, or `None` for a violation of any.
    pub constraint: Option<String>,
    /// The name and value of each input on the grid, or nothing for all runs together.
    pub point: Vec<(String, Value)>,
    /// How many runs there were.
    pub runs: usize,
    /// In how many it was violated.
    pub violated: usize,
    /// In how many it could not be checked, because of a fault.
    pub undecided: usize,
}

impl Probability {
    /// The share of the decided runs that violated it, if any was decided.
    pub fn estimate(&self) -> Option<f64> {
        let decided = self.runs - self.undecided;
        (decided > 0).then(|| self.violated as f64 / decided as f64)
    }

    /// The ends of Wilson's 95% confidence interval.
    ///
    /// The runs that fail are seldom typical, so it is wide enough for all of the undecided ones to
    /// have held, and for all to have been violations.
    pub fn interval(&self) -> [f64; 2] {
        let held = self.runs - self.violated - self.undecided;
        [lower_bound(self.violated, self.runs), 1.0 - lower_bound(held, self.runs)]
    }
}

fn lower_bound(hits: usize, trials: usize) -> f64 {
    if hits == 0 {
        return 0.0;
    }
    let (hits, trials) = (hits as f64, trials as f64);
    let spread = Z * (hits * (trials - hits) / trials + Z * Z / 4.0).sqrt();
    (hits + Z * Z / 2.0 - spread) / (trials + Z * Z)
}

/// "12% (9.43% to 15.1%)", and how many runs were undecided if any was.
impl fmt::Display for Probability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Near certainty gets the digits that tell it from certainty.
        let percent = |share: f64| number(100.0 * share, if share > 0.99 { 7 } else { 3 }) + "%";
        let estimate = self.estimate().map_or("unknown".into(), percent);
        let [low, high] = self.interval().map(percent);
        write!(f, "{estimate} ({low} to {high})")?;
        match self.undecided {
            0 => Ok(()),
            undecided => write!(f, ", {} undecided", grouped(undecided)),
        }
    }
}

/// Counts over some runs: for any constraint, and then for each.
#[derive(Clone)]
pub(super) struct Tally {
    runs: usize,
    /// Violated and undecided.
    counts: Vec<[u32; 2]>,
}

impl Tally {
    pub(super) fn new(constraints: usize) -> Self {
        Self { runs: 0, counts: vec![[0; 2]; constraints + 1] }
    }

    /// `is_broken` says whether the run violates a constraint that is more than a warning.
    pub(super) fn add(&mut self, row: &Row, is_broken: bool) {
        self.runs += 1;
        let is_violated = |count: &Option<usize>| count.map(|count| count > 0);
        let any = match is_broken {
            true => Some(true),
            false => row.fault.is_none().then_some(false),
        };
        let verdicts = [any].into_iter().chain(row.violations.iter().map(is_violated));
        for (verdict, [violated, undecided]) in verdicts.zip(&mut self.counts) {
            *violated += u32::from(verdict == Some(true));
            *undecided += u32::from(verdict.is_none());
        }
    }

    /// There are none if there are no constraints.
    pub(super) fn probabilities(
        &self,
        constraints: &[String],
        point: Vec<(String, Value)>,
    ) -> impl Iterator<Item = Probability> {
        let names = [None].into_iter().chain(constraints.iter().cloned().map(Some));
        let counts = self.counts.iter().filter(|_| !constraints.is_empty());
        names.zip(counts).map(move |(constraint, &[violated, undecided])| Probability {
            constraint,
            point: point.clone(),
            runs: self.runs,
            violated: violated as usize,
            undecided: undecided as usize,
        })
    }
}
