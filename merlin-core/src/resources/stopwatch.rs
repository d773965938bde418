//! Elapsed time that tasks start and stop.

use super::correction::Held;
use super::{Handle, Polynomial, Real, Register};
use crate::actions::now;
use crate::auto_value_mapper;
use crate::builder::Builder;
use crate::time::Duration;

/// Counts time exactly, up or down. It reads as a [`Real`] of [`Duration`], recorded in seconds.
///
/// Concurrent tasks that would leave it in different states conflict, as on a [`Register`].
pub struct Stopwatch {
    reading: Real<Duration>,
    state: Register<Setting>,
}

handle!(Stopwatch, reading: Real<Duration>);

/// It reads `offset + direction * now`.
#[auto_value_mapper]
struct Setting {
    offset: Duration,
    direction: i64,
}

impl Builder {
    /// Adds a [`Stopwatch`], paused at zero and recorded under `name`.
    #[track_caller]
    pub fn stopwatch(&mut self, name: impl AsRef<str>) -> Stopwatch {
        let paused = Setting { offset: Duration::ZERO, direction: 0 };
        let state = self.hidden_register(&format!("{}#setting", name.as_ref()), paused);
        // Counting from the instant at which it reads zero takes one rounding, like a `Duration` in seconds.
        let course = state.map(|Setting { offset, direction }| match direction {
            0 => Polynomial::constant(offset.as_secs_f64()),
            _ => Polynomial::line(offset * -direction, 0.0, direction as f64),
        });
        let watch = Stopwatch { reading: Real::following(course).recorded(name.as_ref()), state };
        let held = Held::as_course::<Duration>(watch.id().expect("it is recorded"));
        self.correctable(name.as_ref(), held, async move |value| {
            watch.run(value, state.get().direction);
        });
        watch
    }
}

impl Stopwatch {
    #[track_caller]
    fn run(self, from: Duration, direction: i64) {
        self.state.set(Setting { offset: from - now() * direction, direction });
    }

    #[track_caller]
    fn reading(self) -> Duration {
        let Setting { offset, direction } = self.state.get();
        offset + now() * direction
    }

    /// Counts up from the present reading.
    #[track_caller]
    pub fn start(self) {
        self.run(self.reading(), 1);
    }

    /// Holds the present reading.
    #[track_caller]
    pub fn pause(self) {
        self.run(self.reading(), 0);
    }

    /// Holds at zero.
    #[track_caller]
    pub fn reset(self) {
        self.run(Duration::ZERO, 0);
    }

    /// Counts up from zero.
    #[track_caller]
    pub fn restart(self) {
        self.run(Duration::ZERO, 1);
    }

    /// Counts down from `from`, and on below zero.
    #[track_caller]
    pub fn count_down(self, from: Duration) {
        self.run(from, -1);
    }
}
