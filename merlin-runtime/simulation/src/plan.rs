//! Plans: what to simulate, and when.
//!
//! [`Plan::read`] takes every shape of file that Aerie's tools have written, and a short form for
//! people to type:
//!
//! ```
//! use merlin_core::time::TimeUnits;
//! use merlin_runtime::plan::Plan;
//!
//! let plan = Plan::from_json(r#"{
//!     "start_time": "2031-063T00:00:00",
//!     "duration": "2 days",
//!     "activities": [{ "type": "WarmUp", "start_time": "2031-03-04T01:30:00Z" }]
//! }"#)?;
//! assert_eq!(plan.directives[0].offset, 90.minutes());
//! # Ok::<(), merlin_runtime::plan::PlanError>(())
//! ```
//!
//! # Aerie's plan files
//!
//! A file is UTF-8, with or without a byte order mark or CRLF. A zone such as `+02:00` in a date is
//! honoured, although Aerie's stateless simulator discards it.
//!
//! | Shape | Particulars |
//! |---|---|
//! | UI export: version 3, version 2 or unversioned | `model` and `results` are skipped |
//! | aerie-cli download, first UI export | It has `end_time` and Python's spelling of offsets, and may lack ids |
//! | Directive upload | It has only `activities`, so the window must come from flags or a [`SimulationConfig`] |
//! | Legacy | It has `activityInstances`, `startTimestamp`, `endTimestamp` and `parameters` |
//!
//! # Unknown fields
//!
//! An unknown field is refused if it may be a mistake: if it is spelt like a known field, or if its
//! object leaves out `activities`, `simulation_arguments`, `arguments`, `anchor_id` or
//! `anchored_to_start`. Other tools' exports leave nothing out, so their extra fields are skipped.
//! `comment`, `note`, `description` and names that start with `_` are always skipped.

mod anchors;
mod arguments;
mod config;
mod dates;
pub(crate) mod earlier_names;
mod editing;
mod field_path;
mod fields;
mod file;
mod folders;
mod json;
mod kept;
mod packed;
mod problem;
mod read;
mod revision;
mod rewrite;
mod setting;
mod sheet;
mod source;
mod waiver;
mod write;

use std::collections::HashSet;
use std::path::Path;

use merlin_core::time::{Duration, Timestamp};
use merlin_core::value::Value;
use merlin_engine::Start;

pub(crate) use anchors::{check_net, follow};
pub use arguments::argument_mut;
pub(crate) use arguments::finite_part;
pub use config::SimulationConfig;
pub(crate) use config::named_values;
pub(crate) use dates::{Dates, FoundClock, drop_repeats};
pub use editing::Added;
use editing::HighestId;
pub use field_path::{FieldPath, PathStep};
pub(crate) use file::PlanFile;
pub(crate) use folders::Folders;
pub(crate) use kept::KeptPlan;
pub use problem::{PlanError, Problem, Severity};
pub(crate) use revision::{Revision, respelt};
pub use setting::Setting;
pub(crate) use sheet::Places;
pub(crate) use source::read_bytes;
pub use source::read_text;
pub use waiver::Waiver;
pub(crate) use write::plan_date;

const MAX_DIRECTIVES: usize = 5_000_000;

/// Past this many problems the file is not a plan, and listing more helps nobody.
const MAX_PROBLEMS: usize = 10_000;

/// Activities to start, the time that they lie in and the model's configuration.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Plan {
    /// A label.
    pub name: String,
    /// The date that offsets count from.
    pub start: Timestamp,
    /// Its length.
    pub duration: Duration,
    /// The arguments of the model's configuration: a struct, which may leave out any default.
    pub configuration: Value,
    /// The activities to start, in no particular order.
    pub directives: Vec<Directive>,
    /// Labels, which the model never sees.
    pub tags: Vec<Tag>,
    /// The violations that have been reviewed and accepted.
    pub waivers: Vec<Waiver>,
    /// Whether it continues from a saved state. A run that [resumes](crate::RunOptions::resume) none
    /// is then refused, since it would start from the model's initial values.
    pub needs_state: bool,
    /// The time to simulate, if it is not the whole plan.
    pub simulation_window: Option<SimulationWindow>,
    pub(crate) folders: Folders,
    highest_id: HighestId,
}

