//! Eclipses, station passes, distances and angles, as resources of a Merlin mission model.
//!
//! This example finds how long a signal took to reach Mars at its close approach in 2003:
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
//!
//! Every question follows the same steps:
//!
//! - Make a [`Sky`], from SPICE kernels or from the built-in table of the planets.
//! - Take two [`Body`] values from it, such as a planet, a spacecraft or a station.
//! - Combine them into a [`Sight`] from one to the other, or an [`Overflight`] of one above the
//!   other.
//! - Ask for a [`Measure`], which is a number such as a range, or for a [`Search`], which finds a
//!   state such as an eclipse. Read either at a date, or call its `resource` method to use it in a
//!   model.
//!
//! For example, the Sun-Earth-probe angle is `earth.toward(&craft).angle_from(&sun)`, and
//! `sun.over(&mars)` gives the point below the Sun. For vectors, use [`Sight::state`] and
//! [`Sky::rotation`].
//!
//! Units are kilometres, seconds and degrees. Vectors are in the frame that SPICE calls J2000.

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
