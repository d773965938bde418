//! Shows how far a long job has got, on standard error.

use std::io::{self, IsTerminal};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use indicatif::{FormattedDuration, ProgressBar, ProgressStyle};

use super::say;
use crate::wording::grouped;
use crate::{Progress, RunOptions};

/// How finely the bar counts.
const STEPS: u64 = 1_000_000;

/// A bar on a terminal, which is wiped when this is dropped. A short job never shows it.
pub(super) struct Bar(ProgressBar);

impl Bar {
    /// Follows the work that is done with these options, and changes at most once per `interval`.
    ///
    /// If `verbose`, it prints lines where a bar cannot be drawn.
    pub(super) fn follow(options: &mut RunOptions, verbose: bool, interval: Duration) -> Self {
        let style =
            ProgressStyle::with_template("[{bar:24}] {percent:>3}%  {msg}  {eta_precise} left");
        let style = style.expect("the template is well formed").progress_chars("=> ");
        let bar = ProgressBar::new(STEPS).with_style(style);
        let is_terminal = io::stderr().is_terminal();
        if is_terminal || verbose {
            let (bar, shown) = (bar.clone(), Mutex::new(Instant::now()));
            options.progress = Some(Arc::new(move |progress| {
                let Ok(mut shown) = shown.try_lock() else { return };
                if shown.elapsed() >= interval {
                    *shown = Instant::now();
                    show(&bar, progress, is_terminal);
                }
            }));
        }
        Self(bar)
    }
}

fn show(bar: &ProgressBar, progress: Progress, is_terminal: bool) {
    let (share, place) = match progress {
        Progress::Time { date, share } => (share, format!("{date:.0}")),
        Progress::Runs { done, total } => {
            (done as f64 / total as f64, format!("{} of {} runs", grouped(done), grouped(total)))
        }
        _ => return,
    };
    bar.set_position((share * STEPS as f64) as u64);
    if is_terminal {
        bar.set_message(place);
    } else {
        say(format_args!(
            "{:3}%  {place}  {} left",
            (share * 100.0) as u8,
            FormattedDuration(bar.eta())
        ));
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
