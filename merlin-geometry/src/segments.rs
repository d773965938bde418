//! The segments of binary kernels, as NAIF's "SPK Required Reading" and "PCK Required Reading"
//! define them. Each type is decoded to the same kind of polynomial, a record at a time.

mod burns;
mod chebyshev;
mod differences;
mod numbers;
mod piece;
mod tables;
mod two_body;

use std::ops::Range;
use std::path::Display;
use std::rc::Rc;

pub(crate) use burns::Leg;
use burns::{Records, Survey};
use numbers::Numbers;
pub(crate) use piece::Piece;

use crate::kernels::{Holds, Source, Summary};
use crate::vector::Vector;

/// The SPK type whose records are no polynomials.
const TWO_BODY: i32 = 5;

#[derive(Clone)]
pub(crate) struct Segment {
    pub(crate) source: Rc<Source>,
    pub(crate) holds: Holds,
    pub(crate) summary: Summary,
    survey: Rc<Survey>,
}

impl Segment {
    pub(crate) fn new(source: Rc<Source>, holds: Holds, summary: Summary) -> Self {
        let survey = Rc::new(Survey::new(summary.times, summary.bytes.len() / 8));
        Self { source, holds, summary, survey }
    }

    /// The coast or the part of a burn that a time is in.
    pub(crate) fn leg(&self, time: f64) -> Leg {
        self.survey.leg(self, time)
    }

    fn numbers(&self) -> Numbers<'_> {
        Numbers::new(&self.source.bytes()[self.summary.bytes.clone()])
    }

    pub(crate) fn file(&self) -> Display<'_> {
        self.source.path().display()
    }

    /// Makes `piece` the polynomial that holds at `time`. An error says what is wrong with the segment.
    pub(crate) fn decode(&self, time: f64, piece: &mut Piece) -> Result<(), String> {
        let data = self.numbers();
        let time = time.clamp(self.summary.times[0], self.summary.times[1]);
        piece.clear();
        let decoded = match (self.holds, self.summary.data_type) {
            (_, 2) => chebyshev::even(data, 3, time, piece),
            (_, 20) => chebyshev::of_rates(data, time, piece),
            (Holds::Positions, 3) => chebyshev::even(data, 6, time, piece),
            (Holds::Positions, 14) => chebyshev::uneven(data, time, piece),
            (Holds::Positions, 1) => differences::fixed(data, time, piece),
            (Holds::Positions, 21) => differences::extended(data, time, piece),
            (Holds::Positions, TWO_BODY) => two_body::blended(data, time, piece),
            (Holds::Positions, 8) => tables::even(data, tables::LAGRANGE, time, piece),
            (Holds::Positions, 12) => tables::even(data, tables::HERMITE, time, piece),
            (Holds::Positions, 9) => tables::uneven(data, tables::LAGRANGE, time, piece),
            (Holds::Positions, 13) => tables::uneven(data, tables::HERMITE, time, piece),
            (Holds::Positions, 18) => tables::packets(data, time, piece),
            (Holds::Positions, 19) => tables::intervals(data, time, piece),
            (Holds::Positions, other) => {
                return Err(format!(
                    "is of SPK type {other}; types 1, 2, 3, 5, 8, 9, 12, 13, 14 and 18 to 21 are read"
                ));
            }
            (Holds::Orientations, other) => {
                return Err(format!("is of PCK type {other}; types 2 and 20 are read"));
            }
        };
        if decoded.is_none() || !piece.is_sound(time) {
            piece.clear();
            return Err("is damaged".into());
        }
        Ok(())
    }
}

impl Records for Segment {
    fn record(&self, time: f64, piece: &mut Piece) -> Option<Range<f64>> {
        self.decode(time, piece).ok()?;
        let times = match self.summary.data_type {
            TWO_BODY => two_body::between_rows(self.numbers(), time)?,
            _ => piece.times.clone(),
        };
        let is_last = time >= self.summary.times[1];
        Some(if is_last { times.start..f64::INFINITY } else { times })
    }

    fn motion(&self, time: f64, piece: &mut Piece) -> [Vector; 3] {
        if self.summary.data_type == TWO_BODY && self.decode(time, piece).is_err() {
            return [Vector::ZERO; 3];
        }
        piece.at(time)
    }
}
