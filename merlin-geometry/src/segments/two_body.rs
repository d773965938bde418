//! States that are carried along conics and blended: SPK type 5.

use std::f64::consts::PI;
use std::ops::Range;

use super::numbers::Numbers;
use super::piece::Piece;
use crate::vector::Vector;

/// The piece holds for just this instant, since the motion is no polynomial.
pub(super) fn blended(data: Numbers, time: f64, piece: &mut Piece) -> Option<()> {
    let [gm, count] = data.trailer()?;
    let count = data.count(count)?;
    let epochs = data.part(count.checked_mul(6)?, count)?;
    let reached = epochs.up_to(time);
    let from = |row: usize| {
        let (epoch, state) = (epochs.get(row)?, data.record(row, 6)?);
        Some((epoch, propagate(gm, state.vector(0, 1)?, state.vector(3, 1)?, time - epoch)))
    };
    let (start, [mut position, mut velocity]) = from(reached.saturating_sub(1))?;
    let mut blending = Vector::ZERO;
    if (1..count).contains(&reached) {
        let (end, later) = from(reached)?;
        let rate = PI / (end - start);
        let (sin, cos) = (rate * (time - start)).sin_cos();
        let (share, apart) = (0.5 - 0.5 * cos, later[0] - position);
        blending = (later[1] - velocity) * (rate * sin) + apart * (0.5 * rate * rate * cos);
        position = position + apart * share;
        velocity = velocity + (later[1] - velocity) * share + apart * (0.5 * rate * sin);
    }
    let acceleration = position * (-gm / position.length().powi(3)) + blending;
    piece.epoch = time;
    piece.position.set_powers([position, velocity, acceleration * 0.5]);
    Some(())
}

/// The times of the rows on either side of a time.
pub(super) fn between_rows(data: Numbers, time: f64) -> Option<Range<f64>> {
    let [count] = data.trailer()?;
    let count = data.count(count)?;
    let epochs = data.part(count.checked_mul(6)?, count)?;
    let reached = epochs.up_to(time);
    let start = reached.checked_sub(1).and_then(|row| epochs.get(row));
    Some(start.unwrap_or(f64::NEG_INFINITY)..epochs.get(reached).unwrap_or(f64::INFINITY))
}

/// The state after some seconds on any conic, by the universal form of Kepler's equation.
fn propagate(gm: f64, position: Vector, velocity: Vector, seconds: f64) -> [Vector; 2] {
    let (radius, radial) = (position.length(), position.dot(velocity));
    let energy = 2.0 * gm / radius - velocity.squared();
    let functions = |s: f64| {
        let (c2, c3) = stumpff(energy * s * s);
        let (g2, g3) = (s * s * c2, s * s * s * c3);
        (s - energy * g3, g2, g3)
    };
    // The time only rises with the universal variable, so doubling and halving must find it.
    let falls_short = |s: f64| {
        let (g1, g2, g3) = functions(s);
        (radius * g1 + radial * g2 + gm * g3).abs() < seconds.abs()
    };
    let (mut short, mut long) = (0.0, seconds / radius);
    for _ in 0..64 {
        if falls_short(long) {
            (short, long) = (long, 2.0 * long);
        }
    }
    for _ in 0..64 {
        let middle = f64::midpoint(short, long);
        *(if falls_short(middle) { &mut short } else { &mut long }) = middle;
    }
    let (g1, g2, g3) = functions(long);
    let there = position * (1.0 - gm * g2 / radius) + velocity * (seconds - gm * g3);
    let distance = there.length();
    [there, position * (-gm * g1 / (radius * distance)) + velocity * (1.0 - gm * g2 / distance)]
}

/// Stumpff's functions of the second and third order.
fn stumpff(z: f64) -> (f64, f64) {
    let root = z.abs().sqrt();
    if z > 1.0 {
        ((1.0 - root.cos()) / z, (root - root.sin()) / (z * root))
    } else if z < -1.0 {
        ((1.0 - root.cosh()) / z, (root - root.sinh()) / (z * root))
    } else {
        let series = |order: f64| {
            let divisor =
                |term: u8| (order + 2.0 * f64::from(term)) * (order + 2.0 * f64::from(term) - 1.0);
            (1..10).rev().fold(1.0, |sum, term| 1.0 - z * sum / divisor(term))
        };
        (series(2.0) / 2.0, series(3.0) / 6.0)
    }
}
