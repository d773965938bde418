//! Finds where a segment's motion changes faster than gravity explains.
//!
//! The motion at one instant says nothing of a burn to come, and two burns can cancel. So every
//! record is looked at beforehand. A step then ends before a burn, and crosses it in small parts.

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Piece;
use crate::days::SHORT_OF_A_SEAM;
use crate::motion::{Motion, Tempo, greater, lesser};
use crate::time::DAY;
use crate::vector::Vector;

/// A segment is surveyed in blocks of about this many numbers, so a short run of a long kernel stays cheap.
const BLOCK: f64 = 4096.0;
/// A change by less than this share of the acceleration is within the margin of a search's step.
const SLIGHT: f64 = 0.1;
/// Rounding alone may change a position, a velocity and an acceleration by this much, in km and seconds.
const NOISE: [f64; 3] = [1e-5, 1e-8, 1e-10];
/// A time this many seconds past the end of a record is surely in the next.
const NUDGE: f64 = 1e-4;
/// No step need be shorter than this many seconds.
const FINEST: f64 = 0.1;

/// What a survey needs of a segment.
pub(super) trait Records {
    /// Decodes the record that holds at a time, and gives its times. There are none if it is damaged.
    fn record(&self, time: f64, piece: &mut Piece) -> Option<Range<f64>>;

    /// The motion at a time within the record that was last decoded.
    fn motion(&self, time: f64, piece: &mut Piece) -> [Vector; 3];
}

/// Times in which the motion is of one kind, be it a coast or a part of a burn.
#[derive(Clone, Default)]
pub(crate) struct Leg {
    pub(crate) times: Range<f64>,
    /// No step may pass this time.
    until: f64,
    longest_step: f64,
}

impl Leg {
    pub(crate) const ENDLESS: Self = Self::coast(f64::NEG_INFINITY..f64::INFINITY, f64::INFINITY);

    const fn coast(times: Range<f64>, until: f64) -> Self {
        Self { times, until, longest_step: f64::INFINITY }
    }

    /// An impulse is a burn that takes no time.
    fn burn(times: Range<f64>, longest_step: f64) -> Self {
        Self { until: times.end, times, longest_step }
    }

    #[inline]
    pub(crate) fn tempo(&self, time: f64) -> Tempo {
        let reach = lesser((self.until - time) * SHORT_OF_A_SEAM, self.longest_step);
        Tempo::turning(greater(reach, FINEST).powi(-2))
    }
}

/// The burns of one segment.
pub(super) struct Survey {
    times: Range<f64>,
    /// The length of a block, in seconds.
    length: f64,
    /// Only a cache: its content follows from the block alone.
    blocks: RefCell<FxHashMap<i64, Vec<Leg>>>,
}

impl Survey {
    pub(super) fn new([start, end]: [f64; 2], numbers: usize) -> Self {
        let length = lesser(greater((end - start) * BLOCK / numbers as f64, 3600.0), 365.0 * DAY);
        Self { times: start..end, length, blocks: RefCell::default() }
    }

    pub(super) fn leg(&self, records: &impl Records, time: f64) -> Leg {
        let index = (time / self.length).floor() as i64;
        let edge = |index: i64| index as f64 * self.length;
        let blocks = &mut *self.blocks.borrow_mut();
        // With the next block too, the end of a block cuts no step short.
        for index in [index, index + 1] {
            let times = edge(index).max(self.times.start)..edge(index + 1).min(self.times.end);
            blocks.entry(index).or_insert_with(|| burns(records, times));
        }
        let (here, block) = (&blocks[&index], edge(index)..edge(index + 1));
        let (past, coming) = here.split_at(here.partition_point(|burn| burn.times.end <= time));
        let start = past.last().map_or(block.start, |burn| burn.times.end);
        match coming.first().or(blocks[&(index + 1)].first()) {
            Some(burn) if burn.times.start <= time => burn.clone(),
            Some(burn) => Leg::coast(start..burn.times.start.min(block.end), burn.times.start),
            None if self.times.end <= edge(index + 2) => {
                Leg::coast(start..block.end, f64::INFINITY)
            }
            None => Leg::coast(start..block.end, edge(index + 2)),
        }
    }
}

/// The burns within some times, in order. An impulse at their very end counts.
fn burns(records: &impl Records, times: Range<f64>) -> Vec<Leg> {
    let (mut found, mut piece) = (Vec::new(), Piece::default());
    let (mut time, mut before) = (times.start, None);
    while time <= times.end {
        let Some(record) = records.record(time + NUDGE, &mut piece).filter(|it| it.end > time)
        else {
            // A step must end at a damaged record, so as to report it.
            found.push(Leg::burn(time..time, FINEST));
            (time, before) = (time + greater((times.end - times.start) / 1024.0, 1.0), None);
            continue;
        };
        let mut state = records.motion(time, &mut piece);
        if before.is_some_and(|before| jumps(before, state)) {
            found.push(Leg::burn(time..time, FINEST));
        }
        if time == times.end {
            break;
        }

        // A polynomial can bend only as often as it has terms.
        let (end, terms) = (record.end.min(times.end), piece.position.0.len());
        let samples = terms.div_ceil(3).max(2);
        let (gap, mut is_burning) = ((end - time) / samples as f64, false);
        for sample in 1..=samples {
            let later = records.motion(time + gap * sample as f64, &mut piece);
            is_burning |= swerves(state, later, gap);
            state = later;
        }
        if is_burning {
            // A first record may claim to have no start, and a last one no end.
            let length = Some(record.end - record.start).filter(|it| it.is_finite());
            found.push(Leg::burn(time..end, length.unwrap_or(end - time) / (2 * terms) as f64));
        }
        (time, before) = (end, Some(state));
    }
    found
}

/// Whether two records disagree where they meet, by more than the acceleration does in a moment.
fn jumps(before: [Vector; 3], after: [Vector; 3]) -> bool {
    let slight = SLIGHT * SLIGHT * before[2].squared();
    (0..3).any(|order| (after[order] - before[order]).squared() > slight + NOISE[order].powi(2))
}

/// Whether the acceleration has changed by more than gravity can, which is twice its size in a pace.
fn swerves(before: [Vector; 3], after: [Vector; 3], seconds: f64) -> bool {
    let share = SLIGHT + 2.0 * seconds / Motion::new(before).paced().tempo.pace();
    (after[2] - before[2]).length() > share * before[2].length() + NOISE[2]
}
