//! Keeps a command from writing over its own inputs, or two things to one file.

use std::path::{self, Path, PathBuf};

use same_file::Handle;

use super::Usage;

#[derive(PartialEq)]
enum Identity {
    /// An ordinary file, by whatever name or link.
    Existing(Handle),
    /// Where anything else is or will be.
    Place(PathBuf),
}

impl Identity {
    /// Only ordinary files are opened, since opening a named pipe would wait for its writer.
    fn of(path: &Path) -> Self {
        if path == "-" {
            return Self::Place(path.into());
        }
        if let Some(Ok(file)) = path.is_file().then(|| Handle::from_path(path)) {
            return Self::Existing(file);
        }
        let whole = path::absolute(path).unwrap_or_else(|_| path.into());
        let in_folder = || Some(whole.parent()?.canonicalize().ok()?.join(whole.file_name()?));
        Self::Place(in_folder().unwrap_or(whole))
    }

    fn of_input(path: &Path) -> Option<Self> {
        if path == "-" { Handle::stdin().ok().map(Self::Existing) } else { Some(Self::of(path)) }
    }
}

pub(super) fn check_apart<'a>(
    inputs: impl IntoIterator<Item = &'a Path>,
    outputs: impl IntoIterator<Item: AsRef<Path>>,
) -> Result<(), Usage> {
    let refusal = |path: &Path, reason| {
        Err(Usage(format!("{} {reason}; choose another output path", path.display())))
    };
    let mut taken = Vec::new();
    for output in outputs {
        let identity = Identity::of(output.as_ref());
        if taken.iter().any(|(other, _)| *other == identity) {
            return refusal(output.as_ref(), "is used twice");
        }
        taken.push((identity, output));
    }
    for input in inputs.into_iter().filter_map(Identity::of_input) {
        if let Some((_, output)) = taken.iter().find(|(identity, _)| *identity == input) {
            return refusal(output.as_ref(), "is an input");
        }
    }
    Ok(())
}
