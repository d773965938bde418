//! Shows how far a long job has got, on standard error.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use super::say;

const BAR_WIDTH: usize = 24;
const CLEAR_LINE: &str = "\r\x1b[K";

/// A bar on a terminal, which is wiped when this is dropped. A short job never shows it.
pub(super) struct Progress {
    is_terminal: bool,
    /// Whether to print lines where a bar cannot be drawn.
    verbose: bool,
    interval: Duration,
    started: Instant,
    shown: Option<Instant>,
}

impl Progress {
    /// It changes at most once per `interval`.
    pub(super) fn new(verbose: bool, interval: Duration) -> Self {
        let is_terminal = io::stderr().is_terminal();
        Self { is_terminal, verbose, interval, started: Instant::now(), shown: None }
    }

    /// `done` runs from 0 to 1, and `place` says where that is.
    pub(super) fn show(&mut self, done: f64, place: impl Display) {
        if !(self.is_terminal || self.verbose)
            || self.shown.unwrap_or(self.started).elapsed() < self.interval
        {
            return;
        }
        self.shown = Some(Instant::now());
        let left =
            Duration::try_from_secs_f64(self.started.elapsed().as_secs_f64() * (1.0 / done - 1.0));
        let left = left.map_or(String::new(), |left| {
            let seconds = left.as_secs();
            format!("  {}:{:02}:{:02} left", seconds / 3600, seconds / 60 % 60, seconds % 60)
        });
        let line = format!("{:3}%  {place}{left}", (done * 100.0) as u8);
        if self.is_terminal {
            let bar = "=".repeat((done * BAR_WIDTH as f64) as usize);
            _ = io::stderr().write_all(format!("{CLEAR_LINE}[{bar:BAR_WIDTH$}] {line}").as_bytes());
        } else {
            say(line);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.is_terminal && self.shown.is_some() {
            _ = io::stderr().write_all(CLEAR_LINE.as_bytes());
        }
    }
}
