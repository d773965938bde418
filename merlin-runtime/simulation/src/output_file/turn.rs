//! Locks by which processes that write the same names take turns.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::destination::folder_of;
use super::naming::naming;

/// The sole right to rename over one path, until it is dropped or the process dies.
///
/// The lock is on a file of its own: the output is about to be replaced, and neither NFS nor Windows
/// locks a folder.
pub(super) struct Turn {
    lock_path: PathBuf,
    _lock: Handle,
}

impl Turn {
    /// Every process takes its locks in the same order, so no two wait for each other.
    pub(super) fn take_all(paths: &[&Path]) -> io::Result<Vec<Self>> {
        let mut locks = Vec::new();
        for &path in paths {
            locks.push((lock_path(path).map_err(|error| naming(path, &error))?, path));
        }
        locks.sort();
        locks.dedup_by(|one, other| one.0 == other.0);
        let take = |(lock, path)| Self::take(lock).map_err(|error| naming(path, &error));
        locks.into_iter().map(take).collect()
    }

    fn take(lock_path: PathBuf) -> io::Result<Self> {
        loop {
            let file = match File::create_new(&lock_path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => match open(&lock_path) {
                    Err(error)
                        if error.kind() == ErrorKind::NotFound && !lock_path.is_symlink() =>
                    {
                        continue;
                    }
                    opened => opened?,
                },
                created => created?,
            };
            // Some of the file systems that clusters use have no locks. They go without.
            if file.lock().is_err_and(|error| error.kind() == ErrorKind::Interrupted) {
                continue;
            }
            // The last holder deleted its file, so the lock counts only if this one has the name.
            let lock = Handle::from_file(file)?;
            match Handle::from_path(&lock_path) {
                Ok(named) if named == lock => return Ok(Self { lock_path, _lock: lock }),
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        // A lock file that stays does no harm, since the next writer takes it over.
        _ = fs::remove_file(&self.lock_path);
    }
}

/// NFS locks only what is open for writing, but another user's lock may allow only reading.
fn open(lock_path: &Path) -> io::Result<File> {
    match File::options().write(true).open(lock_path) {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => File::open(lock_path),
        opened => opened,
    }
}

/// The name is short however long the output's is, and ignores case as some file systems do.
fn lock_path(path: &Path) -> io::Result<PathBuf> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = format!(".merlin-lock-{:08x}", crc32fast::hash(name.as_bytes()));
    Ok(folder_of(path).canonicalize()?.join(name))
}
