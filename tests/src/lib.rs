//! The pages of the manual, whose examples run as tests, and a model that tests and programs share.

pub mod imager;

#[doc = include_str!("../../docs/activities.md")]
#[cfg(doctest)]
mod activities {}

#[doc = include_str!("../../docs/scheduling.md")]
#[cfg(doctest)]
mod scheduling {}

#[doc = include_str!("../../docs/values.md")]
#[cfg(doctest)]
mod values {}

#[doc = include_str!("../../docs/mission-time.md")]
#[cfg(doctest)]
mod mission_time {}

#[doc = include_str!("../../docs/spreadsheets.md")]
#[cfg(doctest)]
mod spreadsheets {}

#[doc = include_str!("../../docs/composing.md")]
#[cfg(doctest)]
mod composing {}

#[doc = include_str!("../../docs/testing.md")]
#[cfg(doctest)]
mod testing {}

#[doc = include_str!("../../docs/actors.md")]
#[cfg(doctest)]
mod actors {}

#[doc = include_str!("../../docs/formats.md")]
#[cfg(doctest)]
mod formats {}

#[doc = include_str!("../../docs/resources.md")]
#[cfg(doctest)]
mod resources {}

#[doc = include_str!("../../docs/outside-data.md")]
#[cfg(doctest)]
mod outside_data {}

#[doc = include_str!("../../docs/geometry.md")]
#[cfg(doctest)]
mod geometry {}

#[doc = include_str!("../../docs/units.md")]
#[cfg(all(doctest, feature = "uom"))]
mod units {}

#[doc = include_str!("../../docs/constraints.md")]
#[cfg(doctest)]
mod constraints {}

#[doc = include_str!("../../docs/diff.md")]
#[cfg(doctest)]
mod diff {}

#[doc = include_str!("../../docs/results.md")]
#[cfg(doctest)]
mod results {}

#[doc = include_str!("../../docs/sweeps.md")]
#[cfg(doctest)]
mod sweeps {}
#[doc = include_str!("../../docs/saving.md")]
#[cfg(doctest)]
mod saving {}

#[doc = include_str!("../../docs/resimulation.md")]
#[cfg(doctest)]
mod resimulation {}

#[doc = include_str!("../../README.md")]
#[cfg(doctest)]
mod readme {}

#[doc = include_str!("../../docs/interruption.md")]
#[cfg(doctest)]
mod interruption {}

#[doc = include_str!("../../docs/library.md")]
#[cfg(doctest)]
mod library {}
