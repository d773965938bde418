//! Messages from a model.

use std::fmt::Display;

use crate::auto_value_mapper;
use crate::builder::Builder;
use crate::node::Topic;

/// Puts messages among the events of the results, each with its time and the span that logged it.
///
/// Each message is an event with the fields `level` and `message`.
#[derive(Clone, Copy, Debug)]
pub struct Log {
    topic: Topic<Entry>,
}

#[auto_value_mapper]
struct Entry {
    level: Severity,
    message: String,
}

#[auto_value_mapper(rename_all = "SCREAMING_SNAKE_CASE")]
enum Severity {
    Info,
    Warning,
    Error,
}

impl Builder {
    /// Adds a [`Log`], whose messages are events on the topic `name`.
    #[track_caller]
    pub fn log(&mut self, name: impl AsRef<str>) -> Log {
        let topic = self.topic();
        self.publish(name, topic);
        Log { topic }
    }
}

impl Log {
    /// Notes something that is as it should be.
    #[track_caller]
    pub fn info(self, message: impl Display) {
        self.write(Severity::Info, &message);
    }

    /// Notes something that a planner should look at.
    #[track_caller]
    pub fn warning(self, message: impl Display) {
        self.write(Severity::Warning, &message);
    }

    /// Notes something that went wrong. The run goes on; to stop it, return an `Err`.
    #[track_caller]
    pub fn error(self, message: impl Display) {
        self.write(Severity::Error, &message);
    }

    #[track_caller]
    fn write(self, level: Severity, message: &dyn Display) {
        self.topic.emit(Entry { level, message: message.to_string() });
    }
}
