//! The source of all bodies.

use std::fmt;
use std::path::Path;
use std::rc::Rc;

use merlin_core::prelude::*;

use crate::body::Body;
use crate::catalog::Catalog;
use crate::error::{GeometryError, fail};
use crate::frames::Frame;
use crate::kernels::{Kernels, Source};

/// The solar system, as a set of SPICE kernels or a table of the planets describes it.
///
/// | Kernel | Holds | What is read |
/// |---|---|---|
/// | SPK, `.bsp` | Positions | Types 1, 2, 3, 5, 8, 9, 12, 13, 14 and 18 to 21 |
/// | Binary PCK, `.bpc` | The orientation of the Earth or the Moon | Types 2 and 20 |
/// | Text PCK, `.tpc` | Sizes, masses and poles | All of those |
/// | Frames, `.tf` | The names of bodies, and the horizons of stations | Frames that are fixed in another, or that a PCK turns |
/// | Leap seconds, `.tls` | Leap seconds | Without this kernel, those up to 2016 are known |
/// | Meta-kernel, `.tm` | A list of other kernels | Its paths count from its own folder, and not from the working directory as in SPICE |
///
/// Where kernels or segments overlap, the later one wins. Latitudes on the Earth are in ITRF93 if a
/// kernel has that frame. Kernels of attitudes (CK), surfaces (DSK) and events (EK) are refused.
/// Big-endian files must be converted first.
///
/// Missing data never counts as "no events". It is an error that names the body, the file and the
/// dates.
#[derive(Clone)]
pub struct Sky(Rc<Catalog>);

impl Sky {
    /// Loads kernels as data files of a run. Each is read once, however many runs a sweep makes.
    ///
    /// Where two say the same thing, the later wins. The paths in a meta-kernel count from its folder.
    ///
    /// # Errors
    /// If a file is missing, damaged or of a kind that is not read.
    pub fn load(model: &mut Builder, kernels: &[impl AsRef<Path>]) -> Result<Self, GeometryError> {
        let sources = kernels.iter().map(|path| Ok(Source::Loaded(model.open_dated(path)?)));
        Catalog::new(Kernels::open(sources)?).map(Self)
    }

    /// Like [`load`](Self::load), for a program that has no model.
    pub fn read(kernels: &[impl AsRef<Path>]) -> Result<Self, GeometryError> {
        let sources = kernels.iter().map(|path| Source::read(path.as_ref()));
        Catalog::new(Kernels::open(sources)?).map(Self)
    }

    /// The Sun and the eight planets on their mean orbits, which needs no file.
    ///
    /// From 1800 to 2050, the directions from the Sun are good to a minute or two of arc out to
    /// Mars, and to a quarter of a degree beyond.
    pub fn approximate() -> Self {
        Self(Catalog::approximate())
    }

    /// A body by its name, such as `Mars` or `DSS-14`, or by its NAIF code, such as `-74`.
    ///
    /// # Errors
    /// If the name is unknown, or nothing says where the body is.
    pub fn body(&self, name: &str) -> Result<Body, GeometryError> {
        let (catalog, source) = (self.0.clone(), &self.0.pool.source);
        let Some(code) = catalog.names.code(name) else {
            fail!(
                "no body is called `{name}` in {source}; give its NAIF code, or a kernel that names it"
            );
        };
        if !catalog.places(code) {
            fail!("the position of {} is not in {source}", catalog.names.label(code));
        }
        Ok(Body { catalog, code, attachment: None })
    }

    /// The matrix, row by row, that takes a vector from J2000 to a frame such as `IAU_MARS`.
    pub fn rotation(&self, frame: &str, date: Timestamp) -> Result<[[f64; 3]; 3], GeometryError> {
        let attitude = Frame::named(&self.0, frame)?.at(self.ephemeris_time(date))?;
        Ok(attitude.axes.0.map(|row| row.0))
    }

    /// A date as SPICE counts it: in seconds of Barycentric Dynamical Time since J2000.
    pub fn ephemeris_time(&self, date: Timestamp) -> f64 {
        self.0.scale.ephemeris_time(date)
    }
}

impl fmt::Debug for Sky {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Sky").field(&self.0.pool.source).finish()
    }
}
