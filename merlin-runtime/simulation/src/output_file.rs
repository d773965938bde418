//! Files that appear whole or not at all.

mod pending;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use pending::Pending;

const BUFFER_BYTES: usize = 64 << 10;

/// A buffered file that takes its name only when it is [committed](Self::commit).
///
/// A failure before then leaves an earlier file as it was, and dropping it discards it. What cannot
/// be replaced is written directly: a pipe, a device, and standard output, which is called `-`.
/// Every error names the path.
///
/// ```
/// # use std::io::Write;
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("notes.txt");
/// let mut file = merlin_runtime::OutputFile::create(&path)?;
/// file.write_all(b"all or nothing")?;
/// assert!(!path.exists());
/// file.commit()?;
/// assert!(path.exists());
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct OutputFile {
    path: PathBuf,
    out: BufWriter<Box<dyn Write + Send>>,
    pending: Option<Pending>,
}

impl OutputFile {
    /// Starts a file, failing now if the path cannot be written.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        Self::open(path.as_ref()).map_err(|error| naming(path.as_ref(), &error))
    }

    fn open(path: &Path) -> io::Result<Self> {
        let new = |path, out, pending| Self {
            path,
            out: BufWriter::with_capacity(BUFFER_BYTES, out),
            pending,
        };
        if path == "-" {
            return Ok(new(path.into(), Box::new(io::stdout()), None));
        }
        let earlier = fs::metadata(path).ok();
        // `/dev/stdout` may lead to an ordinary file, which the shell holds open.
        let is_descriptor =
            ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|name| path.starts_with(name));
        if is_descriptor || earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
            return Ok(new(path.into(), Box::new(File::options().append(true).open(path)?), None));
        }
        if earlier.as_ref().is_some_and(|earlier| earlier.permissions().readonly()) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
        }
        if path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(io::Error::new(io::ErrorKind::IsADirectory, "it names a folder"));
        }
        // A link stays a link, and what it points to is replaced.
        let path =
            if earlier.is_some() && path.is_symlink() { path.canonicalize()? } else { path.into() };
        let pending = Pending::new(
            Path::new(".").join(path.parent().ok_or(io::ErrorKind::InvalidFilename)?),
        )?;
        if let Some(earlier) = earlier {
            pending.file.set_permissions(earlier.permissions())?;
        }
        Ok(new(path, Box::new(pending.file.try_clone()?), Some(pending)))
    }

    /// The name that it will take, or `None` if it is written directly.
    pub fn path(&self) -> Option<&Path> {
        self.pending.as_ref().map(|_| &*self.path)
    }

    /// A folder for temporary files. Its own is best: the system's may be small, or in memory.
    pub(crate) fn scratch(&self) -> PathBuf {
        self.pending.as_ref().map_or_else(std::env::temp_dir, |pending| pending.folder.clone())
    }

    /// Changes the name that it will take from `NAME.EXT` to `NAME.partial.EXT`.
    pub(crate) fn mark_partial(&mut self) {
        if self.pending.is_some() {
            self.path = beside(&self.path, "partial");
        }
    }

    /// Waits for the disk, for a file that must survive a power cut because it cannot be made again.
    pub(crate) fn sync(&mut self) -> io::Result<()> {
        self.flush()?;
        let synced = self.pending.iter().try_for_each(|pending| pending.file.sync_data());
        synced.map_err(|error| naming(&self.path, &error))
    }

    /// Commits several files, in this order. All are written before any takes its name.
    pub fn commit_all(files: impl IntoIterator<Item = Self>) -> io::Result<()> {
        let mut files: Vec<_> = files.into_iter().collect();
        files.iter_mut().try_for_each(Write::flush)?;
        files.into_iter().try_for_each(Self::commit)
    }

    /// Writes what is buffered and gives the file its name.
    pub fn commit(mut self) -> io::Result<()> {
        self.flush()?;
        drop(self.out);
        let Some(pending) = self.pending else { return Ok(()) };
        pending.rename(&self.path).map_err(|error| naming(&self.path, &error))
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes).map_err(|error| naming(&self.path, &error))
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.out.write_all(bytes).map_err(|error| naming(&self.path, &error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush().map_err(|error| naming(&self.path, &error))
    }
}

impl std::fmt::Debug for OutputFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("OutputFile").field("path", &self.path).finish_non_exhaustive()
    }
}

/// Turns `NAME.EXT` into `NAME.WORD.EXT`.
pub(crate) fn beside(path: &Path, word: &str) -> PathBuf {
    let mut extension = OsString::from(word);
    extension.extend(path.extension().into_iter().flat_map(|old| [".".as_ref(), old]));
    path.with_extension(extension)
}

#[cold]
fn naming(path: &Path, error: &io::Error) -> io::Error {
    let path = if path == "-" { Path::new("standard output") } else { path };
    io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
}
