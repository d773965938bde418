//! Reference frames, as NAIF's "Frames Required Reading" defines them.

mod fixed;
mod rotation;

use std::cell::RefCell;
use std::rc::Rc;

use rotation::Rotation;

use crate::catalog::Catalog;
use crate::error::{Result, fail};
use crate::kernels::text::Value;
use crate::motion::Attitude;
use crate::names::{EARTH, NATURAL};
use crate::segments::Piece;
use crate::vector::Axes;

pub(crate) const J2000: i32 = 1;
const EARTH_FIXED: i32 = 10_081;
const ITRF93: i32 = 13_000;
/// What binary kernels call ITRF93.
const ITRF93_SUBJECT: i32 = 3000;
/// Frames that stand on each other more deeply than this must form a circle.
const DEEPEST: usize = 20;

#[derive(Clone)]
pub(crate) enum Frame {
    Inertial(Axes),
    /// It turns as the constants of a text kernel say.
    Modelled(Rc<Rotation>),
    /// It turns as a binary kernel says.
    Measured(Rc<Measured>),
    /// It is fixed in another.
    Offset(Axes, Rc<Frame>),
}

pub(crate) struct Measured {
    catalog: Rc<Catalog>,
    subject: i32,
    label: String,
    /// The angles as last decoded, and the frame that they count from.
    latest: RefCell<(Piece, Axes)>,
}

impl Frame {
    pub(crate) fn named(catalog: &Rc<Catalog>, name: &str) -> Result<Self> {
        Self::named_within(catalog, &name.trim().to_ascii_uppercase(), DEEPEST)
    }

    pub(crate) fn with_code(catalog: &Rc<Catalog>, code: i32) -> Result<Self> {
        Self::with_code_within(catalog, code, DEEPEST)
    }

    /// The frame that turns with a body.
    pub(crate) fn of_body(catalog: &Rc<Catalog>, body: i32) -> Result<Self> {
        let keys = [Some(body.to_string()), catalog.names.name(body)];
        let mut chosen = keys.into_iter().flatten().map(|key| format!("OBJECT_{key}_FRAME"));
        match chosen.find(|variable| catalog.pool.has(variable)) {
            Some(variable) => match catalog.pool.values(&variable)[..] {
                [Value::Text(name)] => Self::named(catalog, name),
                _ => Self::with_code(catalog, catalog.pool.integer(&variable)?),
            },
            // The IAU's model of the Earth is off by kilometres.
            None if body == EARTH && catalog.orientations.contains_key(&ITRF93_SUBJECT) => {
                Self::with_code(catalog, ITRF93)
            }
            None => Self::turning(catalog, body, catalog.names.label(body)),
        }
    }

    fn named_within(catalog: &Rc<Catalog>, name: &str, depth: usize) -> Result<Self> {
        let variable = format!("FRAME_{name}");
        let code = match (name, fixed::inertial_code(name)) {
            (_, Some(code)) => code,
            ("ITRF93", _) => ITRF93,
            ("EARTH_FIXED", _) => EARTH_FIXED,
            _ if catalog.pool.has(&variable) => catalog.pool.integer(&variable)?,
            _ => match name.strip_prefix("IAU_").and_then(|body| catalog.names.code(body)) {
                Some(body) => return Self::turning(catalog, body, name.into()),
                None => fail!("no frame is called `{name}` in {}", catalog.pool.source),
            },
        };
        Self::with_code_within(catalog, code, depth)
    }

    fn with_code_within(catalog: &Rc<Catalog>, code: i32, depth: usize) -> Result<Self> {
        let pool = &catalog.pool;
        if let Some(axes) = fixed::inertial(code) {
            return Ok(Self::Inertial(axes));
        }
        if let Some((name, body, _)) = NATURAL.iter().find(|natural| natural.2 == code) {
            return Self::turning(catalog, *body, format!("IAU_{name}"));
        }
        let variable = |part: &str| format!("FRAME_{code}_{part}");
        let (name, class, subject) = match code {
            ITRF93 => ("ITRF93".into(), 2, ITRF93_SUBJECT),
            EARTH_FIXED => ("EARTH_FIXED".into(), 4, code),
            _ if !pool.has(&variable("NAME")) => {
                fail!("frame {code} is not defined in {}", pool.source)
            }
            _ => (
                pool.word(&variable("NAME"))?,
                pool.integer(&variable("CLASS"))?,
                pool.integer(&variable("CLASS_ID"))?,
            ),
        };
        match class {
            2 => Self::turning(catalog, subject, name),
            4 if depth == 0 => {
                fail!("the frame {name} is defined by way of itself in {}", pool.source)
            }
            4 => {
                let (axes, base) = fixed::offset(pool, subject, &name)?;
                Ok(Self::Offset(axes, Rc::new(Self::named_within(catalog, &base, depth - 1)?)))
            }
            _ => {
                Err(pool
                    .wrong(&variable("CLASS"), &format!("2 or 4 for the frame {name} to be used")))
            }
        }
    }

    fn turning(catalog: &Rc<Catalog>, subject: i32, label: String) -> Result<Self> {
        if catalog.orientations.contains_key(&subject) {
            let (catalog, latest) = (catalog.clone(), RefCell::new((Piece::default(), Axes::SAME)));
            let label = format!("the orientation of {label}");
            return Ok(Self::Measured(Rc::new(Measured { catalog, subject, label, latest })));
        }
        if !catalog.pool.has(&format!("BODY{subject}_PM")) {
            fail!("the orientation of {label} is needed, and is not in {}", catalog.pool.source);
        }
        Ok(Self::Modelled(Rc::new(Rotation::new(&catalog.pool, subject)?)))
    }

    pub(crate) fn at(&self, time: f64) -> Result<Attitude> {
        match self {
            Self::Inertial(axes) => Ok(Attitude { axes: *axes, ..Attitude::J2000 }),
            Self::Modelled(rotation) => Ok(rotation.at(time)),
            Self::Measured(measured) => measured.at(time),
            Self::Offset(axes, base) => {
                base.at(time).map(|base| Attitude { axes: axes.on(&base.axes), ..base })
            }
        }
    }
}

impl Measured {
    fn at(&self, time: f64) -> Result<Attitude> {
        let Self { catalog, label, .. } = self;
        let timeline = &catalog.orientations[&self.subject];
        let (Some(segment), times) = timeline.at(time) else {
            return Err(catalog.lack(Some(timeline), label, time));
        };
        let (piece, base) = &mut *self.latest.borrow_mut();
        if !piece.times.contains(&time) {
            *base = fixed::inertial(segment.summary.frame)
                .ok_or_else(|| catalog.flawed(segment, label, "counts from an unknown frame"))?;
            catalog.decode(segment, || label.clone(), time, piece)?;
            piece.times = piece.times.start.max(times.start)..piece.times.end.min(times.end);
        }
        let [angles, rates, _] = piece.at(time);
        let tempo = Attitude::J2000.tempo.lasting(times.end - time);
        Ok(Attitude { axes: *base, tempo, ..Attitude::J2000 }.turned(angles, rates))
    }
}
