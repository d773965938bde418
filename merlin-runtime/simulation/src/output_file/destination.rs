//! What an output's path leads to, and whether that may be replaced.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{self, Path, PathBuf};

/// Linux follows no more links than this.
const MAX_LINKS: usize = 40;

pub(super) enum Destination {
    /// An ordinary file or a free name, with all links to it followed.
    File(PathBuf),
    /// Anything else, which can only be written directly.
    Direct,
}

impl Destination {
    pub(super) fn of(path: &Path) -> io::Result<Self> {
        if existing(path)?.is_some_and(|found| !found.is_file()) {
            return Ok(Self::Direct);
        }
        // `canonicalize` would fail on a dangling link, and would pass through a descriptor.
        let mut path = path.to_owned();
        for _ in 0..=MAX_LINKS {
            if names_a_folder(&path) {
                return Err(io::Error::new(ErrorKind::IsADirectory, "it names a folder"));
            }
            if is_descriptor(&path) {
                return Ok(Self::Direct);
            }
            if !path.is_symlink() {
                return Ok(Self::File(path));
            }
            let target = path.read_link()?;
            path.pop();
            path.push(target);
        }
        Err(io::Error::other("it leads through too many links"))
    }
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."))
}

fn existing(path: &Path) -> io::Result<Option<fs::Metadata>> {
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        found => found.map(Some),
    }
}

/// The text decides, since `Path` overlooks a final `/` or `/.`.
fn names_a_folder(path: &Path) -> bool {
    matches!(path.to_string_lossy().rsplit(path::is_separator).next(), Some("" | "." | ".."))
}

/// A descriptor may lead to an ordinary file, but whoever opened it goes on writing to that one.
fn is_descriptor(path: &Path) -> bool {
    let Ok(folder) = folder_of(path).canonicalize() else { return false };
    folder == Path::new("/dev/fd") || folder.starts_with("/proc") && folder.ends_with("fd")
}

/// Refuses a file at `path` that this user may not replace, and otherwise gives `new` its owner and
/// its permissions.
pub(super) fn prepare_to_replace(path: &Path, new: &File) -> io::Result<()> {
    let Some(earlier) = existing(path)? else { return Ok(()) };
    if earlier.permissions().readonly() {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
    }
    #[cfg(unix)]
    check_sticky_folder(path, &earlier, new)?;
    // A rename asks only the folder for permission, so the file has to be asked here.
    match File::options().write(true).open(path) {
        // Another writer may be replacing it just now.
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    #[cfg(unix)]
    keep_owner(&earlier, new);
    new.set_permissions(earlier.permissions())
}

/// In a sticky folder, only root and the owners of the folder and the file may rename over it.
#[cfg(unix)]
fn check_sticky_folder(path: &Path, earlier: &fs::Metadata, new: &File) -> io::Result<()> {
    use std::os::unix::fs::MetadataExt;

    const STICKY: u32 = 0o1000;
    const ROOT: u32 = 0;
    let (folder, user) = (fs::metadata(folder_of(path))?, new.metadata()?.uid());
    if folder.mode() & STICKY != 0 && ![ROOT, folder.uid(), earlier.uid()].contains(&user) {
        let reason = "it is another user's, in a folder where only they may replace it";
        return Err(io::Error::new(ErrorKind::PermissionDenied, reason));
    }
    Ok(())
}

/// Only root can give a file away, and only a member can give it to a group. A file that anyone
/// else replaces becomes theirs.
#[cfg(unix)]
fn keep_owner(earlier: &fs::Metadata, new: &File) {
    use std::os::unix::fs::{MetadataExt, fchown};

    if fchown(new, Some(earlier.uid()), Some(earlier.gid())).is_err() {
        _ = fchown(new, None, Some(earlier.gid()));
    }
}