/// A request to start one activity.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Directive {
    /// Unique in the plan.
    pub id: i64,
    /// The name of the activity type.
    pub activity_type: String,
    /// A struct, which may leave out any parameter that has a default.
    pub arguments: Value,
    /// How long after its anchor it starts. It may be negative.
    pub offset: Duration,
    /// What the offset counts from.
    pub anchor: Anchor,
    /// Whether it runs. One that is switched off keeps its time, so what is anchored to its start
    /// stays in place. It has no end, so what is anchored to its end does not run either.
    pub enabled: bool,
    /// A label, by default the activity type.
    pub name: String,
    /// A struct of notes, which the model never sees.
    pub metadata: Value,
    /// Labels, which the model never sees.
    pub tags: Vec<Tag>,
}

/// What a directive's offset counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    /// The start of the plan.
    PlanStart,
    /// The end of the plan, whatever window is simulated.
    PlanEnd,
    /// The start of the directive with this id.
    StartOf(i64),
    /// The moment when the directive with this id and all its descendants have ended.
    EndOf(i64),
}

/// A label on a plan or a directive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tag {
    /// Its text.
    pub name: String,
    /// Its colour, such as `#2a9d8f`.
    pub color: Option<String>,
}

/// The stretch of time that a simulation covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SimulationWindow {
    /// The date at which the model is in its initial state.
    pub start: Timestamp,
    /// Its length.
    pub duration: Duration,
}

impl Plan {
    /// A plan with no directives and the default configuration.
    pub fn new(start: Timestamp, duration: Duration) -> Self {
        Self {
            name: "plan".into(),
            start,
            duration,
            configuration: empty_struct(),
            directives: Vec::new(),
            tags: Vec::new(),
            waivers: Vec::new(),
            needs_state: false,
            simulation_window: None,
            folders: Folders::default(),
            highest_id: HighestId::default(),
        }
    }

    /// Reads a plan file, or standard input if the path is `-`.
    ///
    /// Mission time and the types of a CSV plan's cells need the model, and so
    /// [`Simulator::read_plan`](crate::Simulator::read_plan).
    pub fn read(path: impl AsRef<Path>) -> Result<Self, PlanError> {
        let file = PlanFile::read(path.as_ref())?;
        match file.draft(&SimulationConfig::default(), &Dates::without_clock(), None) {
            (plan, problems, _) if problems.is_empty() => {
                Ok(Self { folders: Folders::of_file(path.as_ref()), ..plan })
            }
            (_, problems, _) => Err(PlanError::new(problems).in_file(path.as_ref())),
        }
    }

    /// Reads the text of a plan file, and reports everything that is wrong with it at once.
    ///
    /// A well-formed plan that cannot be simulated is read, so that it can be repaired; see
    /// [`check_times`](Self::check_times).
    pub fn from_json(json: &str) -> Result<Self, PlanError> {
        Self::from_json_with(json, &SimulationConfig::default())
    }

    /// Reads the text of a plan file and applies a simulation configuration to it.
    ///
    /// A file that holds only directives takes its start and length from the configuration.
    pub fn from_json_with(json: &str, config: &SimulationConfig) -> Result<Self, PlanError> {
        let dates = Dates::without_clock();
        let config = &config.dated(&dates).map_err(|why| Problem::new(None, "", why))?;
        match read::draft(json, config, &dates) {
            (mut plan, problems) if problems.is_empty() => {
                config.merge_into(&mut plan.configuration, &[], None);
                config.note_folder(&mut plan.folders);
                Ok(plan)
            }
            (_, problems) => Err(PlanError::new(problems)),
        }
    }

