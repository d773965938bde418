//! Which of several overlapping segments holds at each time.

use std::collections::BinaryHeap;
use std::ops::Range;

use crate::segments::Segment;

/// How far a segment reaches into a gap, in seconds. A run may end just where a kernel does, and
/// the two need not have rounded that date alike.
const ROUNDING: f64 = 1e-6;

/// All the segments about one body or frame.
pub(crate) struct Timeline {
    segments: Vec<Segment>,
    /// Each time from which another segment holds, or none does.
    turns: Vec<(f64, Option<usize>)>,
}

impl Timeline {
    /// Where segments overlap the later one in the list holds, as in SPICE.
    pub(crate) fn new(segments: Vec<Segment>) -> Self {
        // Each segment comes twice: first a little too long, below all others, and then as it is.
        let count = segments.len();
        let margin = |index: usize| if index < count { ROUNDING } else { 0.0 };
        let start = |index: usize| segments[index % count].summary.times[0] - margin(index);
        let beyond =
            |index: usize| (segments[index % count].summary.times[1] + margin(index)).next_up();
        let mut edges: Vec<_> = (0..2 * count)
            .flat_map(|index| [(start(index), Some(index)), (beyond(index), None)])
            .collect();
        edges.sort_by(|one, other| one.0.total_cmp(&other.0));

        let (mut turns, mut begun) = (vec![(f64::NEG_INFINITY, None)], BinaryHeap::new());
        for together in edges.chunk_by(|one, other| one.0 == other.0) {
            let time = together[0].0;
            begun.extend(together.iter().filter_map(|edge| edge.1));
            while begun.peek().is_some_and(|&latest| beyond(latest) <= time) {
                begun.pop();
            }
            let holder = begun.peek().map(|index| index % count);
            if turns.last().is_some_and(|last| last.1 != holder) {
                turns.push((time, holder));
            }
        }
        Self { segments, turns }
    }

    fn turn(&self, time: f64) -> usize {
        self.turns.partition_point(|turn| turn.0 <= time).saturating_sub(1)
    }

    /// The segment that holds at a time, and all the time around it for which that is so.
    pub(crate) fn at(&self, time: f64) -> (Option<&Segment>, Range<f64>) {
        let turn = self.turn(time);
        let ((start, holder), next) = (self.turns[turn], self.turns.get(turn + 1));
        (holder.map(|index| &self.segments[index]), start..next.map_or(f64::INFINITY, |it| it.0))
    }

    /// The unbroken stretches before and after a time that nothing covers, each with the segment
    /// that borders on the gap.
    pub(crate) fn around_gap(&self, time: f64) -> Vec<(&Segment, [f64; 2])> {
        let gap = self.turn(time);
        let (earlier, later) = (&self.turns[..gap], &self.turns[gap + 1..]);
        let before = || {
            let start = earlier.iter().rposition(|turn| turn.1.is_none())? + 1;
            Some((&self.segments[earlier.last()?.1?], [earlier[start].0, self.turns[gap].0]))
        };
        let after = || {
            let (first, end) = (later.first()?, later.iter().find(|turn| turn.1.is_none())?);
            Some((&self.segments[first.1?], [first.0, end.0]))
        };
        before().into_iter().chain(after()).collect()
    }
}
