//! What a test harness needs beyond running a plan.

use merlin_core::protocol::TaskFactory;
use merlin_core::time::Duration;

use super::{Daemon, Engine};

impl Engine {
    /// Adds a daemon to a model that has not begun to run.
    pub fn add_daemon(&mut self, name: &str, factory: TaskFactory) {
        self.daemons.push(Daemon {
            name: name.into(),
            factory,
            started: false,
            is_correction: false,
        });
    }

    /// The next instant at which anything may happen.
    pub fn upcoming(&mut self) -> Option<Duration> {
        Some(self.next_instant().min(self.deadlines.next()))
            .filter(|instant| *instant != Duration::MAX)
    }
}
