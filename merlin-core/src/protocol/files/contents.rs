//! What files hold. All the runs of a process share one reading of each, and one parse.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::fmt;
use std::fs::{self, File, Metadata};
use std::io::{self, BufRead, BufReader};
use std::path::{self, Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, SystemTime};

use rustc_hash::FxHashMap;

/// The largest file that is loaded. One that is only fingerprinted may have any size.
const MAX_BYTES: u64 = 1 << 30;

/// The coarsest clock of a file system. Two writes within one tick leave the same stamp.
const TICK: Duration = Duration::from_secs(2);

static KNOWN: Mutex<BTreeMap<PathBuf, Known>> = Mutex::new(BTreeMap::new());

/// What tells one content of a file from another. It is shown as `crc32:CHECKSUM:LENGTH`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fingerprint {
    checksum: u32,
    length: u64,
}

impl Fingerprint {
    /// That of an ordinary file, if it can be read.
    pub fn of_file(path: &Path) -> Option<Self> {
        Known::of(path, false).ok().map(|known| known.fingerprint)
    }

    fn of(mut input: impl BufRead) -> io::Result<Self> {
        let (mut digest, mut length) = (crc32fast::Hasher::new(), 0);
        while let bytes @ [_, ..] = input.fill_buf()? {
            let count = bytes.len();
            digest.update(bytes);
            input.consume(count);
            length += count as u64;
        }
        Ok(Self { checksum: digest.finalize(), length })
    }
}

/// Saved states hold this text, so it must not change.
impl fmt::Display for Fingerprint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "crc32:{:08x}:{}", self.checksum, self.length)
    }
}

type Parse = Arc<OnceLock<Box<dyn Any + Send + Sync>>>;

/// The bytes of a file, and all that has been made of them.
pub(crate) struct Contents {
    pub(crate) bytes: Vec<u8>,
    pub(crate) fingerprint: Fingerprint,
    parses: Mutex<FxHashMap<(TypeId, String), Parse>>,
}

impl Contents {
    pub(super) fn of_file(path: &Path) -> io::Result<Arc<Self>> {
        Ok(Known::of(path, true)?.contents.expect("they were asked for"))
    }

    /// What `parse` gives. It runs once for each `parser` and `variant`, and other threads wait.
    pub(crate) fn parsed<T: Clone + Send + Sync + 'static>(
        &self,
        parser: TypeId,
        variant: &str,
        parse: impl FnOnce() -> T,
    ) -> T {
        let mut parses = self.parses.lock().unwrap_or_else(PoisonError::into_inner);
        let once = parses.entry((parser, variant.to_owned())).or_default().clone();
        drop(parses);
        let parsed = once.get_or_init(|| Box::new(parse()));
        parsed.downcast_ref::<T>().expect("a parser gives one type").clone()
    }
}

/// A file as it was last read.
#[derive(Clone)]
struct Known {
    /// There is none if the file was so new that it could change again and keep its stamp.
    stamp: Option<Stamp>,
    fingerprint: Fingerprint,
    contents: Option<Arc<Contents>>,
}

impl Known {
    fn of(path: &Path, wants_contents: bool) -> io::Result<Self> {
        let metadata = fs::metadata(path)?;
        // Opening a named pipe would wait for its writer, and reading it would use it up.
        if !metadata.is_file() {
            return Err(io::Error::other("it is not an ordinary file"));
        }
        if wants_contents && metadata.len() > MAX_BYTES {
            return Err(io::Error::other("it is larger than the limit of 1 GiB"));
        }
        let (path, stamp) = (path::absolute(path)?, Stamp::of(&metadata));
        let mut all = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        let last = all.get(&path);
        if let Some(last) = last.filter(|last| stamp.is_some() && last.stamp == stamp)
            && (last.contents.is_some() || !wants_contents)
        {
            return Ok(last.clone());
        }

        let bytes = wants_contents.then(|| fs::read(&path)).transpose()?;
        let fingerprint = match &bytes {
            Some(bytes) => Fingerprint::of(&bytes[..])?,
            None => Fingerprint::of(BufReader::with_capacity(1 << 16, File::open(&path)?))?,
        };
        let unchanged = last.filter(|last| last.fingerprint == fingerprint);
        let contents = unchanged.and_then(|last| last.contents.clone()).or_else(|| {
            Some(Arc::new(Contents { bytes: bytes?, fingerprint, parses: Mutex::default() }))
        });
        let known = Self { stamp, fingerprint, contents };
        all.insert(path, known.clone());
        Ok(known)
    }
}

/// What changes whenever a file is written.
#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    changed: SystemTime,
    length: u64,
    inode: u64,
}

impl Stamp {
    fn of(metadata: &Metadata) -> Option<Self> {
        // A copy can be given any time of modification, but not any time of change.
        #[cfg(unix)]
        let (changed, inode) = {
            use std::os::unix::fs::MetadataExt;
            let (seconds, nanos) = (metadata.ctime(), metadata.ctime_nsec());
            let since_1970 = Duration::new(seconds.try_into().ok()?, nanos.try_into().ok()?);
            (SystemTime::UNIX_EPOCH + since_1970, metadata.ino())
        };
        #[cfg(not(unix))]
        let (changed, inode) = (metadata.modified().ok()?, 0);
        let age = changed.elapsed().unwrap_or_else(|ahead| ahead.duration());
        (age > TICK).then_some(Self { changed, length: metadata.len(), inode })
    }
}
