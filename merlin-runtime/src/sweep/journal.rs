//! The file in which a sweep, or a shard of one, keeps its finished runs.
//!
//! It is a line of JSON that says whose runs they are, then a frame for each run, in any order: the
//! length of its record, a checksum, and the record. A frame that was cut short or damaged ends the
//! journal, and the runs from there on are made again. A file that was cut short within its first
//! line is a journal with no runs.

use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use merlin_core::value::printable;
use serde::{Deserialize, Serialize};

use super::record::Record;
use super::{Shard, Sweep, SweepError};

const FORMAT: &str = "merlin-sweep-journal";
const VERSION: u64 = 1;
const MAX_HEADING_BYTES: u64 = 4096;

/// All that decides the outcome of a run.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Identity {
    program: u32,
    model: String,
    plan: u32,
    spec: u32,
    seed: u64,
}

#[derive(Serialize, Deserialize)]
struct Heading {
    format: String,
    version: u64,
    sweep: Identity,
    shard: (usize, usize),
}

/// Where the record of each run of one shard is.
pub(super) struct Journal {
    pub(super) path: PathBuf,
    pub(super) shard: Shard,
    pub(super) runs: Range<usize>,
    /// Zero for a run that is still to be made.
    offsets: Vec<u64>,
    /// Where the last sound frame ends.
    end: u64,
}

impl Identity {
    pub(super) fn of(sweep: &Sweep) -> io::Result<Self> {
        let window = sweep.plan.window();
        let mut plan = format!("{} {}", window.start, window.duration).into_bytes();
        sweep.plan.write_json(&mut plan)?;
        if let Some(state) = &sweep.options.resume {
            plan.extend(state.fingerprint().to_le_bytes());
            plan.extend(sweep.options.corrections.fingerprint().to_le_bytes());
        }
        Ok(Self {
            program: program()?,
            model: sweep.simulator.model_type().name().into(),
            plan: crc32fast::hash(&plan),
            spec: crc32fast::hash(sweep.spec.as_bytes()),
            seed: sweep.seed,
        })
    }

    fn differences(&self, other: &Self) -> Vec<&'static str> {
        let parts = [
            ("program", self.program != other.program),
            ("model", self.model != other.model),
            ("plan", self.plan != other.plan),
            ("spec", self.spec != other.spec),
            ("seed", self.seed != other.seed),
        ];
        parts.into_iter().filter_map(|(name, differs)| differs.then_some(name)).collect()
    }
}

/// The model is compiled in, so only the program's own bytes show that it has changed.
fn program() -> io::Result<u32> {
    static KNOWN: OnceLock<u32> = OnceLock::new();
    let read = || -> io::Result<u32> {
        let mut file = BufReader::with_capacity(1 << 16, File::open(std::env::current_exe()?)?);
        let mut digest = crc32fast::Hasher::new();
        while let bytes @ [_, ..] = file.fill_buf()? {
            let length = bytes.len();
            digest.update(bytes);
            file.consume(length);
        }
        Ok(digest.finalize())
    };
    if let Some(known) = KNOWN.get() {
        return Ok(*known);
    }
    let digest = read().map_err(|error| {
        io::Error::new(error.kind(), format!("cannot read this program's own file: {error}"))
    })?;
    Ok(*KNOWN.get_or_init(|| digest))
}

