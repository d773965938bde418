//! Where an output's bytes go, and the errors that show only at its end.

use std::fs::File;
use std::io::{self, Stdout, Write};

pub(super) enum Stream {
    Standard(Stdout),
    File(File),
}

impl Stream {
    /// A network file system may report a full disk or quota no sooner than this.
    pub(super) fn close(self, must_sync: bool) -> io::Result<()> {
        let file = match self {
            Self::File(file) => file,
            Self::Standard(mut out) => {
                out.flush()?;
                system::duplicate(&out)?
            }
        };
        // Pipes and terminals have no disk to wait for.
        if must_sync && file.metadata().is_ok_and(|found| found.is_file()) {
            file.sync_all()?;
        }
        system::close(file)
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Standard(out) => out.write(bytes),
            Self::File(file) => file.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match self {
            Self::Standard(out) => out.flush(),
            Self::File(file) => file.flush(),
        }
    }
}

#[cfg(unix)]
mod system {
    use std::fs::File;
    use std::io::{self, Stdout};
    use std::os::fd::AsFd;

    pub(super) fn duplicate(out: &Stdout) -> io::Result<File> {
        Ok(out.as_fd().try_clone_to_owned()?.into())
    }

    /// Dropping a file ignores the error. Closing any one descriptor of a file reports it.
    pub(super) fn close(file: File) -> io::Result<()> {
        Ok(nix::unistd::close(file)?)
    }
}

#[cfg(windows)]
mod system {
    use std::fs::File;
    use std::io::{self, Stdout};
    use std::os::windows::io::AsHandle;

    pub(super) fn duplicate(out: &Stdout) -> io::Result<File> {
        Ok(out.as_handle().try_clone_to_owned()?.into())
    }

    /// `CloseHandle` does not report failed writes.
    pub(super) fn close(file: File) -> io::Result<()> {
        drop(file);
        Ok(())
    }
}