    /// The folder from which the relative paths of its data files count: that of the plan's file,
    /// or else the working directory.
    pub fn folder(&self) -> &Path {
        self.folders.own()
    }

    /// Has the relative paths of its data files count from this folder.
    pub fn set_folder(&mut self, folder: impl AsRef<Path>) {
        self.folders = Folders::of_folder(folder.as_ref());
    }

    /// The time that a simulation of this plan covers.
    pub fn window(&self) -> SimulationWindow {
        self.simulation_window
            .unwrap_or(SimulationWindow { start: self.start, duration: self.duration })
    }

    /// Checks all that needs no model: the window, the ids, the anchors and the net offsets.
    ///
    /// A simulation does this itself before it starts.
    pub fn check_times(&self) -> Result<(), PlanError> {
        self.starts().map(drop).map_err(PlanError::new)
    }

    /// When each directive starts, in the order of `directives` and counted from the plan's start.
    pub(crate) fn starts(&self) -> Result<Vec<Start>, Vec<Problem>> {
        anchors::resolve(self, &[])
    }

    /// Gives ids to the directives at these indices. It counts from 1, passing over every id in the
    /// file, so that no anchor finds a stranger.
    fn number_directives(&mut self, unnumbered: &[usize]) {
        if unnumbered.is_empty() {
            return;
        }
        let directives = &mut self.directives;
        let mentioned = directives.iter().flat_map(|each| [Some(each.id), each.anchor.directive()]);
        let taken: HashSet<_> = mentioned.flatten().collect();
        for (&index, id) in unnumbered.iter().zip((1..).filter(|id| !taken.contains(id))) {
            directives[index].id = id;
        }
    }

    /// Moves the plan's start back, while its window, its end and its directives keep their dates.
    pub(crate) fn start_earlier(&mut self, lead: Duration) {
        self.simulation_window = Some(self.window());
        self.start = merlin_engine::stream::date(self.start, -lead);
        self.duration = self.duration.saturating_add(lead);
        for directive in self.directives.iter_mut().filter(|it| it.anchor == Anchor::PlanStart) {
            directive.offset = directive.offset.saturating_add(lead);
        }
    }

    /// The same start, counted from the start of the simulated window.
    #[inline]
    pub(crate) fn in_window(&self, start: Start) -> Start {
        match self.simulation_window {
            Some(window) => shifted(start, Duration::between(window.start, self.start)),
            None => start,
        }
    }
}

/// An empty plan of no length. It starts on the first of January 2030, so that it never varies.
impl Default for Plan {
    fn default() -> Self {
        const START_OF_2030: Timestamp = Timestamp::constant(1_893_456_000, 0);
        Self::new(START_OF_2030, Duration::ZERO)
    }
}

impl Directive {
    /// A directive with default arguments, at an offset from the start of the plan.
    pub fn new(id: i64, activity_type: impl Into<String>, offset: Duration) -> Self {
        let activity_type = activity_type.into();
        Self {
            id,
            name: activity_type.clone(),
            activity_type,
            arguments: empty_struct(),
            offset,
            anchor: Anchor::PlanStart,
            enabled: true,
            metadata: empty_struct(),
            tags: Vec::new(),
        }
    }
}

impl Anchor {
    /// The id of the directive, unless the anchor is the plan.
    pub fn directive(self) -> Option<i64> {
        match self {
            Self::PlanStart | Self::PlanEnd => None,
            Self::StartOf(id) | Self::EndOf(id) => Some(id),
        }
    }
}

/// Moves a start that is a fixed time.
pub(crate) fn shifted(start: Start, by: Duration) -> Start {
    match start {
        Start::At(time) => Start::At(time.saturating_add(by)),
        other => other,
    }
}

fn empty_struct() -> Value {
    Value::Struct(Vec::new())
}
