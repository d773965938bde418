//! The files that one run reads.

mod contents;

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(crate) use contents::Contents;
pub use contents::Fingerprint;
use rustc_hash::FxHashMap;

/// A file that a run depends on, as the run found it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DataFile {
    /// The path as the plan or the model gives it.
    pub name: PathBuf,
    /// Where it was looked for.
    pub path: PathBuf,
    /// What it held. There is none if the path names no ordinary file that can be read.
    pub fingerprint: Option<Fingerprint>,
    /// How the model comes by it.
    pub reading: FileAccess,
}

/// How a model comes by a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FileAccess {
    /// Through a reader whose data is keyed by date, so that no task can keep a place in it.
    Dated,
    /// Through [`Builder::load`](crate::Builder::load).
    Loaded,
    /// The configuration names it, and the model may read it in any way.
    Configuration,
    /// The arguments of a directive name it.
    Argument,
}

impl DataFile {
    /// Whether the file now holds anything else.
    pub fn has_changed(&self) -> bool {
        Fingerprint::of_file(&self.path) != self.fingerprint
    }
}

/// Finds the files of one run, and remembers what they held.
///
/// Clones share that memory, so a model that is built again sees the same data whatever has
/// happened on the disk. The default looks in the working directory.
#[derive(Clone, Default)]
pub struct DataFiles(Arc<Shared>);

#[derive(Default)]
struct Shared {
    folder: PathBuf,
    elsewhere: Vec<(PathBuf, PathBuf)>,
    found: Mutex<Found>,
}

#[derive(Default)]
struct Found {
    in_order: Vec<(DataFile, Option<Arc<Contents>>)>,
    places: FxHashMap<(PathBuf, FileAccess), usize>,
}

impl Found {
    fn get(&self, name: &Path, reading: FileAccess) -> Option<&(DataFile, Option<Arc<Contents>>)> {
        Some(&self.in_order[*self.places.get(&(name.to_owned(), reading))?])
    }

    fn add(&mut self, file: DataFile, contents: Option<Arc<Contents>>) {
        self.places.insert((file.name.clone(), file.reading), self.in_order.len());
        self.in_order.push((file, contents));
    }
}

impl DataFiles {
    /// A relative path that the model loads counts from `folder`, unless it begins with one of the
    /// paths in `elsewhere`, each of which comes with a folder of its own. The last of those wins.
    pub fn new(folder: PathBuf, elsewhere: Vec<(PathBuf, PathBuf)>) -> Self {
        Self(Arc::new(Shared { folder, elsewhere, found: Mutex::default() }))
    }

    /// Takes note of a file that the model may read by itself, from the working directory.
    pub fn note(&self, name: &Path, reading: FileAccess) -> DataFile {
        let mut found = self.found();
        if let Some((file, _)) = found.get(name, reading) {
            return file.clone();
        }
        let fingerprint = Fingerprint::of_file(name);
        let file = DataFile { name: name.into(), path: name.into(), fingerprint, reading };
        found.add(file.clone(), None);
        file
    }

    /// All that have been loaded or noted, in that order, even if they could not be read.
    pub fn all(&self) -> Vec<DataFile> {
        self.found().in_order.iter().map(|(file, _)| file.clone()).collect()
    }

    /// Whether any of them now holds anything else.
    pub fn have_changed(&self) -> bool {
        self.found().in_order.iter().any(|(file, _)| file.has_changed())
    }

    /// Where a file that the model loads is, and what it holds.
    pub(crate) fn open(
        &self,
        name: &Path,
        reading: FileAccess,
    ) -> (PathBuf, io::Result<Arc<Contents>>) {
        let Shared { folder, elsewhere, .. } = &*self.0;
        let named = elsewhere.iter().rfind(|(named, _)| name.starts_with(named));
        self.open_at(name, named.map_or(folder, |(_, folder)| folder).join(name), reading)
    }

    /// The same for a file whose place is known.
    pub(crate) fn open_at(
        &self,
        name: &Path,
        path: PathBuf,
        reading: FileAccess,
    ) -> (PathBuf, io::Result<Arc<Contents>>) {
        let mut found = self.found();
        if let Some((file, contents)) = found.get(name, reading) {
            let contents = contents.clone().ok_or_else(|| io::Error::other("it cannot be read"));
            return (file.path.clone(), contents);
        }
        let contents = Contents::of_file(&path);
        let kept = contents.as_ref().ok().cloned();
        let fingerprint = kept.as_ref().map(|contents| contents.fingerprint);
        found.add(DataFile { name: name.into(), path: path.clone(), fingerprint, reading }, kept);
        (path, contents)
    }

    fn found(&self) -> MutexGuard<'_, Found> {
        self.0.found.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for DataFiles {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.all()).finish()
    }
}
