//! Giving several files their names, when the system renames only one at a time.
//!
//! The earlier files leave their names, the last first, and then the new ones take them, the first
//! first. So at every moment the files that are there come from one writer.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tempfile::Builder;

use super::destination::folder_of;
use super::naming::naming;
use super::pending::Staged;
use super::turn::Turn;

/// The name of an earlier file is cut here, to leave room for a suffix within 255 bytes.
const NAME_LETTERS: usize = 56;

/// One name of the set, and what has been done to it.
struct Place {
    path: PathBuf,
    /// Where the earlier file is kept for now, if there was one.
    earlier: Option<PathBuf>,
    holds_new_file: bool,
}

pub(super) fn rename_all(files: Vec<Staged>, is_durable: bool) -> io::Result<()> {
    let place =
        |file: &Staged| Place { path: file.path.clone(), earlier: None, holds_new_file: false };
    let mut places: Vec<Place> = files.iter().map(place).collect();
    if files.len() > 1 {
        rename_together(files, &mut places)?;
    } else {
        take_names(files, &mut places)?;
    }
    if is_durable {
        for Place { path, .. } in &places {
            sync_folder(folder_of(path)).map_err(|error| naming(path, &error))?;
        }
    }
    Ok(())
}

fn rename_together(files: Vec<Staged>, places: &mut [Place]) -> io::Result<()> {
    let paths: Vec<&Path> = places.iter().map(|place| &*place.path).collect();
    check_distinct(&paths)?;
    let turns = Turn::take_all(&paths)?;
    if let Err(error) = clear_names(places).and_then(|()| take_names(files, places)) {
        return Err(undo(places, error));
    }
    drop(turns);
    for earlier in places.iter().filter_map(|place| place.earlier.as_ref()) {
        // The new files are complete, so a copy that cannot be deleted fails nothing.
        _ = fs::remove_file(earlier);
    }
    Ok(())
}

fn check_distinct(paths: &[&Path]) -> io::Result<()> {
    let mut seen = HashSet::new();
    for &path in paths {
        let folder = folder_of(path).canonicalize().map_err(|error| naming(path, &error))?;
        if !seen.insert((folder, path.file_name())) {
            let error = io::Error::new(ErrorKind::InvalidInput, "two outputs lead to it");
            return Err(naming(path, &error));
        }
    }
    Ok(())
}

fn clear_names(places: &mut [Place]) -> io::Result<()> {
    for (index, place) in places.iter_mut().enumerate().rev() {
        let is_first = index == 0;
        place.earlier =
            put_aside(&place.path, is_first).map_err(|error| naming(&place.path, &error))?;
    }
    Ok(())
}

/// The first file of a set has no other to disagree with. Where the file system has hard links, it
/// keeps its name until it is replaced, so that a reader always finds it.
fn put_aside(path: &Path, is_first: bool) -> io::Result<Option<PathBuf>> {
    match fs::symlink_metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Ok(found) if found.is_dir() => return Err(ErrorKind::IsADirectory.into()),
        found => found?,
    };
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let prefix = format!("{name:.NAME_LETTERS$}.earlier-");
    let mut names = Builder::new();
    names.prefix(&prefix).disable_cleanup(true);
    if is_first && let Ok(link) = names.make_in(folder_of(path), |aside| fs::hard_link(path, aside))
    {
        return Ok(Some(link.path().into()));
    }
    let moved = names.make_in(folder_of(path), |aside| {
        // Renaming over an empty file would make ext4 write the earlier one out first.
        if aside.try_exists()? {
            Err(ErrorKind::AlreadyExists.into())
        } else {
            fs::rename(path, aside)
        }
    })?;
    Ok(Some(moved.path().into()))
}

fn take_names(files: Vec<Staged>, places: &mut [Place]) -> io::Result<()> {
    for (Staged { mut hidden, path }, place) in files.into_iter().zip(places) {
        fs::rename(&hidden, &path).map_err(|error| naming(&path, &error))?;
        hidden.disable_cleanup(true);
        place.holds_new_file = true;
    }
    Ok(())
}

/// Puts the earlier files back. If that fails too, the error says where they are.
fn undo(places: &mut [Place], error: io::Error) -> io::Error {
    if restore(places).is_ok() {
        return error;
    }
    let mut message = error.to_string();
    for Place { path, earlier, .. } in places {
        if let Some(earlier) = earlier {
            message += &format!("; the earlier {} is {}", path.display(), earlier.display());
        }
    }
    io::Error::new(error.kind(), message)
}

fn restore(places: &mut [Place]) -> io::Result<()> {
    for place in places.iter().rev().filter(|place| place.holds_new_file) {
        fs::remove_file(&place.path)?;
    }
    for place in places {
        if let Some(earlier) = &place.earlier {
            fs::rename(earlier, &place.path)?;
            // A rename between two links to one file leaves both.
            _ = fs::remove_file(earlier);
            place.earlier = None;
        }
    }
    Ok(())
}

/// A name is on the disk only once its folder is.
fn sync_folder(folder: &Path) -> io::Result<()> {
    match File::open(folder).and_then(|folder| folder.sync_all()) {
        // Windows opens no folder in this way, and some file systems sync none.
        Err(error)
            if matches!(
                error.kind(),
                ErrorKind::PermissionDenied | ErrorKind::InvalidInput | ErrorKind::Unsupported
            ) =>
        {
            Ok(())
        }
        synced => synced,
    }
}
