//! Models that exist to be timed. Each uses only the public API.

mod counters;
mod ring;
mod shapes;

pub use counters::{Burst, Counters, Job, Tick, next_delay};
pub use ring::{Mix, Ring};
pub use shapes::Shapes;