impl Journal {
    /// Starts a journal or takes one up again. The file is locked until it is dropped.
    pub(super) fn open(
        path: &Path,
        sweep: &Sweep,
        shard: Shard,
    ) -> Result<(Self, File), SweepError> {
        let identity = Identity::of(sweep)?;
        let open = || -> io::Result<_> {
            if path.exists() && !path.is_file() {
                return Err(io::Error::other("a journal must be an ordinary file"));
            }
            // Windows does not let a file that was opened to append be shortened.
            let mut file =
                File::options().read(true).write(true).create(true).truncate(false).open(path)?;
            // Some of the file systems that clusters use have no locks. They go without.
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                return Err(io::Error::other("another sweep is writing it"));
            }
            if is_unstarted(&file)? {
                let heading = Heading {
                    format: FORMAT.into(),
                    version: VERSION,
                    sweep: identity.clone(),
                    shard: (shard.number, shard.count),
                };
                file.set_len(0)?;
                file.rewind()?;
                file.write_all((serde_json::to_string(&heading)? + "\n").as_bytes())?;
            }
            let journal = Self::scan(path, &file, &identity, sweep)?;
            if journal.shard != shard {
                return Err(io::Error::other(format!(
                    "it is shard {}, not {shard}",
                    journal.shard
                )));
            }
            file.set_len(journal.end)?;
            file.seek(SeekFrom::Start(journal.end))?;
            Ok((journal, file))
        };
        open().map_err(|error| refusal(path, error))
    }

    /// Looks through a journal without changing it.
    /// There is none if the file ends before it says which shard it is.
    pub(super) fn read(
        path: &Path,
        identity: &Identity,
        sweep: &Sweep,
    ) -> Result<Option<Self>, SweepError> {
        let read = || {
            let file = File::open(path)?;
            if is_unstarted(&file)? {
                return Ok(None);
            }
            Self::scan(path, &file, identity, sweep).map(Some)
        };
        read().map_err(|error: io::Error| refusal(path, error))
    }

    fn scan(path: &Path, mut file: &File, identity: &Identity, sweep: &Sweep) -> io::Result<Self> {
        file.rewind()?;
        let (mut input, mut bytes) = (BufReader::new(file), Vec::new());
        let end = input.by_ref().take(MAX_HEADING_BYTES).read_until(b'\n', &mut bytes)? as u64;
        let shard = check_heading(&bytes, identity).map_err(io::Error::other)?;
        let runs = shard.runs(sweep.runs());
        let mut journal =
            Self { path: path.into(), shard, offsets: vec![0; runs.len()], runs, end };
        while read_frame(&mut input, &mut bytes)?
            && let Some(run) = Record::run_of(&bytes).filter(|run| journal.runs.contains(run))
        {
            if let Some(record) = Record::decode(&bytes, sweep.sampling.width()) {
                sweep.ledger.enter(&record.row.files, &sweep.options).map_err(|other| {
                    let advice = "delete it to make them again";
                    io::Error::other(format!("its runs were made with {other}; {advice}"))
                })?;
            }
            journal.enter(run, bytes.len() + size_of::<Prefix>());
        }
        Ok(journal)
    }

    fn enter(&mut self, run: usize, frame_bytes: usize) {
        self.offsets[run - self.runs.start] = self.end;
        self.end += frame_bytes as u64;
    }

    /// The runs that are still to be made.
    pub(super) fn missing(&self) -> impl Iterator<Item = usize> {
        self.runs.clone().zip(&self.offsets).filter(|(_, at)| **at == 0).map(|(run, _)| run)
    }

    /// Nothing is buffered, so a process that is killed loses only the runs under way.
    pub(super) fn append(
        &mut self,
        mut file: &File,
        run: usize,
        frame: &[u8],
    ) -> Result<(), SweepError> {
        file.write_all(frame).map_err(|error| refusal(&self.path, error))?;
        self.enter(run, frame.len());
        Ok(())
    }

    /// Reads the records of a complete journal in the order of their runs.
    pub(super) fn replay(
        &self,
        width: usize,
        visit: &mut dyn FnMut(Record) -> io::Result<()>,
    ) -> io::Result<()> {
        let named = |error: io::Error| io::Error::new(error.kind(), refusal(&self.path, error));
        let mut input = BufReader::new(File::open(&self.path).map_err(named)?);
        let (mut position, mut bytes) = (0, Vec::new());
        for (run, &offset) in self.runs.clone().zip(&self.offsets) {
            if offset != position {
                input.seek(SeekFrom::Start(offset)).map_err(named)?;
            }
            let is_sound = read_frame(&mut input, &mut bytes).map_err(named)?;
            position = offset + (bytes.len() + size_of::<Prefix>()) as u64;
            let record = Record::decode(&bytes, width).filter(|found| is_sound && found.run == run);
            visit(
                record.ok_or_else(|| named(io::Error::other("it changed while it was in use")))?,
            )?;
        }
        Ok(())
    }
}

pub(super) fn refusal(path: &Path, reason: impl ToString) -> SweepError {
    SweepError::Journal { path: path.into(), reason: reason.to_string() }
}

/// Whether the file holds no more than a part of a heading, as when its sweep died while starting.
fn is_unstarted(file: &File) -> io::Result<bool> {
    let mut start = Vec::new();
    file.take(MAX_HEADING_BYTES).read_to_end(&mut start)?;
    let opening = format!(r#"{{"format":"{FORMAT}","#).into_bytes();
    let is_whole_file = (start.len() as u64) < MAX_HEADING_BYTES;
    let is_ours = opening.starts_with(&start) || start.starts_with(&opening);
    Ok(is_whole_file && is_ours && !start.contains(&b'\n'))
}

fn check_heading(line: &[u8], identity: &Identity) -> Result<Shard, String> {
    let tree: serde_json::Value = serde_json::from_slice(line).unwrap_or_default();
    if tree["format"] != FORMAT {
        return Err("it is not the journal of a sweep".into());
    }
    if tree["version"] != VERSION {
        let version = printable(&tree["version"].to_string());
        return Err(format!("it is a version {version} journal, not version {VERSION}"));
    }
    let damaged = "its first line is damaged";
    let heading =
        Heading::deserialize(tree).ok().filter(|_| line.ends_with(b"\n")).ok_or(damaged)?;
    match &identity.differences(&heading.sweep)[..] {
        [] => Ok(Shard::new(heading.shard.0, heading.shard.1).ok_or(damaged)?),
        changed => Err(format!(
            "its runs were made with another {}; delete it to make them again",
            changed.join(" and ")
        )),
    }
}

/// A record's length and checksum.
type Prefix = [[u8; 8]; 2];

pub(super) fn frame(record: &Record) -> Vec<u8> {
    let bytes = record.encode();
    let prefix: Prefix = [bytes.len() as u64, crc32fast::hash(&bytes).into()].map(u64::to_le_bytes);
    [prefix.as_flattened(), &bytes].concat()
}

/// Says whether a whole, sound record came next.
fn read_frame(input: &mut impl Read, record: &mut Vec<u8>) -> io::Result<bool> {
    record.clear();
    let mut prefix = Prefix::default();
    match input.read_exact(prefix.as_flattened_mut()) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(false),
        other => other?,
    }
    let [length, checksum] = prefix.map(u64::from_le_bytes);
    Ok(input.take(length).read_to_end(record)? as u64 == length
        && checksum == u64::from(crc32fast::hash(record)))
}
