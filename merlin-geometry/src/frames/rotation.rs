//! How a body turns, by the constants of a text kernel.

use super::{J2000, fixed};
use crate::error::Result;
use crate::motion::Attitude;
use crate::pool::Pool;
use crate::time::{CENTURY, DAY};
use crate::vector::{Axes, Vector};

/// The IAU's model, in degrees.
pub(crate) struct Rotation {
    reference: Axes,
    epoch: f64,
    /// Polynomials for the pole's right ascension and declination in centuries, and for the prime
    /// meridian in days.
    trends: [Vec<f64>; 3],
    /// For each periodic term, a polynomial in centuries for its phase, and its part in the three angles.
    terms: Vec<(Vec<f64>, Vector)>,
}

impl Rotation {
    pub(super) fn new(pool: &Pool, body: i32) -> Result<Self> {
        // A planet and its moons share their phases and their reference.
        let system = if (100..1000).contains(&body) { body / 100 } else { body };
        let shared = |names: [&str; 2]| {
            names.map(|name| format!("BODY{system}_{name}")).into_iter().find(|it| pool.has(it))
        };
        let reference = match shared(["CONSTANTS_REF_FRAME", "CONSTS_REF_FRAME"]) {
            Some(name) => fixed::inertial(pool.integer(&name)?)
                .ok_or_else(|| pool.wrong(&name, &format!("an inertial frame, such as {J2000}")))?,
            None => Axes::SAME,
        };
        let epoch = match shared(["CONSTANTS_JED_EPOCH", "CONSTS_JED_EPOCH"]) {
            Some(name) => (pool.numbers::<1>(&name)?[0] - 2_451_545.0) * DAY,
            None => 0.0,
        };
        let trend = |part: &str| {
            let name = format!("BODY{body}_{part}");
            let terms = pool.list(&name)?;
            let is_sound = (1..=3).contains(&terms.len());
            is_sound.then_some(terms).ok_or_else(|| pool.wrong(&name, "one to three numbers"))
        };
        let trends = [trend("POLE_RA")?, trend("POLE_DEC")?, trend("PM")?];
        Ok(Self { reference, epoch, trends, terms: periodic_terms(pool, body, system)? })
    }

    pub(crate) fn at(&self, time: f64) -> Attitude {
        let seconds = time - self.epoch;
        let trends =
            [0, 1, 2].map(|it| polynomial(&self.trends[it], seconds, [CENTURY, CENTURY, DAY][it]));
        let (mut angles, mut rates) =
            (Vector::of(|it| trends[it].0), Vector::of(|it| trends[it].1));
        for (phase, Vector(sizes)) in &self.terms {
            let (phase, rate) = polynomial(phase, seconds, CENTURY);
            let (sin, cos) = phase.to_radians().sin_cos();
            angles = angles + Vector::of(|it| sizes[it] * [sin, cos, sin][it]);
            rates = rates + Vector::of(|it| sizes[it] * [cos, -sin, cos][it]) * rate.to_radians();
        }
        let (Vector([ascension, declination, meridian]), Vector(rates)) = (angles, rates);
        let angles = [90.0 + ascension, 90.0 - declination, meridian % 360.0];
        Attitude { axes: self.reference, ..Attitude::J2000 }.turned(
            Vector(angles.map(f64::to_radians)),
            Vector([rates[0], -rates[1], rates[2]].map(f64::to_radians)),
        )
    }
}

fn periodic_terms(pool: &Pool, body: i32, system: i32) -> Result<Vec<(Vec<f64>, Vector)>> {
    let list = |angle: &str| pool.list(&format!("BODY{body}_NUT_PREC_{angle}"));
    let sizes = [list("RA")?, list("DEC")?, list("PM")?];
    let count = sizes.iter().map(Vec::len).max().unwrap_or(0);
    let (name, degree) =
        (format!("BODY{system}_NUT_PREC_ANGLES"), format!("BODY{system}_MAX_PHASE_DEGREE"));
    let length = match pool.has(&degree).then(|| pool.integer(&degree)).transpose()? {
        None => 2,
        Some(degree @ 1..=3) => degree as usize + 1,
        Some(_) => return Err(pool.wrong(&degree, "1, 2 or 3")),
    };
    let phases = pool.list(&name)?;
    if phases.len() < count * length {
        return Err(pool.wrong(&name, &format!("at least {} numbers", count * length)));
    }
    let terms = phases.chunks(length).take(count).enumerate().map(|(term, phase)| {
        (phase.to_vec(), Vector::of(|angle| sizes[angle].get(term).copied().unwrap_or(0.0)))
    });
    Ok(terms.filter(|term| term.1 != Vector::ZERO).collect())
}

/// The value and the rate per second of a polynomial whose time has a unit of its own.
fn polynomial(coefficients: &[f64], seconds: f64, unit: f64) -> (f64, f64) {
    let x = seconds / unit;
    let step = |(value, rate), coefficient: &f64| (value * x + coefficient, rate * x + value);
    let (value, rate) = coefficients.iter().rev().fold((0.0, 0.0), step);
    (value, rate / unit)
}
