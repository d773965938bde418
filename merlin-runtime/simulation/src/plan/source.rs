//! The text of an input file.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::PlanError;

/// Room for a few million directives, however they are indented.
const MAX_BYTES: u64 = 1 << 30;

/// Reads an input file of up to 1 GiB, or standard input if the path is `-`.
pub fn read_text(path: &Path) -> Result<String, PlanError> {
    text_of(path, read_bytes(path)?)
}

pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>, PlanError> {
    let read = || {
        if path == "-" {
            return bounded(io::stdin().lock(), 0);
        }
        let file = File::open(path)?;
        bounded(&file, file.metadata()?.len())
    };
    read().map_err(|cause| PlanError::unreadable(path, cause))
}

fn bounded(input: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    let within_limit = |size| match size {
        ..=MAX_BYTES => Ok(size as usize),
        _ => Err(io::Error::other("it is larger than the limit of 1 GiB")),
    };
    let mut bytes = Vec::with_capacity(within_limit(expected)?);
    within_limit(input.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64)?;
    Ok(bytes)
}

pub(super) fn text_of(path: &Path, bytes: Vec<u8>) -> Result<String, PlanError> {
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|&byte| byte == b'\n').count();
        let message = format!("line {line} is not UTF-8; save the file in that encoding");
        PlanError::unreadable(path, io::Error::other(message))
    })
}
