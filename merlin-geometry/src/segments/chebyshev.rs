//! Series of Chebyshev polynomials: SPK types 2, 3, 14 and 20, and PCK types 2 and 20.

use super::numbers::Numbers;
use super::piece::{MOST_TERMS, Piece, Terms};
use crate::time::DAY;
use crate::vector::Vector;

const JULIAN_DATE_OF_J2000: f64 = 2_451_545.0;

/// Types 2 and 3: records of equal length in time, each with this many series.
pub(super) fn even(data: Numbers, series: usize, time: f64, piece: &mut Piece) -> Option<()> {
    let [start, length, size, count] = data.trailer()?;
    let index = place(start, length, data.count(count)?, time, piece)?;
    record(data.record(index, data.count(size)?)?, series, time, piece)
}

/// Type 14: records like those of type 3, each with the time at which it starts.
pub(super) fn uneven(data: Numbers, time: f64, piece: &mut Piece) -> Option<()> {
    let [starts, count, _, _, _, records, _, _, _, size, padding, _] = data.trailer()?;
    let starts = data.part(data.count(starts)?, data.count(count)?)?;
    let index = starts.up_to(time).saturating_sub(1);
    piece.times = starts.get(index)?..starts.get(index + 1).unwrap_or(f64::INFINITY);
    let (size, padding) = (data.count(size)?, data.count(padding)?);
    let first = data.count(records)? + padding + index.checked_mul(size + padding)?;
    record(data.part(first, size)?, 6, time, piece)
}

/// Type 20: series for the velocity, each followed by the position in the middle of the record.
pub(super) fn of_rates(data: Numbers, time: f64, piece: &mut Piece) -> Option<()> {
    let [unit, time_unit, day, fraction, days, size, count] = data.trailer()?;
    let (start, length) = (((day - JULIAN_DATE_OF_J2000) + fraction) * DAY, days * DAY);
    let index = place(start, length, data.count(count)?, time, piece)?;
    let record = data.record(index, data.count(size)?)?;
    let (stride, radius) = (record.len() / 3, length / 2.0);
    let terms = stride.checked_sub(1)?;
    piece.epoch = piece.times.start + radius;
    to_powers(record, terms, stride, radius, &mut piece.position)?;
    for (power, term) in (1..).zip(&mut piece.position.0) {
        term.1 = term.1 * (unit / time_unit / f64::from(power));
    }
    piece.position.0.insert(0, (0.0, record.vector(terms, stride)? * unit));
    is_near(time, piece, radius)
}

/// Which of `count` records of equal length holds a time.
fn place(start: f64, length: f64, count: usize, time: f64, piece: &mut Piece) -> Option<usize> {
    let index = (((time - start) / length) as usize).min(count.checked_sub(1)?);
    piece.times = start + index as f64 * length..start + (index + 1) as f64 * length;
    Some(index)
}

/// A record begins with its middle and half its length.
fn record(record: Numbers, series: usize, time: f64, piece: &mut Piece) -> Option<()> {
    let (radius, terms) = (record.get(1)?, (record.len() - 2) / series);
    piece.epoch = record.get(0)?;
    to_powers(record.part(2, 3 * terms)?, terms, terms, radius, &mut piece.position)?;
    if series == 6 {
        let rates = record.part(2 + 3 * terms, 3 * terms)?;
        to_powers(rates, terms, terms, radius, &mut piece.velocity)?;
    }
    is_near(time, piece, radius)
}

/// A segment that claims more time than its records have must not be extrapolated.
fn is_near(time: f64, piece: &Piece, radius: f64) -> Option<()> {
    ((time - piece.epoch).abs() <= radius * 1.001).then_some(())
}

/// Expands three series in powers of seconds. Their coefficients fall faster than those of the
/// Chebyshev polynomials grow, so this loses nothing.
fn to_powers(
    data: Numbers,
    terms: usize,
    stride: usize,
    radius: f64,
    powers: &mut Terms,
) -> Option<()> {
    if terms > MOST_TERMS {
        return None;
    }
    powers.set_powers(std::iter::repeat_n(Vector::ZERO, terms));
    // The recurrence starts from the polynomials of degrees -1 and 0, which are x and 1.
    let (mut earlier, mut present) = (vec![0.0; terms + 1], vec![0.0; terms + 1]);
    (*earlier.get_mut(1)?, present[0]) = (1.0, 1.0);
    for degree in 0..terms {
        let coefficient = data.vector(degree, stride)?;
        for (term, weight) in powers.0.iter_mut().zip(&present[..=degree]) {
            term.1 = term.1 + coefficient * *weight;
        }
        earlier[0] = -earlier[0];
        for power in 1..=degree + 1 {
            earlier[power] = 2.0 * present[power - 1] - earlier[power];
        }
        std::mem::swap(&mut earlier, &mut present);
    }
    let mut scale = 1.0;
    for term in &mut powers.0 {
        term.1 = term.1 * scale;
        scale /= radius;
    }
    Some(())
}
