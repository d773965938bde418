//! Fits lines to one window of a function of time.

use super::Polynomial;
use crate::time::Duration;

/// A time, and the value then.
pub(super) type Knot = (Duration, f64);

/// A window is halved this often for its survey, which gives 512 steps. So a feature that is wider
/// than 1/256 of the window has a sample in its middle half.
const SURVEY_DEPTH: u32 = 9;

/// The share of the tolerance by which a sample may miss a line. The worst error lies between the
/// samples, so they must leave a margin.
const SAMPLE_MARGIN: f64 = 0.5;

/// The same share for a sample that the search for the worst error has led to.
const SEARCH_MARGIN: f64 = 0.9;

/// Between five samples, a function is taken to hide no more than this many times their bend.
const HIDDEN_PER_BEND: f64 = 8.0;

/// How many stretches the search for a line's worst error may halve. Noise would never let it end.
const MOST_HALVINGS: usize = 48;

const MOST_KNOTS: usize = 1 << 20;

pub(super) fn chord((start, from): Knot, (end, to): Knot) -> Polynomial {
    Polynomial::line(start, from, (to - from) / (end - start).as_secs_f64())
}

fn middle(first: Knot, last: Knot) -> Duration {
    first.0 + (last.0 - first.0) / 2
}

fn miss(line: &Polynomial, (time, value): Knot) -> f64 {
    (line.at(time) - value).abs()
}

pub(super) struct Fit<'a> {
    pub(super) function: &'a dyn Fn(Duration) -> f64,
    pub(super) tolerance: f64,
}

/// A part of a line, with five evenly spaced samples.
struct Stretch {
    samples: [Knot; 5],
    /// The most by which the function may miss the line here.
    risk: f64,
}

impl Fit<'_> {
    /// The ends of lines that stay within the tolerance from `start` to `end`.
    pub(super) fn knots(&self, start: Duration, end: Duration) -> Vec<Knot> {
        let (first, last) = (self.sample(start), self.sample(end));
        let mut survey = Vec::with_capacity(1 << SURVEY_DEPTH);
        self.survey(first, last, SURVEY_DEPTH, &mut survey);
        let mut knots = vec![first];
        self.cut([first, self.sample(middle(first, last)), last], &survey, &mut knots);
        knots
    }

    fn sample(&self, time: Duration) -> Knot {
        (time, (self.function)(time))
    }

    /// Adds evenly spaced samples between two knots, in order.
    fn survey(&self, first: Knot, last: Knot, depth: u32, samples: &mut Vec<Knot>) {
        if depth > 0 && last.0 - first.0 > Duration::MICROSECOND {
            let half = self.sample(middle(first, last));
            self.survey(first, half, depth - 1, samples);
            samples.push(half);
            self.survey(half, last, depth - 1, samples);
        }
    }

    fn with_quarters(&self, [first, half, last]: [Knot; 3]) -> [Knot; 5] {
        [first, self.sample(middle(first, half)), half, self.sample(middle(half, last)), last]
    }

    /// Halves a stretch until its chord fits, and adds the knots that follow its first.
    fn cut(&self, ends_and_half: [Knot; 3], survey: &[Knot], knots: &mut Vec<Knot>) {
        let [first, half, last] = ends_and_half;
        let is_defined = ends_and_half.iter().chain(survey).any(|knot| knot.1.is_finite());
        if last.0 - first.0 > Duration::MICROSECOND && is_defined {
            let samples = self.with_quarters(ends_and_half);
            if !self.is_straight(samples, survey) {
                let (early, late) = survey.split_at(survey.partition_point(|knot| knot.0 < half.0));
                self.cut([first, samples[1], half], early, knots);
                return self.cut([half, samples[3], last], late, knots);
            }
        }
        assert!(
            knots.len() < MOST_KNOTS,
            "a function of time needs over a million lines in one window; widen its tolerance or shorten the window"
        );
        knots.push(last);
    }

    fn is_straight(&self, samples: [Knot; 5], survey: &[Knot]) -> bool {
        let [first, early, half, late, last] = samples;
        let line = chord(first, last);
        let fits = |knot: &Knot| miss(&line, *knot) <= SAMPLE_MARGIN * self.tolerance;
        // One sample is off the grid of halves, so that a period that divides the window shows.
        [early, half, late].iter().chain(survey).all(fits)
            && fits(&self.sample(first.0 + (last.0 - first.0) * 0.381_966))
            && !self.strays_between(&line, samples)
    }

    /// Looks closer wherever the function bends sharply. At a cusp, or at the edge of a square
    /// root, it goes much further from the line than the samples around it show.
    fn strays_between(&self, line: &Polynomial, samples: [Knot; 5]) -> bool {
        let mut stretches = vec![Stretch::new(line, samples)];
        for _ in 0..MOST_HALVINGS {
            stretches.sort_by(|one, other| one.risk.total_cmp(&other.risk));
            let Some(riskiest) = stretches.pop_if(|stretch| stretch.risk > self.tolerance) else {
                break;
            };
            let [first, early, half, late, last] = riskiest.samples;
            for part in [[first, early, half], [half, late, last]] {
                let samples = self.with_quarters(part);
                if !samples.iter().all(|knot| miss(line, *knot) <= SEARCH_MARGIN * self.tolerance) {
                    return true;
                }
                if part[2].0 - part[0].0 > Duration::from_micros(4) {
                    stretches.push(Stretch::new(line, samples));
                }
            }
        }
        false
    }
}

impl Stretch {
    fn new(line: &Polynomial, samples: [Knot; 5]) -> Self {
        let worst_miss =
            |line: &Polynomial| samples.iter().map(|knot| miss(line, *knot)).fold(0.0, f64::max);
        let bend = worst_miss(&chord(samples[0], samples[4]));
        Self { samples, risk: worst_miss(line) + HIDDEN_PER_BEND * bend }
    }
}
