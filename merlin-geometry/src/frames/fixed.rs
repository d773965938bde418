//! Frames that are fixed in space, or in another frame.

use crate::error::Result;
use crate::planets::OBLIQUITY;
use crate::pool::Pool;
use crate::vector::{Axes, Vector};

/// An axis, where x is 0, and an angle about it in seconds of arc.
type Turn = (usize, f64);

/// Each frame's code and name, the code of the frame that it is turned from, and the turns.
const INERTIAL: [(i32, &str, i32, &[Turn]); 9] = [
    (1, "J2000", 0, &[]),
    (2, "B1950", 1, &[(2, 1153.04066200330), (1, -1002.26108439117), (2, 1152.84248596724)]),
    (3, "FK4", 2, &[(2, 0.525)]),
    (4, "DE-118", 2, &[(2, 0.53155)]),
    (14, "DE-200", 1, &[]),
    (15, "DE-202", 1, &[]),
    (16, "MARSIAU", 1, &[(2, -152_348.4), (1, 133_610.4), (2, 324_000.0)]),
    (17, "ECLIPJ2000", 1, &[(0, OBLIQUITY)]),
    (18, "ECLIPB1950", 2, &[(0, 84_404.836)]),
];

pub(super) fn inertial_code(name: &str) -> Option<i32> {
    Some(INERTIAL.iter().find(|frame| frame.1 == name)?.0)
}

pub(super) fn inertial(code: i32) -> Option<Axes> {
    let &(_, _, base, turns) = INERTIAL.iter().find(|frame| frame.0 == code)?;
    let turn = |axes: Axes, &(axis, angle): &Turn| axes.turned(axis, (angle / 3600.0).to_radians());
    Some(turns.iter().fold(inertial(base).unwrap_or(Axes::SAME), turn))
}

/// The axes of a frame that a text kernel fixes in another, and the name of that other.
pub(super) fn offset(pool: &Pool, code: i32, name: &str) -> Result<(Axes, String)> {
    let by_name = pool.has(&format!("TKFRAME_{name}_RELATIVE"));
    let key = if by_name { name.to_owned() } else { code.to_string() };
    let variable = |part: &str| format!("TKFRAME_{key}_{part}");
    let base = pool.word(&variable("RELATIVE"))?;
    // Each form gives the matrix that takes vectors from the frame to its base.
    let (form, axes) = match &*pool.word(&variable("SPEC"))? {
        "MATRIX" => {
            let columns = pool.numbers::<9>(&variable("MATRIX"))?;
            ("MATRIX", Axes([0, 3, 6].map(|first| Vector::of(|row| columns[first + row]))))
        }
        "QUATERNION" => {
            let [cos, x, y, z] = pool.numbers(&variable("Q"))?;
            let axis = Vector([x, y, z]);
            let turn = |it: Vector| {
                it * (cos * cos - axis.squared())
                    + axis * (2.0 * axis.dot(it))
                    + axis.cross(it) * (2.0 * cos)
            };
            ("Q", Axes(Axes::SAME.0.map(turn)))
        }
        "ANGLES" => ("ANGLES", by_angles(pool, variable)?),
        _ => return Err(pool.wrong(&variable("SPEC"), "'MATRIX', 'ANGLES' or 'QUATERNION'")),
    };
    // Kernels give few digits, so the axes are made square.
    let (x, z) = (axes.0[0].unit(), axes.0[0].cross(axes.0[1]).unit());
    let square = Axes([x, z.cross(x), z]);
    if (0..3).all(|axis| (square.0[axis] - axes.0[axis]).length() < 1e-3) && z != Vector::ZERO {
        Ok((square, base))
    } else {
        Err(pool.wrong(&variable(form), "a rotation"))
    }
}

fn by_angles(pool: &Pool, variable: impl Fn(&str) -> String) -> Result<Axes> {
    let units = variable("UNITS");
    let unit = if pool.has(&units) { pool.word(&units)? } else { "RADIANS".into() };
    let degrees = match &*unit {
        "RADIANS" => 1.0_f64.to_degrees(),
        "DEGREES" => 1.0,
        "ARCMINUTES" => 1.0 / 60.0,
        "ARCSECONDS" => 1.0 / 3600.0,
        _ => return Err(pool.wrong(&units, "'DEGREES', 'RADIANS', 'ARCMINUTES' or 'ARCSECONDS'")),
    };
    let (angles, axes) =
        (pool.numbers::<3>(&variable("ANGLES"))?, pool.numbers::<3>(&variable("AXES"))?);
    if !axes.iter().all(|axis| [1.0, 2.0, 3.0].contains(axis)) {
        return Err(pool.wrong(&variable("AXES"), "three of 1, 2 and 3"));
    }
    let turn = |base: Axes, index: usize| {
        base.turned(axes[index] as usize - 1, (angles[index] * degrees).to_radians())
    };
    Ok((0..3).rev().fold(Axes::SAME, turn).inverse())
}
