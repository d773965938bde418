//! Reads a list of kernels, with those that its meta-kernels name.

mod daf;
mod meta;
pub(crate) mod text;

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

pub(crate) use daf::{Holds, Summary};
use merlin_core::activity::Failure;
use merlin_core::data::{DataError, File};
use text::Variables;

use crate::error::{GeometryError, Result, fail};

/// A kernel's file, which segments are read from in place.
pub(crate) enum Source {
    /// One that a run depends on.
    Loaded(File),
    Read(PathBuf, Vec<u8>),
}

/// What is wrong with a file, and on which line if it is text.
pub(crate) struct Flaw(Option<usize>, String);

/// What is kept of a file besides its bytes.
#[derive(Clone)]
enum Contents {
    Text(Arc<Variables>),
    Binary(Holds, Arc<[Summary]>),
}

impl Contents {
    fn of(bytes: &[u8]) -> std::result::Result<Self, Flaw> {
        if daf::is_binary(bytes) {
            let (holds, summaries) = daf::summaries(bytes).map_err(|cause| Flaw(None, cause))?;
            return Ok(Self::Binary(holds, summaries.into()));
        }
        Ok(Self::Text(Arc::new(text::parse(&encoding_rs::UTF_8.decode(bytes).0)?)))
    }

    fn of_file(file: &File) -> std::result::Result<Self, Failure> {
        Self::of(file.bytes()).map_err(|flaw| match flaw {
            Flaw(Some(line), cause) => DataError::at_line(line, cause).into(),
            Flaw(None, cause) => cause.into(),
        })
    }
}

impl Source {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        // Opening a named pipe would wait for its writer.
        if path.exists() && !path.is_file() {
            fail!("{}: it is not an ordinary file", path.display());
        }
        match std::fs::read(path) {
            Ok(bytes) => Ok(Self::Read(path.into(), bytes)),
            Err(cause) => fail!("{}: {cause}", path.display()),
        }
    }

    pub(crate) fn path(&self) -> &Path {
        match self {
            Self::Loaded(file) => file.path(),
            Self::Read(path, _) => path,
        }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        match self {
            Self::Loaded(file) => file.bytes(),
            Self::Read(_, bytes) => bytes,
        }
    }

    fn contents(&self) -> Result<Contents> {
        match self {
            Self::Loaded(file) => Ok(Contents::clone(&*file.parse(Contents::of_file)?)),
            Self::Read(path, bytes) => Contents::of(bytes).map_err(|Flaw(line, cause)| {
                let line = line.map(|line| format!(":{line}")).unwrap_or_default();
                GeometryError::new(format_args!("{}{line}: {cause}", path.display()))
            }),
        }
    }

    /// Opens a file that this one names.
    fn beside(&self, name: &str) -> Result<Self> {
        match self {
            Self::Loaded(file) => Ok(Self::Loaded(file.open_dated(name)?)),
            Self::Read(path, _) => Self::read(&path.with_file_name(name)),
        }
    }
}

/// Kernels in the order of loading. A later one overrides an earlier.
#[derive(Default)]
pub(crate) struct Kernels {
    /// The files as they were named, without those that meta-kernels added.
    pub(crate) named: Vec<String>,
    pub(crate) text: Vec<(String, Arc<Variables>)>,
    pub(crate) binary: Vec<(Rc<Source>, Holds, Arc<[Summary]>)>,
}

impl Kernels {
    pub(crate) fn open(sources: impl Iterator<Item = Result<Source>>) -> Result<Self> {
        let mut kernels = Self::default();
        for source in sources {
            let source = Rc::new(source?);
            let path = source.path().display();
            kernels.named.push(path.to_string());
            for name in kernels.add(&source)? {
                let listed = source.beside(&name).and_then(|source| kernels.add(&Rc::new(source)));
                match listed {
                    Ok(more) if more.is_empty() => {}
                    Ok(_) => fail!("{path}: it lists `{name}`, which is a meta-kernel too"),
                    Err(error) => fail!("{error} (listed in {path})"),
                }
            }
        }
        if kernels.named.is_empty() {
            fail!("the list of kernels is empty");
        }
        Ok(kernels)
    }

    /// Adds one file, and gives the names of those that it lists.
    fn add(&mut self, source: &Rc<Source>) -> Result<Vec<String>> {
        match source.contents()? {
            Contents::Binary(holds, summaries) => {
                self.binary.push((source.clone(), holds, summaries));
                Ok(Vec::new())
            }
            Contents::Text(variables) => {
                let path = source.path().display().to_string();
                let listed = meta::listed(&variables)
                    .map_err(|cause| GeometryError::new(format_args!("{path}: {cause}")));
                self.text.push((path, variables));
                listed
            }
        }
    }
}
