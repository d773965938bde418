//! Turns Ctrl-C, and a scheduler's request to end, into a flag that long work checks.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{fs, io, thread};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// What a shell reports for a program that Ctrl-C has ended.
pub(super) const INTERRUPTED: u8 = 130;

/// Some programs, such as `timeout`, send one request twice in quick succession.
const ECHO: Duration = Duration::from_millis(250);

/// The flag that the first request sets. A later one ends the process, in case the model is stuck.
pub(super) fn catch() -> io::Result<Arc<AtomicBool>> {
    let (requested, impatient) = (Arc::<AtomicBool>::default(), Arc::<AtomicBool>::default());
    for signal in [SIGINT, SIGTERM].into_iter().filter(|signal| !is_ignored(*signal)) {
        flag::register_conditional_default(signal, impatient.clone())?;
        flag::register(signal, requested.clone())?;
    }
    let watched = requested.clone();
    thread::Builder::new().spawn(move || {
        while !watched.load(Ordering::Relaxed) {
            thread::sleep(ECHO);
        }
        thread::sleep(ECHO);
        impatient.store(true, Ordering::Relaxed);
    })?;
    Ok(requested)
}

/// Whether the parent has had the signal ignored, as a shell does for a job in the background.
///
/// Asking `sigaction` takes unsafe code, so this reads the mask that Linux publishes.
fn is_ignored(signal: i32) -> bool {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let mask = mask.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (signal - 1) & 1 == 1)
}

/// Makes a write past `ulimit -f` fail like one to a full disk, where it would kill the process.
#[cfg(unix)]
pub(super) fn survive_file_size_limit() -> io::Result<()> {
    flag::register(signal_hook::consts::SIGXFSZ, Arc::<AtomicBool>::default()).map(drop)
}
