//! Files that appear whole or not at all.

mod destination;
mod naming;
mod pending;
mod set;
mod stream;
mod turn;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use destination::Destination;
pub(crate) use destination::folder_of;
use naming::naming;
use pending::{Pending, Staged};
use stream::Stream;

const BUFFER_BYTES: usize = 64 << 10;

/// A buffered file that takes its name only when it is [committed](Self::commit).
///
/// A failure before then leaves an earlier file as it was, and dropping it discards it. A link
/// stays a link, and what it points to is written. What cannot be replaced is written directly: a
/// pipe, a device, an open descriptor such as `/dev/fd/3`, and standard output, which is called
/// `-`. Every error names the path.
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
    out: BufWriter<Stream>,
    pending: Option<Pending>,
    /// Whether its data and its name must be on the disk when a commit returns.
    is_durable: bool,
    /// Whether `path` has changed since it was found to be writable.
    is_partial: bool,
}

impl OutputFile {
    /// Starts a file, failing now if the path cannot be written.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        Self::open(path.as_ref()).map_err(|error| naming(path.as_ref(), &error))
    }

    fn open(path: &Path) -> io::Result<Self> {
        let new = |path, stream, pending| Self {
            path,
            out: BufWriter::with_capacity(BUFFER_BYTES, stream),
            pending,
            is_durable: false,
            is_partial: false,
        };
        if path == "-" {
            return Ok(new(path.into(), Stream::Standard(io::stdout()), None));
        }
        let Destination::File(path) = Destination::of(path)? else {
            let file = File::options().append(true).open(path)?;
            return Ok(new(path.into(), Stream::File(file), None));
        };
        let (pending, file) = Pending::new(folder_of(&path))?;
        destination::prepare_to_replace(&path, &file)?;
        Ok(new(path, Stream::File(file), Some(pending)))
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
            self.is_partial = true;
        }
    }

    /// Makes the file outlast a power cut from the moment that it is committed, along with all that
    /// are committed with it. Call it for a file that cannot be made again, such as one whose
    /// source is about to be deleted.
    pub fn sync(&mut self) -> io::Result<()> {
        self.is_durable = true;
        self.flush()
    }

    /// Writes what is buffered and gives the file its name.
    ///
    /// It waits for the disk before it replaces an earlier file, so that neither a power cut nor a
    /// late error can leave the name with nothing.
    pub fn commit(self) -> io::Result<()> {
        Self::commit_all([self])
    }

    /// [Commits](Self::commit) files that belong together, in the order given.
    ///
    /// None takes its name until all are written, and if one cannot, the earlier files are put
    /// back. Processes that commit the same names take turns.
    ///
    /// A kill can leave the last files of the set missing, but never new ones beside old ones. Each
    /// earlier file is then kept as `NAME.earlier-XXXXXX`.
    ///
    /// ```
    /// # use std::io::Write;
    /// # use merlin_runtime::OutputFile;
    /// # let folder = tempfile::tempdir()?;
    /// let mut rows = OutputFile::create(folder.path().join("rows.csv"))?;
    /// let mut total = OutputFile::create(folder.path().join("total.txt"))?;
    /// rows.write_all(b"1\n2\n")?;
    /// total.write_all(b"3\n")?;
    /// OutputFile::commit_all([rows, total])?;
    /// # Ok::<(), std::io::Error>(())
    /// ```
    pub fn commit_all(files: impl IntoIterator<Item = Self>) -> io::Result<()> {
        let files: Vec<Self> = files.into_iter().collect();
        let is_durable = files.iter().any(|file| file.is_durable);
        // Waiting for the disk is slow, and files with new names put nothing at risk.
        let must_sync = is_durable || files.iter().filter_map(Self::path).any(Path::exists);

        let mut closed = Vec::new();
        for file in files {
            let path = file.path.clone();
            let pending = file.close(must_sync).map_err(|error| naming(&path, &error))?;
            closed.extend(pending.map(|pending| (pending, path)));
        }
        let mut staged: Vec<Staged> = Vec::new();
        for (pending, path) in closed {
            staged.push(pending.stage(path.clone()).map_err(|error| naming(&path, &error))?);
        }
        set::rename_all(staged, is_durable)
    }

    /// Brings out every error that writing can have, some of which come only now.
    fn close(self, must_sync: bool) -> io::Result<Option<Pending>> {
        let stream = self.out.into_inner().map_err(io::IntoInnerError::into_error)?;
        if self.is_partial
            && let Stream::File(file) = &stream
        {
            destination::prepare_to_replace(&self.path, file)?;
        }
        stream.close(must_sync)?;
        Ok(self.pending)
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
