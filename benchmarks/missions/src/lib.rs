//! Models that exist to be timed. Each uses only the public API.

mod counters;
mod ring;
mod shapes;
mod sharing;

pub use counters::{Burst, Counters, Job, Tick, next_delay};
pub use ring::{Mix, Ring};
pub use shapes::Shapes;
pub use sharing::Sharing;
