//! The difference arrays that JPL's integrator leaves behind: SPK types 1 and 21.

use super::numbers::Numbers;
use super::piece::{MOST_TERMS, Piece};
use crate::vector::Vector;

/// Type 1.
pub(super) fn fixed(data: Numbers, time: f64, piece: &mut Piece) -> Option<()> {
    let [count] = data.trailer()?;
    decode(data, 15, data.count(count)?, time, piece)
}

/// Type 21, whose arrays have any length.
pub(super) fn extended(data: Numbers, time: f64, piece: &mut Piece) -> Option<()> {
    let [room, count] = data.trailer()?;
    let room = data.count(room).filter(|&room| room <= MOST_TERMS)?;
    decode(data, room, data.count(count)?, time, piece)
}

/// A record holds its epoch, the integrator's last steps, the state, the differences of the
/// acceleration for each axis, and how many of those count. It is found by the time at which it ends.
fn decode(data: Numbers, room: usize, count: usize, time: f64, piece: &mut Piece) -> Option<()> {
    let size = 4 * room + 11;
    let ends = data.part(count.checked_mul(size)?, count)?;
    let index = ends.up_to(time.next_down());
    let start = index.checked_sub(1).and_then(|earlier| ends.get(earlier));
    piece.times = start.map_or(f64::NEG_INFINITY, f64::next_up)..ends.get(index)?.next_up();

    let record = data.record(index, size)?;
    let (steps, state) = (record.part(1, room)?, record.part(1 + room, 6)?);
    let differences = record.part(7 + room, 3 * room)?;
    let [x, y, z] = record.trailer()?.map(|order| steps.count(order));
    let orders = [x?, y?, z?];
    let terms = orders.into_iter().max()?;

    // The acceleration is d0 + t/g0 (d1 + (t + g0)/g1 (d2 + ..)), which is expanded from the inside.
    piece.epoch = record.get(0)?;
    piece.position.set_powers([state.vector(0, 2)?, state.vector(1, 2)?]);
    piece.position.0.resize(2 + terms, (0.0, Vector::ZERO));
    let powers = &mut piece.position.0[2..];
    for term in (0..terms).rev() {
        if term + 1 < terms {
            let shift = if term == 0 { 0.0 } else { steps.get(term - 1)? };
            let scale = steps.get(term)?.recip();
            for power in (1..terms - term).rev() {
                powers[power].1 = (powers[power].1 * shift + powers[power - 1].1) * scale;
            }
            powers[0].1 = powers[0].1 * (shift * scale);
        }
        let Vector(difference) = differences.vector(term, room)?;
        let counted = Vector::of(|axis| if term < orders[axis] { difference[axis] } else { 0.0 });
        powers[0].1 = powers[0].1 + counted;
    }
    for (power, term) in (2..).zip(powers) {
        term.1 = term.1 * f64::from(power * (power - 1)).recip();
    }
    Some(())
}
