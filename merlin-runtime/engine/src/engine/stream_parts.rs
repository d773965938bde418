//! Takes a task's random stream apart and puts it together, for a format with types of its own.

use super::tasks::Stream;

impl Stream {
    /// The stream that has these parts.
    pub fn from_parts(path: u64, children: u64, draws: u64) -> Self {
        Self { path, children, draws }
    }

    /// A hash of the task's root and of the spawns that led from there.
    pub fn path(self) -> u64 {
        self.path
    }

    /// How many children the task has started.
    pub fn children(self) -> u64 {
        self.children
    }

    /// How many random numbers the task has drawn.
    pub fn draws(self) -> u64 {
        self.draws
    }
}
