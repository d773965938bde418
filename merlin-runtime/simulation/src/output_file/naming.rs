//! Errors that say which file they are about.

use std::io;
use std::path::Path;

#[cold]
pub(super) fn naming(path: &Path, error: &io::Error) -> io::Error {
    let path = if path == "-" { Path::new("standard output") } else { path };
    io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
}
