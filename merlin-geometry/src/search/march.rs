//! Finds every time at which a smooth function changes sign.
//!
//! From the value, its rate and a bound on its second derivative follows the earliest time at which
//! it can have crossed zero twice. A step that is no longer cannot hide an event. The bound comes
//! from the motion at the start of the step, so the step is kept within the pace of that motion, and
//! is halved unless its far end bears the bound out. The pace also ends it before any burn in a kernel.

use crate::days::SHORT_OF_A_SEAM;
use crate::error::{Result, fail};
use crate::motion::{Tempo, greater, lesser};

/// The shortest step, in seconds. Whatever lasts longer has a sample within it.
const SHORTEST: f64 = 0.9;
/// How much the second derivative may grow within a step.
const GROWTH: f64 = 2.0;
/// How much it may have grown by the end of the step. The rest is left for the middle.
const GROWTH_AT_THE_END: f64 = 1.6;
/// The most by which a crossing may be misplaced, in seconds.
const PRECISION: f64 = 5e-4;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Level {
    pub(crate) value: f64,
    pub(crate) rate: f64,
}

/// Some functions at one instant.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reading<const N: usize> {
    pub(crate) levels: [Level; N],
    /// A bound on the size of their second derivatives, whichever way the vectors point.
    pub(crate) bend: f64,
    /// The share by which their rates may be wrong.
    pub(crate) doubt: f64,
    pub(crate) tempo: Tempo,
}

impl Level {
    fn is_below(self) -> bool {
        self.value < 0.0
    }

    /// The earliest time at which it can have crossed zero and come back, times `bend`.
    #[inline]
    fn round_trip(self, bend: f64) -> f64 {
        let closing = if self.is_below() { self.rate } else { -self.rate };
        let (braking, room) = (closing * closing, 2.0 * bend * self.value.abs());
        if closing > 0.0 && braking > room {
            // It cannot stop short of zero, so it turns beyond it.
            closing + (braking - room).sqrt()
        } else {
            // It speeds towards zero, and then brakes so as to just touch it.
            (2.0 * (braking + room)).sqrt() - closing
        }
    }
}

impl<const N: usize> Reading<N> {
    /// For functions whose rates are exact, but for the slow change of a light time.
    #[inline]
    pub(crate) fn new(levels: [Level; N], bend: f64, tempo: Tempo) -> Self {
        Self { levels, bend, doubt: 3e-4, tempo }
    }

    pub(super) fn depth(&self) -> usize {
        self.levels.iter().filter(|level| level.is_below()).count()
    }

    #[inline]
    fn safe_step(&self) -> f64 {
        let bend = GROWTH * self.bend + f64::MIN_POSITIVE;
        let trip =
            self.levels.iter().map(|level| level.round_trip(bend)).fold(f64::INFINITY, lesser);
        let reach = lesser(self.tempo.pace(), self.tempo.lasts * SHORT_OF_A_SEAM);
        greater(lesser(trip / bend * (1.0 - self.doubt), reach), SHORTEST)
    }

    /// Whether a reading that is a step later agrees with the bound from which the step came.
    #[inline]
    fn is_borne_out(&self, later: &Self, step: f64) -> bool {
        let bend = GROWTH_AT_THE_END * self.bend;
        let agrees = |(before, after): (&Level, &Level)| {
            let slack = greater(self.doubt, later.doubt) * (before.rate.abs() + after.rate.abs());
            let mean_rate = 0.5 * (before.rate + after.rate);
            (after.rate - before.rate).abs() <= bend * step + slack
                && (after.value - before.value - mean_rate * step).abs()
                    <= (0.25 * bend * step + slack) * step
        };
        later.bend <= bend && self.levels.iter().zip(&later.levels).all(agrees)
    }
}

/// Tells `found` the depth at the start, and then each time at which it changes with the new depth.
pub(super) fn march<const N: usize>(
    gauge: impl Fn(f64) -> Result<Reading<N>>,
    [mut time, end]: [f64; 2],
    found: &mut dyn FnMut(f64, usize),
) -> Result<()> {
    let gauge = |time: f64| {
        let reading = gauge(time)?;
        if !(reading.bend + reading.levels.iter().map(|it| it.value + it.rate).sum::<f64>())
            .is_finite()
        {
            fail!("a search met two bodies in one place, or a position that is not finite");
        }
        Ok(reading)
    };
    let mut here = gauge(time)?;
    let mut depth = here.depth();
    found(time, depth);
    while time < end {
        let mut step = lesser(here.safe_step(), end - time);
        let (next, there) = loop {
            let next = if step < end - time { time + step } else { end };
            let there = gauge(next)?;
            if step <= SHORTEST || here.is_borne_out(&there, step) {
                break (next, there);
            }
            step = greater(step / 2.0, SHORTEST);
        };

        // Each level lies within the one before, so they are entered in order and left in reverse.
        let (target, mut earliest) = (there.depth(), time);
        while depth != target {
            let index = if target > depth { depth } else { depth - 1 };
            let ends = [(time, here.levels[index]), (next, there.levels[index])];
            earliest = greater(crossing(gauge, index, ends, step > SHORTEST)?, earliest);
            depth = if target > depth { depth + 1 } else { depth - 1 };
            found(earliest, depth);
        }
        (time, here) = (next, there);
    }
    Ok(())
}

/// The one time between two samples at which a level changes sign. Where it may jump, as from one
/// segment to the next, only halving is safe.
fn crossing<const N: usize>(
    gauge: impl Fn(f64) -> Result<Reading<N>>,
    index: usize,
    [(mut early, first), (mut late, last)]: [(f64, Level); 2],
    is_smooth: bool,
) -> Result<f64> {
    let mut guess = early + (late - early) * zero_of_cubic(first, last, late - early);
    let mut newton_steps = if is_smooth { 8 } else { 0 };
    while late - early > PRECISION {
        if newton_steps == 0 || !(early < guess && guess < late) {
            guess = early.midpoint(late);
        }
        let reading = gauge(guess)?;
        let level = reading.levels[index];
        *(if level.is_below() == first.is_below() { &mut early } else { &mut late }) = guess;
        if newton_steps > 0 {
            newton_steps -= 1;
            let shift = -level.value / level.rate;
            guess += shift;
            let error =
                shift.abs() * (reading.doubt + 0.5 * reading.bend * (shift / level.rate).abs());
            if error < PRECISION && (early..=late).contains(&guess) {
                return Ok(guess);
            }
        }
    }
    Ok(early.midpoint(late))
}

/// Roughly where the cubic through two samples is zero, as a share of the time between them.
fn zero_of_cubic(first: Level, last: Level, length: f64) -> f64 {
    let (rise, start, end) = (last.value - first.value, first.rate * length, last.rate * length);
    let (square, cube) = (3.0 * rise - 2.0 * start - end, start + end - 2.0 * rise);
    let mut x = -first.value / rise;
    for _ in 0..2 {
        let value = first.value + x * (start + x * (square + x * cube));
        x -= value / (start + x * (2.0 * square + 3.0 * x * cube));
    }
    x
}
