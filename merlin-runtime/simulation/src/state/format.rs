//! The file. Every later release must read it, so a change here needs a new version.
//!
//! Times are microseconds since `epoch`. Parts of the model are known by name, and parts of the
//! file by their place in its lists. It has types of its own, so that no change to the engine alters it.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;

use merlin_core::value::{AnyValue, Value};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::checksum::{REAL, spelled};
use super::past::Past;
use super::values::Shown;

const FORMAT: &str = "merlin-state";
/// Version 2 has only added fields, whose defaults say that they are unknown.
const VERSION: u32 = 2;

/// A file must name its format within this many bytes, or it is not read further.
const HEAD_BYTES: u64 = 4096;

#[derive(Deserialize)]
struct Envelope<'a> {
    format: String,
    version: u32,
    /// CRC-32 of the text of `state`.
    checksum: u32,
    #[serde(borrow)]
    state: &'a RawValue,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct State {
    pub(super) model: String,
    /// When the first run of the chain started, in microseconds since 1970.
    pub(super) epoch: i64,
    /// The first instant that has not been run.
    pub(super) time: i64,
    /// Where the plan that was running starts. All that started since is in `directives`.
    pub(super) plan_start: i64,
    /// The id and the start of that plan's first directive that `directives` does not have.
    pub(super) upcoming: Option<(i64, i64)>,
    /// How many times a plan of the chain has reused an id of the one before.
    pub(super) generation: u32,
    pub(crate) seed: u64,
    /// With its defaults filled in.
    pub(super) configuration: Kept,
    /// The data files of the run. A version 1 state does not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) files: Option<Vec<File>>,
    pub(super) cells: BTreeMap<String, Cell>,
    /// Those that have started.
    pub(super) daemons: Vec<String>,
    pub(super) directives: Vec<Directive>,
    /// The latest directives of the plans before that one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) earlier: Vec<Directive>,
    /// Parents first.
    pub(super) groups: Vec<Group>,
    /// In the order in which they started.
    pub(super) tasks: Vec<Task>,
    /// The links of all histories, each after the one that it follows.
    pub(super) history: Vec<Link>,
    #[serde(default)]
    pub(crate) past: Past,
    #[serde(default)]
    pub(crate) values: Option<Vec<Shown>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Cell {
    /// The time of its last effect. A derived resource's memory has none.
    pub(super) since: Option<i64>,
    pub(super) value: Kept,
    /// The checksum of the state that the model built a cell with, or of an integral's initial value.
    pub(super) initial: Option<u32>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct File {
    /// The path as the plan or the model gave it.
    pub(super) name: String,
    /// A file that was absent has none.
    pub(super) fingerprint: Option<String>,
    pub(super) reading: FileAccess,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum FileAccess {
    /// By a reader whose data is keyed by date.
    Dated,
    /// By the model's own code.
    Own,
    /// By a directive whose arguments name it.
    Argument,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Directive {
    pub(super) id: i64,
    #[serde(rename = "type")]
    pub(super) activity_type: String,
    pub(super) arguments: KeptText,
    pub(super) start: Start,
    pub(super) end: Option<i64>,
    /// Whether it came from a plan before the one that was running.
    pub(super) carried: bool,
    /// That of the plan in which it stood.
    pub(super) generation: u32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Start {
    At(i64),
    AfterEnd { anchor: usize, offset: i64 },
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Group {
    pub(super) parent: Option<usize>,
    pub(super) caller: Option<usize>,
    pub(super) root: Root,
    pub(super) activity: Option<Activity>,
    /// The strand whose children it holds, if that has not ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) strand: Option<Strand>,
    /// Whether work within it was interrupted.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) cut_short: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Strand {
    pub(super) task: usize,
    /// A one, and then two bits for each level: whether it can be interrupted, and which branch it is.
    pub(super) path: u64,
    /// What the body of the child that it called has returned.
    pub(super) returned: Option<[Kept; 1]>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Root {
    Directive(usize),
    Daemon(usize),
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Activity {
    #[serde(rename = "type")]
    pub(super) activity_type: String,
    pub(super) start: i64,
    pub(super) arguments: Kept,
    /// A list of one, so that a null is told from nothing.
    pub(super) attributes: Option<[Kept; 1]>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Task {
    pub(super) group: usize,
    pub(super) leads: bool,
    pub(super) stream: Stream,
    pub(super) wake: Option<i64>,
    pub(super) returned: Option<[Kept; 1]>,
    pub(super) history: usize,
}

/// Where a task stands in the tree of spawns, and how many random numbers it has drawn.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Stream {
    pub(super) path: u64,
    pub(super) children: u64,
    pub(super) draws: u64,
}

/// The sorts of thing that a task has done.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Verb {
    Daemon,
    Activity,
    Child,
    Now,
    Read,
    Random,
    Identity,
    Returned,
    Pass,
    Emit,
    Spawn,
    Call,
    Delay,
    Wait,
}

/// The link before it, the verb, subject and detail of the act, and its answer.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Link(
    pub(super) Option<usize>,
    pub(super) Verb,
    pub(super) Option<String>,
    pub(super) i64,
    pub(super) Kept,
);

/// A value of the model's. JSON lacks NaN and the infinities, which unrecorded state may hold, so
/// they are spelt `{"$real": "inf"}`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Kept(Value);

impl Kept {
    pub(crate) fn of(value: &dyn AnyValue) -> Self {
        Self(rewritten(Value::snapshot(value), &|value| match value {
            Value::Real(real) if !real.is_finite() => {
                Some(Value::Struct(vec![(REAL.into(), Value::String(real.to_string()))]))
            }
            _ => None,
        }))
    }

    pub(crate) fn value(&self) -> Value {
        rewritten(self.0.clone(), &|value| {
            Some(Value::Real(value.get(REAL)?.as_str()?.parse().ok()?))
        })
    }
}

/// A [`Kept`] that stays text. A state has one for each directive that has run, and a resumed run
/// only compares most of them.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct KeptText(Box<RawValue>);

impl KeptText {
    pub(super) fn of(value: &dyn AnyValue) -> Self {
        Self(serde_json::from_slice(&spelled(value)).expect("a value is spelled as JSON"))
    }

    pub(super) fn spells(&self, value: &dyn AnyValue) -> bool {
        self.0.get().as_bytes() == &*spelled(value)
    }

    /// It is null, which fits no activity, if it is nested deeper than any plan's arguments can be.
    pub(super) fn kept(&self) -> Kept {
        serde_json::from_str(self.0.get()).unwrap_or(Kept(Value::Null))
    }
}

fn rewritten(value: Value, rewrite: &dyn Fn(&Value) -> Option<Value>) -> Value {
    rewrite(&value).unwrap_or_else(|| match value {
        Value::List(items) => {
            Value::List(items.into_iter().map(|item| rewritten(item, rewrite)).collect())
        }
        Value::Struct(fields) => Value::Struct(
            fields.into_iter().map(|(name, field)| (name, rewritten(field, rewrite))).collect(),
        ),
        plain => plain,
    })
}

/// The text of a file whose beginning names the format. A wrong file may be gigabytes of results.
fn read_if_state(path: &Path) -> io::Result<String> {
    let (mut file, mut bytes) = (fs::File::open(path)?, Vec::new());
    (&mut file).take(HEAD_BYTES).read_to_end(&mut bytes)?;
    let head: String = String::from_utf8_lossy(&bytes).split_whitespace().collect();
    if !head.contains(&format!(r#""format":"{FORMAT}""#)) {
        return Err(io::Error::other("it is damaged, or not a saved state"));
    }
    file.read_to_end(&mut bytes)?;
    String::from_utf8(bytes).map_err(|error| io::Error::other(format!("it is damaged: {error}")))
}

impl State {
    pub(crate) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        // A raw value in an `Envelope` would be parsed once more.
        let state = serde_json::to_vec(self)?;
        let checksum = crc32fast::hash(&state);
        write!(out, r#"{{"format":"{FORMAT}","version":{VERSION},"checksum":{checksum},"state":"#)?;
        out.write_all(&state)?;
        out.write_all(b"}\n")
    }

    pub(crate) fn read(path: &Path) -> Result<Self, String> {
        let text = read_if_state(path).map_err(|error| error.to_string())?;
        let damaged = |error| format!("it is damaged, or not a saved state: {error}");
        let Envelope { format, version, checksum, state } =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(damaged)?;
        if format != FORMAT {
            return Err("it is not a saved state".into());
        }
        if !(1..=VERSION).contains(&version) {
            return Err(format!(
                "it has version {version}, and this program reads versions up to {VERSION}"
            ));
        }
        if checksum != crc32fast::hash(state.get().as_bytes()) {
            return Err(
                "it is damaged, edited or reformatted: it does not match its checksum".into()
            );
        }
        let state: Self = serde_json::from_str(state.get()).map_err(damaged)?;
        if state.is_sound() {
            Ok(state)
        } else {
            Err("it is damaged: its parts do not fit together".into())
        }
    }

    /// Whether every reference leads somewhere, and none in a circle.
    fn is_sound(&self) -> bool {
        let directives = self.directives.iter().all(|directive| match directive.start {
            Start::At(_) => true,
            Start::AfterEnd { anchor, .. } => anchor < self.directives.len(),
        });
        let groups = self.groups.iter().enumerate().all(|(index, group)| {
            let has_root = match group.root {
                Root::Directive(directive) => directive < self.directives.len(),
                Root::Daemon(daemon) => daemon < self.daemons.len(),
            };
            has_root
                && group.parent.is_none_or(|parent| parent < index)
                && group.strand.as_ref().is_none_or(|strand| strand.task < self.tasks.len())
                && group.caller.is_none_or(|task| task < self.tasks.len())
        });
        let tasks = self
            .tasks
            .iter()
            .all(|task| task.group < self.groups.len() && task.history < self.history.len());
        let links = self
            .history
            .iter()
            .enumerate()
            .all(|(index, link)| link.0.is_none_or(|earlier| earlier < index));
        let profiles = self.past.profiles.values().all(|segments| {
            let starts = segments.iter().map(|segment| segment.0);
            starts.chain([self.time]).is_sorted_by(|earlier, later| earlier < later)
        });
        directives
            && profiles
            && groups
            && tasks
            && links
            && merlin_core::time::Timestamp::from_microsecond(self.epoch).is_ok()
    }
}
