//! Parts of a file that grow side by side but must be written one after another.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::mem;
use std::ops::Range;
use std::path::PathBuf;

/// How many bytes are held in memory before they go to a temporary file.
const HELD_BYTES: usize = 16 << 20;

/// A section of this size goes by itself. Using its room again is cheaper than getting fresh memory.
const SECTION_BYTES: usize = 256 << 10;

const COPY_BYTES: usize = 128 << 10;

#[derive(Default)]
struct Section {
    held: Vec<u8>,
    /// Where its earlier bytes lie in the file.
    spilled: Vec<Range<u64>>,
}

pub(super) struct Spool {
    sections: Vec<Section>,
    held: usize,
    folder: PathBuf,
    file: Option<File>,
    file_len: u64,
    copying: Vec<u8>,
}

impl Spool {
    /// The temporary file, which has no name, is made in `folder` if it is needed.
    pub(super) fn new(sections: usize, folder: PathBuf) -> Self {
        let sections = (0..sections).map(|_| Section::default()).collect();
        Self { sections, held: 0, folder, file: None, file_len: 0, copying: Vec::new() }
    }

    /// Lets `write` append to a section, and tells it whether the section has been empty so far.
    #[inline]
    pub(super) fn append(
        &mut self,
        section: usize,
        write: impl FnOnce(&mut Vec<u8>, bool),
    ) -> io::Result<()> {
        let Section { held, spilled } = &mut self.sections[section];
        let before = held.len();
        write(held, before == 0 && spilled.is_empty());
        self.held += held.len() - before;
        let spilled = if held.len() > SECTION_BYTES {
            self.spill(section..section + 1)
        } else if self.held > HELD_BYTES {
            self.spill(0..self.sections.len())
        } else {
            return Ok(());
        };
        spilled.map_err(|error| self.naming(&error))
    }

    #[cold]
    fn spill(&mut self, sections: Range<usize>) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(tempfile::tempfile_in(&self.folder)?),
        };
        file.seek(SeekFrom::End(0))?;
        let mut file = BufWriter::with_capacity(COPY_BYTES, file);
        for Section { held, spilled } in
            self.sections[sections].iter_mut().filter(|section| !section.held.is_empty())
        {
            file.write_all(held)?;
            let start = self.file_len;
            self.file_len += held.len() as u64;
            spilled.push(start..self.file_len);
            // Each keeps only the room that it has just used, so a burst is not held for ever.
            held.shrink_to(2 * held.len());
            self.held -= held.len();
            held.clear();
        }
        file.flush()
    }

    /// Writes a whole section to `out`, and empties it.
    pub(super) fn drain(&mut self, section: usize, out: &mut dyn Write) -> io::Result<()> {
        let Section { held, spilled } = mem::take(&mut self.sections[section]);
        for range in spilled {
            for start in range.clone().step_by(COPY_BYTES) {
                self.read(start, COPY_BYTES.min((range.end - start) as usize))
                    .map_err(|error| self.naming(&error))?;
                out.write_all(&self.copying)?;
            }
        }
        self.held -= held.len();
        out.write_all(&held)
    }

    fn read(&mut self, start: u64, len: usize) -> io::Result<()> {
        let file = self.file.as_mut().expect("what was spilled is in the file");
        self.copying.resize(len, 0);
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(&mut self.copying)
    }

    fn naming(&self, error: &io::Error) -> io::Error {
        io::Error::new(
            error.kind(),
            format!("cannot use a temporary file in {}: {error}", self.folder.display()),
        )
    }
}
