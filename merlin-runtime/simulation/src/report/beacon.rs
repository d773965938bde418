//! How an open page hears from the program that keeps rewriting it. `page/follow.js` listens.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

/// A small script beside a page that [follows](super::Page::follow) its file. A page that was opened
/// from disk can read nothing else.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Beacon {
    /// The edition of the page that was last written.
    pub edition: u64,
    /// Whether a later one is being made.
    pub busy: bool,
    /// Why the last attempt made none, if it did not.
    pub problem: Option<String>,
    /// A count that must change every few seconds, or the page says that it is no longer refreshed.
    pub beat: u64,
}

impl Beacon {
    /// Where the page at this path looks for it.
    pub fn path(page: &Path) -> PathBuf {
        let mut name = page.as_os_str().to_owned();
        name.push(".watch.js");
        name.into()
    }

    /// Writes the script.
    pub fn write(&self, mut out: impl Write) -> io::Result<()> {
        let detail = serde_json::to_string(self)?;
        writeln!(out, r#"dispatchEvent(new CustomEvent("beacon", {{ detail: {detail} }}));"#)
    }
}
