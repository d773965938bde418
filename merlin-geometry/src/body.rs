//! Anything that has a position.

use std::fmt;
use std::rc::Rc;

use crate::catalog::Catalog;
use crate::conic::Conic;
use crate::error::{Result, fail};
use crate::frames::Frame;
use crate::names::SUN;
use crate::vector::Vector;

/// A planet, a moon, a spacecraft or a station.
///
/// [`Sky::body`](crate::Sky::body) gives those that the kernels know. A planet or a moon gives a
/// [`site`](Self::site) on its surface, or an [`orbiter`](Self::orbiter).
#[derive(Clone)]
pub struct Body {
    pub(crate) catalog: Rc<Catalog>,
    /// Its own code, or that of the body to which it is attached.
    pub(crate) code: i32,
    pub(crate) attachment: Option<Rc<Attachment>>,
}

/// How a body that no kernel knows moves about one that they do.
pub(crate) enum Attachment {
    Orbit(Conic),
    Site {
        /// It is in the frame of the body below.
        position: Vector,
        frame: Frame,
        horizon: Frame,
    },
}

impl Body {
    pub(crate) fn attach(&self, attachment: Attachment) -> Self {
        Self { attachment: Some(Rc::new(attachment)), ..self.clone() }
    }

    /// Another body of the same sky.
    pub(crate) fn fellow(&self, code: i32) -> Self {
        Self { catalog: self.catalog.clone(), code, attachment: None }
    }

    pub(crate) fn sun(&self) -> Self {
        self.fellow(SUN)
    }

    /// Its code, for a question that only a planet or the like can answer.
    pub(crate) fn own_code(&self) -> Result<i32> {
        if self.attachment.is_some() {
            fail!("{self} is a point, and has no size, mass or pole");
        }
        Ok(self.code)
    }

    pub(crate) fn radii(&self) -> Result<[f64; 3]> {
        self.constant("RADII", "size")
    }

    pub(crate) fn gm(&self) -> Result<f64> {
        self.constant("GM", "mass").map(|[gm]| gm)
    }

    fn constant<const N: usize>(&self, name: &str, meaning: &str) -> Result<[f64; N]> {
        let (name, pool) = (format!("BODY{}_{name}", self.own_code()?), &self.catalog.pool);
        if !pool.has(&name) {
            fail!("the {meaning} of {self} is needed, but {name} is not set in {}", pool.source);
        }
        pool.positive(&name)
    }

    /// The frame that turns with it.
    pub(crate) fn frame(&self) -> Result<Frame> {
        Frame::of_body(&self.catalog, self.own_code()?)
    }
}

impl fmt::Display for Body {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let relation = match self.attachment.as_deref() {
            None => "",
            Some(Attachment::Orbit(_)) => "an orbiter of ",
            Some(Attachment::Site { .. }) => "a site on ",
        };
        write!(formatter, "{relation}{}", self.catalog.names.label(self.code))
    }
}

impl fmt::Debug for Body {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
