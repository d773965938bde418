//! Keeps the beacon beside a watched report up to date, and removes it at the end.

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use crate::OutputFile;
use crate::report::Beacon;

/// How often the page is told that the watch is alive, even during a long run.
const BEAT: Duration = Duration::from_secs(2);

pub(super) struct Signal {
    beacon: Beacon,
    writer: Option<(Sender<Beacon>, JoinHandle<()>)>,
}

impl Signal {
    pub(super) fn start(page: &Path) -> io::Result<Self> {
        let (path, (sender, news)) = (Beacon::path(page), mpsc::channel::<Beacon>());
        let writer = thread::Builder::new().spawn(move || {
            let mut beacon = Beacon::default();
            for beat in 1.. {
                match news.recv_timeout(BEAT) {
                    Ok(next) => beacon = next,
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => break,
                }
                beacon.beat = beat;
                // If this fails, the page says that it is no longer refreshed, and the watch goes on.
                _ = write(&beacon, &path);
            }
            _ = fs::remove_file(path);
        })?;
        Ok(Self { beacon: Beacon::default(), writer: Some((sender, writer)) })
    }

    /// Editions count from the clock, so that a page left open follows the next watch too.
    pub(super) fn next_edition(&self) -> u64 {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        (now.as_millis() as u64).max(self.beacon.edition + 1)
    }

    pub(super) fn begin(&mut self) {
        self.send(true, None);
    }

    pub(super) fn publish(&mut self, edition: u64) {
        self.beacon.edition = edition;
        self.send(false, None);
    }

    pub(super) fn fail(&mut self, problem: String) {
        self.send(false, Some(problem));
    }

    fn send(&mut self, busy: bool, problem: Option<String>) {
        (self.beacon.busy, self.beacon.problem) = (busy, problem);
        if let Some((sender, _)) = &self.writer {
            _ = sender.send(self.beacon.clone());
        }
    }
}

impl Drop for Signal {
    fn drop(&mut self) {
        if let Some((sender, writer)) = self.writer.take() {
            drop(sender);
            _ = writer.join();
        }
    }
}

fn write(beacon: &Beacon, path: &Path) -> io::Result<()> {
    let mut file = OutputFile::create(path)?;
    beacon.write(&mut file)?;
    file.commit()
}
