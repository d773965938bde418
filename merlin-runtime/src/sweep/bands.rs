//! Percentiles of resources over time.
//!
//! Each run leaves its samples in the journal. The percentiles are exact, so they cannot depend on
//! the order of the runs, and are found through a scratch file, so memory holds few samples at once.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Mutex;

use merlin_core::time::Duration;
use rayon::prelude::*;

use super::baseline::Baseline;
use super::metrics::resource;
use super::quantity::Kind;
use super::spec::{Spec, resolve_each};
use crate::Results;
use crate::plan::Problem;

const RANKS: [f64; 5] = [0.05, 0.25, 0.5, 0.75, 0.95];
const DEFAULT_POINTS: usize = 500;
const MAX_POINTS: usize = 10_000;
const BLOCK_BYTES: usize = 4 << 20;

/// A number as the journal holds it. NaN stands for none.
pub(super) type Sample = [u8; 8];

/// How one resource is spread over the runs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bands {
    /// The resource's name.
    pub resource: String,
    /// Its unit of measure.
    pub unit: Option<String>,
    /// Evenly spaced times, each with the 5th, 25th, 50th, 75th and 95th percentiles of the runs
    /// that got that far.
    pub points: Vec<(Duration, [f64; 5])>,
}

/// Which resources are sampled, and when.
pub(super) struct Sampling {
    resources: Vec<Sampled>,
    times: Vec<Duration>,
}

struct Sampled {
    name: String,
    unit: Option<String>,
    kind: Kind,
}

impl Sampling {
    pub(super) fn new(spec: &Spec, baseline: &Baseline, problems: &mut Vec<Problem>) -> Self {
        let resources = resolve_each("bands", &spec.bands, problems, |name| {
            let (found, kind) = resource(name, baseline)?;
            let unit = match kind {
                Kind::Other => return Err(format!("`{name}` is not a number")),
                Kind::Duration => Some("µs".into()),
                _ => found.schema.unit.clone(),
            };
            Ok(Sampled { name: name.clone(), unit, kind })
        });
        let asked = spec.band_points.unwrap_or(DEFAULT_POINTS);
        let last = asked.clamp(2, MAX_POINTS) - 1;
        if last + 1 != asked {
            let message = format!("it must be from 2 to {MAX_POINTS}");
            problems.push(Problem::new(None, "band_points", message));
        }
        let horizon = i128::from(baseline.window.end().as_micros());
        let time = |index| Duration::from_micros((horizon * index as i128 / last as i128) as i64);
        let mut times: Vec<_> = (0..=last).map(time).collect();
        times.dedup();
        Self { resources, times }
    }

    /// How many samples a run has.
    pub(super) fn width(&self) -> usize {
        self.resources.len() * self.times.len()
    }

    pub(super) fn sample(&self, results: Option<&Results>) -> Vec<Sample> {
        let mut samples = vec![f64::NAN.to_le_bytes(); self.width()];
        let Some(results) = results else { return samples };
        let end = *results.window().end();
        let reached = self.times.iter().take_while(|time| results.is_complete() || **time < end);
        for (resource, row) in self.resources.iter().zip(samples.chunks_mut(self.times.len())) {
            let Ok(profile) = results.real(&resource.name) else { continue };
            for (time, sample) in reached.clone().zip(row) {
                if let Some(number) = profile.at(*time) {
                    *sample = resource.kind.of_profile(number).to_le_bytes();
                }
            }
        }
        samples
    }
}

/// Takes samples run by run, and gives them back time by time.
pub(super) struct Transposer<'a> {
    sampling: &'a Sampling,
    /// The blocks that are full, one after another.
    file: File,
    /// For each resource and time in turn, room for the samples of `height` runs.
    block: Vec<Sample>,
    height: usize,
    runs: usize,
}

impl<'a> Transposer<'a> {
    pub(super) fn new(sampling: &'a Sampling, runs: usize, scratch: &Path) -> io::Result<Self> {
        let height = (BLOCK_BYTES / size_of::<Sample>() / sampling.width().max(1)).clamp(1, runs);
        let block = vec![Sample::default(); height * sampling.width()];
        Ok(Self { sampling, file: tempfile::tempfile_in(scratch)?, block, height, runs: 0 })
    }

    pub(super) fn push(&mut self, samples: &[Sample]) -> io::Result<()> {
        let row = self.runs % self.height;
        for (column, sample) in self.block.chunks_exact_mut(self.height).zip(samples) {
            column[row] = *sample;
        }
        self.runs += 1;
        if row + 1 == self.height { self.file.write_all(self.block.as_flattened()) } else { Ok(()) }
    }

    pub(super) fn finish(self) -> io::Result<Vec<Bands>> {
        let Self { sampling, file, block, height, runs } = self;
        let file = Mutex::new(file);
        let column = |index: usize| -> io::Result<_> {
            let mut samples = vec![Sample::default(); runs];
            let mut parts = samples.chunks_exact_mut(height);
            for (number, part) in parts.by_ref().enumerate() {
                let start = number as u64 * block.len() as u64 + (index * height) as u64;
                let mut file = file.lock().expect("reading a file does not panic");
                file.seek(SeekFrom::Start(start * size_of::<Sample>() as u64))?;
                file.read_exact(part.as_flattened_mut())?;
            }
            parts.into_remainder().copy_from_slice(&block[index * height..][..runs % height]);
            let numbers = samples.into_iter().map(f64::from_le_bytes);
            Ok(percentiles(numbers.filter(|number| number.is_finite()).collect()))
        };
        let columns: Vec<_> =
            (0..sampling.width()).into_par_iter().map(column).collect::<io::Result<_>>()?;
        let resources = sampling.resources.iter().zip(columns.chunks(sampling.times.len()));
        let bands = resources.map(|(Sampled { name, unit, .. }, columns)| {
            let points = sampling.times.iter().zip(columns);
            Bands {
                resource: name.clone(),
                unit: unit.clone(),
                points: points.filter_map(|(time, found)| Some((*time, (*found)?))).collect(),
            }
        });
        Ok(bands.collect())
    }
}

/// Each lies on the line between the two nearest numbers, as is NumPy's and R's default.
fn percentiles(mut numbers: Vec<f64>) -> Option<[f64; 5]> {
    let last = numbers.len().checked_sub(1)?;
    numbers.sort_unstable_by(f64::total_cmp);
    Some(RANKS.map(|rank| {
        let place = rank * last as f64;
        let (below, above) = (numbers[place as usize], numbers[place.ceil() as usize]);
        below + (above - below) * place.fract()
    }))
}
