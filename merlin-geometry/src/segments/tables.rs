//! Tables of states to interpolate: SPK types 8, 9, 12, 13, 18 and 19.

use std::ops::Range;

use super::numbers::Numbers;
use super::piece::{MOST_TERMS, Piece, Terms};

/// How far outside its rows a table is used, in seconds. It allows for rounding.
const OVERHANG: f64 = 1e-3;

/// What the rows of a table hold.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    size: usize,
    /// Whether each vector that is interpolated is followed by its derivative.
    has_rates: bool,
    /// Where the velocity is, if it is interpolated by itself.
    velocity: Option<usize>,
}

pub(super) const LAGRANGE: Layout = Layout { size: 6, has_rates: false, velocity: Some(3) };
pub(super) const HERMITE: Layout = Layout { size: 6, has_rates: true, velocity: None };
const DOUBLE_HERMITE: Layout = Layout { size: 12, has_rates: true, velocity: Some(6) };

/// Types 8 and 12, whose rows are evenly spaced.
pub(super) fn even(data: Numbers, layout: Layout, time: f64, piece: &mut Piece) -> Option<()> {
    let [start, step, window, count] = data.trailer()?;
    let table = Table {
        data,
        layout,
        count: data.count(count)?,
        epoch: |row| Some(start + row as f64 * step),
    };
    table.decode(
        ((time - start) / step) as usize,
        data.count(window)? + 1,
        Ends::Shift,
        time,
        piece,
    )
}

/// Types 9 and 13, whose rows are followed by their times.
pub(super) fn uneven(data: Numbers, layout: Layout, time: f64, piece: &mut Piece) -> Option<()> {
    let [window, count] = data.trailer()?;
    dated(data, layout, count, data.count(window)? + 1, Ends::Shift, time, piece)
}

/// Type 18, and each interval of type 19.
pub(super) fn packets(data: Numbers, time: f64, piece: &mut Piece) -> Option<()> {
    let [subtype, window, count] = data.trailer()?;
    let layout = *[DOUBLE_HERMITE, LAGRANGE, HERMITE].get(data.count(subtype)?)?;
    dated(data, layout, count, window as usize, Ends::Narrow, time, piece)
}

/// Type 19: tables for one interval after another, and then their bounds and their addresses.
pub(super) fn intervals(data: Numbers, time: f64, piece: &mut Piece) -> Option<()> {
    let [prefers_later, count] = data.trailer()?;
    let count = data.count(count)?;
    let addresses = data.len().checked_sub(count + 3)?;
    let bounds = data.part(addresses.checked_sub(count / 100 + count + 1)?, count + 1)?;
    let own = |bound: f64| if prefers_later == 1.0 { bound } else { bound.next_up() };
    let reached = bounds.up_to(if prefers_later == 1.0 { time } else { time.next_down() });
    let index = reached.saturating_sub(1).min(count.checked_sub(1)?);
    let address = |index: usize| data.count(data.get(addresses + index)?)?.checked_sub(1);
    let (start, end) = (address(index)?, address(index + 1)?);
    packets(data.part(start, end.checked_sub(start)?)?, time, piece)?;
    piece.times.start = piece.times.start.max(own(bounds.get(index)?));
    piece.times.end = piece.times.end.min(own(bounds.get(index + 1)?));
    Some(())
}

fn dated(
    data: Numbers,
    layout: Layout,
    count: f64,
    window: usize,
    ends: Ends,
    time: f64,
    piece: &mut Piece,
) -> Option<()> {
    let count = data.count(count)?;
    let epochs = data.part(count.checked_mul(layout.size)?, count)?;
    let table = Table { data, layout, count, epoch: |row| epochs.get(row) };
    table.decode(epochs.up_to(time).saturating_sub(1), window, ends, time, piece)
}

/// What becomes of a window of rows that would reach past an end of the table.
#[derive(Clone, Copy)]
enum Ends {
    Shift,
    Narrow,
}

struct Table<'a, F> {
    data: Numbers<'a>,
    layout: Layout,
    count: usize,
    epoch: F,
}

impl<F: Fn(usize) -> Option<f64>> Table<'_, F> {
    /// `row` is the last that is not after `time`.
    fn decode(
        &self,
        row: usize,
        window: usize,
        ends: Ends,
        time: f64,
        piece: &mut Piece,
    ) -> Option<()> {
        let last = self.count.checked_sub(1)?;
        let row = row.min(last.saturating_sub(1));
        let (before, after) = ((self.epoch)(row)?, (self.epoch)(last.min(row + 1))?);
        if !(before - OVERHANG..=after + OVERHANG).contains(&time) || window > MOST_TERMS {
            return None;
        }
        // An even window has the time in its middle, and an odd one the nearest row.
        let middle = before.midpoint(after);
        let (beyond, times) = match (window % 2, time < middle) {
            (0, _) => (row + 1 + window / 2, before..after),
            (_, true) => (row + 1 + window / 2, before..middle),
            (_, false) => (row + 2 + window / 2, middle..after),
        };
        let rows = match ends {
            Ends::Shift => {
                let first = beyond.saturating_sub(window).min(self.count.checked_sub(window)?);
                first..first + window
            }
            Ends::Narrow => beyond.saturating_sub(window)..beyond.min(self.count),
        };
        (piece.epoch, piece.times) = (before, times);
        self.interpolate(rows.clone(), 0, before, &mut piece.position)?;
        match self.layout.velocity {
            Some(column) => self.interpolate(rows, column, before, &mut piece.velocity),
            None => Some(()),
        }
    }

    fn interpolate(
        &self,
        rows: Range<usize>,
        column: usize,
        epoch: f64,
        terms: &mut Terms,
    ) -> Option<()> {
        for row in rows {
            let (node, row) =
                ((self.epoch)(row)? - epoch, self.data.record(row, self.layout.size)?);
            terms.0.push((node, row.vector(column, 1)?));
            if self.layout.has_rates {
                terms.0.push((node, row.vector(column + 3, 1)?));
            }
        }
        terms.interpolate(self.layout.has_rates);
        Some(())
    }
}
