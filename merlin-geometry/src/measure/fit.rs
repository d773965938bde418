//! Fits lines to a function that says how fast it may change.

use std::ops::Range;

use crate::days::Entries;
use crate::error::{Result, fail};
use crate::motion::Tempo;
use crate::time::{Micros, timestamp};

/// The share of the tolerance by which a sample may miss a line. The worst error lies between the
/// samples, so they must leave a margin.
const MARGIN: f64 = 0.6;
const MOST_LINES: usize = 1 << 20;

/// A line, with its rate per second.
#[derive(Clone, Copy)]
pub(super) struct Stroke {
    pub(super) start: Micros,
    pub(super) value: f64,
    pub(super) rate: f64,
}

type Sample = (Micros, f64);

pub(super) fn wrapped(value: f64, cycle: &Range<f64>) -> f64 {
    cycle.start + (value - cycle.start).rem_euclid(cycle.end - cycle.start)
}

pub(super) struct Fit<'a> {
    pub(super) function: &'a dyn Fn(Micros) -> Result<(f64, Tempo)>,
    pub(super) tolerance: f64,
    pub(super) cycle: Option<Range<f64>>,
    pub(super) entries: &'a mut Entries<Stroke>,
}

impl Fit<'_> {
    /// Adds lines from `start` on, of which one ends at each of `ends`.
    pub(super) fn through(
        mut self,
        start: Micros,
        ends: impl Iterator<Item = Micros>,
    ) -> Result<()> {
        let (value, mut tempo) = (self.function)(start)?;
        let mut first = (start, value);
        for end in ends {
            while first.0 < end {
                // Within its pace the function cannot swing out and back between the samples of a line.
                let seconds = tempo.pace().max(1.0).min(tempo.lasts + 1e-3);
                let date = first.0.saturating_add((seconds * 1e6) as Micros).min(end);
                let (value, later) = (self.function)(date)?;
                self.cut([first, self.between(first, (date, value))?, (date, value)])?;
                (first, tempo) = ((date, value), later);
            }
        }
        if first.0 == start {
            self.add(Stroke { start, value, rate: 0.0 });
        }
        Ok(())
    }

    fn between(&self, first: Sample, last: Sample) -> Result<Sample> {
        let date = first.0.midpoint(last.0);
        Ok((date, (self.function)(date)?.0))
    }

    /// How far a value is from another, the shorter way round if it is an angle.
    fn change(&self, from: f64, to: f64) -> f64 {
        let half = self.cycle.as_ref().map(|cycle| (cycle.end - cycle.start) / 2.0);
        half.map_or(to - from, |half| wrapped(to - from, &(-half..half)))
    }

    /// Halves a stretch until its chord fits.
    fn cut(&mut self, [first, half, last]: [Sample; 3]) -> Result<()> {
        let seconds = |date: Micros| (date - first.0) as f64 * 1e-6;
        let rate = self.change(first.1, last.1) / seconds(last.0);
        if last.0 - first.0 > 1 {
            let (early, late) = (self.between(first, half)?, self.between(half, last)?);
            let miss =
                |(date, value): Sample| self.change(first.1 + rate * seconds(date), value).abs();
            if [early, half, late].into_iter().any(|it| miss(it) > MARGIN * self.tolerance) {
                self.cut([first, early, half])?;
                return self.cut([half, late, last]);
            }
        }
        if self.entries.len() >= MOST_LINES {
            let (tolerance, date) = (self.tolerance, timestamp(first.0));
            fail!(
                "a tolerance of {tolerance} takes over a million lines a day at {date}; widen it"
            );
        }
        self.add(Stroke { start: first.0, value: first.1, rate });

        // An angle that passes an end of its range goes on from the other.
        if let Some(cycle) = &self.cycle {
            let (edge, other) =
                if rate > 0.0 { (cycle.end, cycle.start) } else { (cycle.start, cycle.end) };
            let within = ((edge - first.1) / rate).abs();
            if within < seconds(last.0) {
                let start = first.0 + (within * 1e6) as Micros + 1;
                let value = first.1 + rate * seconds(start) + (other - edge);
                if start < last.0 {
                    self.add(Stroke { start, value, rate });
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, stroke: Stroke) {
        self.entries.push((stroke.start, Ok(stroke)));
    }
}
