//! The number that stands for each kind of [`Record`](merlin_engine::stream::Record) when it is packed.

pub(crate) const ROUND: u64 = 0;
pub(crate) const RUN: u64 = 1;
pub(crate) const STARTED: u64 = 2;
pub(crate) const RETURNED: u64 = 3;
pub(crate) const ENDED: u64 = 4;
pub(crate) const PUBLISHED: u64 = 5;
