//! Splitting a sweep between machines, and putting it together again.

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::str::FromStr;

use super::journal::{Identity, Journal};
use super::{Outcomes, Sweep, SweepError};
use crate::wording::grouped;

/// How many missing shards an error names.
const NAMED: usize = 20;

/// One of several nearly equal parts of a sweep's runs. As text it is `3/16`.
///
/// `sweep --shard` exits with 0 once all its runs are in the journal, even if some had faults.
/// `--merge` takes the journals in any order, and names any shard that is missing, unfinished,
/// given twice or from another sweep.
///
/// # With Slurm
///
/// In a folder that the nodes share, put this in `shard.sh`:
///
/// ```sh
/// #!/bin/sh
/// #SBATCH --array=1-4
/// #SBATCH --cpus-per-task=2
/// exec ./orbiter sweep week.json margins.json --threads "$SLURM_CPUS_PER_TASK" \
///     --shard "$SLURM_ARRAY_TASK_ID/4" --journal "shard-$SLURM_ARRAY_TASK_ID.journal"
/// ```
///
/// Then submit it, with the merge to follow:
///
/// ```sh
/// shards=$(sbatch --parsable shard.sh)
/// sbatch --dependency="afterany:$shards" \
///     --wrap './orbiter sweep week.json margins.json --merge shard-*.journal -o runs.csv --report bands.html'
/// ```
///
/// If a task was cancelled or ran out of time, the merge's log names its shard. `sbatch --array=3
/// shard.sh` takes shard 3 up where it stopped, and you can then merge again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub(super) number: usize,
    pub(super) count: usize,
}

impl Shard {
    pub(super) const WHOLE: Self = Self { number: 1, count: 1 };

    /// Part `number` of `count`. There is none unless the number is from 1 to the count.
    pub fn new(number: usize, count: usize) -> Option<Self> {
        (1..=count).contains(&number).then_some(Self { number, count })
    }

    /// Consecutive runs cover the grid evenly, so shards take about as long as each other.
    pub(super) fn runs(self, all: usize) -> Range<usize> {
        let edge = |parts: usize| (all as u128 * parts as u128 / self.count as u128) as usize;
        edge(self.number - 1)..edge(self.number)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.split_once('/');
        parts
            .and_then(|(number, count)| Self::new(number.parse().ok()?, count.parse().ok()?))
            .ok_or("write it as I/N, with I from 1 to N")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.number, self.count)
    }
}

impl Sweep {
    /// Joins the journals that [`run_shard`](Self::run_shard) wrote, in any order. The outcomes are
    /// those that [`run`](Self::run) gives.
    ///
    /// A shard that is missing, unfinished, given twice or from another sweep is an error.
    pub fn merge(&self, journals: &[impl AsRef<Path>]) -> Result<Outcomes<'_>, SweepError> {
        let identity = Identity::of(self)?;
        let paths = journals.iter().map(AsRef::as_ref);
        let (mut journals, mut unstarted) = (Vec::new(), Vec::new());
        for path in paths {
            match Journal::read(path, &identity, self)? {
                Some(journal) => journals.push(journal),
                None => unstarted.push(path),
            }
        }
        journals.sort_by_key(|journal| (journal.shard.count, journal.shard.number));
        if let Err(mut reason) = check_whole(&journals) {
            for path in unstarted {
                let path = path.display();
                reason += &format!("\n  {path} holds no runs; run its shard again to finish it");
            }
            return Err(SweepError::Shards(reason));
        }
        Outcomes::new(self, journals)
    }
}

/// The journals are sorted.
fn check_whole(journals: &[Journal]) -> Result<(), String> {
    let count = journals.first().ok_or("there are no shards to merge")?.shard.count;
    for [one, next] in journals.array_windows() {
        let (first, second) = (one.path.display(), next.path.display());
        if one.shard == next.shard {
            return Err(format!("{first} and {second} are both shard {}", one.shard));
        }
        if next.shard.count != count {
            return Err(format!("{first} is shard {}, but {second} is {}", one.shard, next.shard));
        }
    }
    let mut faults = Vec::new();
    if journals.len() < count {
        let is_absent = |number: &usize| {
            journals.binary_search_by_key(number, |journal| journal.shard.number).is_err()
        };
        let absent = (1..=count).filter(is_absent).take(NAMED);
        let absent: Vec<_> = absent.map(|number| number.to_string()).collect();
        let more = if count - journals.len() > NAMED { ",..." } else { "" };
        faults.push(format!("of {count} shards, these are missing: {}{more}", absent.join(",")));
    }
    for journal in journals {
        if let missing @ 1.. = journal.missing().count() {
            faults.push(format!(
                "{} lacks {} of its {} runs; run shard {} again to finish it",
                journal.path.display(),
                grouped(missing),
                grouped(journal.runs.len()),
                journal.shard,
            ));
        }
    }
    if faults.is_empty() { Ok(()) } else { Err(faults.join("\n  ")) }
}
