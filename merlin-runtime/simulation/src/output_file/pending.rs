//! A file that has not yet been given its name.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile, TempPath};

pub(super) struct Pending {
    pub(super) folder: PathBuf,
    hold: Hold,
}

/// What keeps the data until it has its name.
enum Hold {
    /// Where the system allows, it has no name at all, so that even a kill leaves nothing behind.
    Unnamed(File),
    Hidden(TempPath),
}

/// A finished file, which one rename puts in its place. Dropping it deletes it.
pub(super) struct Staged {
    pub(super) hidden: TempPath,
    pub(super) path: PathBuf,
}

impl Pending {
    /// Also gives the handle to write with.
    pub(super) fn new(folder: &Path) -> io::Result<(Self, File)> {
        let (hold, file) = if let Ok(file) = unnamed::create(folder) {
            (Hold::Unnamed(file.try_clone()?), file)
        } else {
            // `create_new` gives the usual permissions, where tempfile's own would be private.
            let (file, hidden) = hide(folder, |path| File::create_new(path))?.into_parts();
            (Hold::Hidden(hidden), file)
        };
        Ok((Self { folder: folder.into(), hold }, file))
    }

    pub(super) fn stage(self, path: PathBuf) -> io::Result<Staged> {
        // A link cannot replace a file, so it too is made under a hidden name first.
        let hidden = match self.hold {
            Hold::Hidden(hidden) => hidden,
            Hold::Unnamed(file) => {
                hide(&self.folder, |path| unnamed::link(&file, path))?.into_temp_path()
            }
        };
        Ok(Staged { hidden, path })
    }
}

fn hide<T>(
    folder: &Path,
    create: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<NamedTempFile<T>> {
    Builder::new().prefix(".merlin-").make_in(folder, create)
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    use super::{File, Path, io};

    pub(super) fn create(folder: &Path) -> io::Result<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666))?.into();
        std::fs::metadata(handle(&file)).map(|_| file)
    }

    pub(super) fn link(file: &File, path: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, handle(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn handle(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use super::{File, Path, io};

    pub(super) fn create(_: &Path) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub(super) fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
