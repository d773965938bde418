//! Files that appear whole or not at all.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

const BUFFER_BYTES: usize = 64 << 10;

/// A buffered file that takes its name only when it is [committed](Self::commit).
///
/// Until then it has a hidden name in the same folder, so a failure leaves an earlier file as it
/// was. Dropping it discards it. What cannot be replaced is written directly: a pipe, a device, and
/// standard output, which is called `-`. Every error names the path.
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
    hidden: Option<TempPath>,
}

impl OutputFile {
    /// Starts a file, failing now if the path cannot be written.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        Self::open(path.as_ref()).map_err(|error| naming(path.as_ref(), &error))
    }

    fn open(path: &Path) -> io::Result<Self> {
        let new = |path, out, hidden| Self {
            path,
            out: BufWriter::with_capacity(BUFFER_BYTES, out),
            hidden,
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
        // A link stays a link, and what it points to is replaced.
        let path =
            if earlier.is_some() && path.is_symlink() { path.canonicalize()? } else { path.into() };
        let folder = path.parent().ok_or(io::ErrorKind::InvalidFilename)?;
        // `create_new` gives the usual permissions, where tempfile's own would be private.
        let mut names = tempfile::Builder::new();
        let (file, hidden) =
            names.prefix(".merlin-").make_in(folder, |path| File::create_new(path))?.into_parts();
        if let Some(earlier) = earlier {
            file.set_permissions(earlier.permissions())?;
        }
        Ok(new(path, Box::new(file), Some(hidden)))
    }

    /// Writes what is buffered and gives the file its name.
    pub fn commit(mut self) -> io::Result<()> {
        self.flush()?;
        drop(self.out);
        let Some(hidden) = self.hidden else { return Ok(()) };
        hidden.persist(&self.path).map_err(|failure| naming(&self.path, &failure.error))
    }

    /// Commits it as `NAME.partial.EXT`, and gives that path unless it was written directly.
    pub fn commit_partial(mut self) -> io::Result<Option<PathBuf>> {
        let partial = self.hidden.is_some().then(|| beside(&self.path, "partial"));
        self.path = partial.clone().unwrap_or(self.path);
        self.commit().map(|()| partial)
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
