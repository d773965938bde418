//! Turns Ctrl-C, and a scheduler's request to end, into a flag that long work checks.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{io, thread};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// What a shell reports for a program that Ctrl-C has ended.
pub(super) const INTERRUPTED: u8 = 130;

/// Some programs, such as `timeout`, send one request twice in quick succession.
const ECHO: Duration = Duration::from_millis(250);

/// The flag that the first request sets. A later one ends the process, in case the model is stuck.
pub(super) fn catch() -> io::Result<Arc<AtomicBool>> {
    let (requested, impatient) = (Arc::<AtomicBool>::default(), Arc::<AtomicBool>::default());
    for signal in [SIGINT, SIGTERM] {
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

/// Makes a write past `ulimit -f` fail like one to a full disk, where it would kill the process.
#[cfg(unix)]
pub(super) fn survive_file_size_limit() -> io::Result<()> {
    flag::register(signal_hook::consts::SIGXFSZ, Arc::<AtomicBool>::default()).map(drop)
}
