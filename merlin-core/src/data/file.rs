//! Reading a file while the model is built.

use std::any::TypeId;
use std::borrow::Cow;
use std::fmt;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::error::{DataError, Problems};
use crate::activity::Failure;
use crate::builder::{self, Builder};
use crate::protocol::{Contents, FileAccess, Fingerprint, explained};
use crate::sheet::decode_text;

/// A file's content, as a parser is given it.
///
/// A parser that reads the whole text reports a mistake with [`DataError::at_line`].
#[derive(Clone)]
pub struct File {
    name: PathBuf,
    path: PathBuf,
    contents: Arc<Contents>,
}

impl Builder {
    /// Reads a file of up to 1 GiB, and gives what `parse` makes of it.
    ///
    /// A relative path counts from the folder of the file that names it. Each content is parsed
    /// once for all the runs of a process, so `parse` must be a function, or a closure that
    /// captures nothing.
    pub fn load<T, P>(&mut self, path: impl AsRef<Path>, parse: P) -> Result<Arc<T>, DataError>
    where
        T: Send + Sync + 'static,
        P: Fn(&File) -> Result<T, Failure> + 'static,
    {
        File::open(path.as_ref(), FileAccess::Loaded)?.parse(parse)
    }

    /// Opens a file as [`load`](Self::load) does, for a library that only ever looks it up by date.
    ///
    /// No task can keep a place in such a file, so the next plan may bring a new one without
    /// restarting any daemon.
    pub fn open_dated(&mut self, path: impl AsRef<Path>) -> Result<File, DataError> {
        File::open(path.as_ref(), FileAccess::Dated)
    }
}

/// A parse is kept under the type of its parser, which says nothing of what a closure holds.
pub(super) fn must_capture_nothing<P>() {
    const {
        assert!(
            size_of::<P>() == 0,
            "a parser cannot capture anything, since all runs share what it gives; \
             apply the configuration to what it returns"
        );
    }
}

impl File {
    /// Where it was found.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What `parse` makes of it, on the terms of [`Builder::load`].
    pub fn parse<T, P>(&self, parse: P) -> Result<Arc<T>, DataError>
    where
        T: Send + Sync + 'static,
        P: Fn(&File) -> Result<T, Failure> + 'static,
    {
        must_capture_nothing::<P>();
        self.parsed("", move |file| parse(file).map_err(DataError::from_failure))
    }

    /// Like [`Builder::open_dated`], for a file that this one names. The path counts from its folder.
    pub fn open_dated(&self, path: impl AsRef<Path>) -> Result<Self, DataError> {
        let beside = |own: &Path| own.parent().unwrap_or(own).join(&path);
        let (name, files) = (beside(&self.name), builder::with(|it| it.initializer.files()));
        Self::found(&name, files.open_at(&name, beside(&self.path), FileAccess::Dated))
    }

    /// All of it.
    pub fn bytes(&self) -> &[u8] {
        &self.contents.bytes
    }

    /// All of it as text, without any byte order mark.
    pub fn text(&self) -> Result<Cow<'_, str>, DataError> {
        Ok(decode_text(self.bytes())?)
    }

    /// What `parse` makes of each line that is not blank. The error lists every line that it refuses.
    pub fn lines<T>(
        &self,
        mut parse: impl FnMut(&str) -> Result<T, Failure>,
    ) -> Result<Vec<T>, DataError> {
        let (mut rows, mut problems) = (Vec::new(), Problems::default());
        let text = self.text()?;
        let lines = text.lines().flat_map(|line| line.split('\r'));
        for (number, line) in (1..).zip(lines).filter(|(_, line)| !line.trim().is_empty()) {
            match parse(line) {
                Ok(row) => rows.push(row),
                Err(failure) => problems.add(number, explained(&*failure)),
            }
        }
        problems.unless_any(rows)
    }

    pub(super) fn open(name: &Path, reading: FileAccess) -> Result<Self, DataError> {
        let files = builder::with(|building| building.initializer.files());
        Self::found(name, files.open(name, reading))
    }

    fn found(name: &Path, found: (PathBuf, io::Result<Arc<Contents>>)) -> Result<Self, DataError> {
        match found {
            (path, Ok(contents)) => Ok(Self { name: name.into(), path, contents }),
            (path, Err(cause)) => Err(DataError::new(cause).in_file(path.display())),
        }
    }

    /// What messages call it.
    pub(super) fn label(&self) -> String {
        self.path.display().to_string()
    }

    pub(super) fn fingerprint(&self) -> Fingerprint {
        self.contents.fingerprint
    }

    /// Parses it, unless that has been done. `variant` must spell out all that `parse` captures.
    pub(super) fn parsed<T, P>(&self, variant: &str, parse: P) -> Result<Arc<T>, DataError>
    where
        T: Send + Sync + 'static,
        P: FnOnce(&Self) -> Result<T, DataError> + 'static,
    {
        let parsed = self.contents.parsed(TypeId::of::<P>(), variant, || parse(self).map(Arc::new));
        parsed.map_err(|error| error.in_file(self.label()))
    }
}

impl fmt::Debug for File {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("File").field(&self.path).finish()
    }
}
