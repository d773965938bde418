//! Where things are in the solar system, as resources of a mission model.
//!
//! A [`Sky`] comes from SPICE kernels, or from a table of the planets that needs no file. It gives
//! each [`Body`]. Two bodies make a [`Sight`] or an [`Overflight`], and those give a [`Measure`],
//! such as a range, or a [`Search`], such as for eclipses. Either can be asked about a date, or be
//! made a resource.
//!
//! Units are kilometres, seconds and degrees. Vectors are in the frame that SPICE calls J2000.
//!
//! ```
//! use merlin_geometry::Sky;
//!
//! let sky = Sky::approximate();
//! let (earth, mars) = (sky.body("Earth")?, sky.body("Mars")?);
//! let seconds = earth.sending_to(&mars).light_time().at("2003-08-27T10:00:00Z".parse()?)?;
//! assert_eq!(seconds.round(), 186.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod body;
mod catalog;
mod conic;
mod days;
mod error;
mod frames;
mod horizon;
mod kernels;
mod light;
mod measure;
mod motion;
mod names;
mod occultation;
mod orbits;
mod overflight;
mod planets;
mod pool;
mod search;
mod segments;
mod shape;
mod sight;
mod sky;
mod time;
mod timeline;
mod track;
mod vector;

pub use body::Body;
pub use error::GeometryError;
pub use horizon::Mask;
pub use measure::Measure;
pub use occultation::Shadow;
pub use orbits::Elements;
pub use overflight::Overflight;
pub use search::Search;
pub use sight::{Sight, State};
pub use sky::Sky;
