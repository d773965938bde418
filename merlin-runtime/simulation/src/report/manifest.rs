//! The index of a page's data. The types in `page/data.js` mirror these.

use merlin_core::value::Value;
use serde::Serialize;

use super::blocks::Block;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Manifest {
    pub(super) title: String,
    pub(super) model: String,
    /// The start, as days since 1970 and microseconds into the day, which doubles hold exactly.
    pub(super) origin: (i64, i64),
    pub(super) clock: Option<Clock>,
    pub(super) duration: i64,
    pub(super) reached: i64,
    pub(super) fault: Option<String>,
    /// The spans in which the fault or a conflict arose.
    pub(super) culprits: Vec<usize>,
    pub(super) conflicts: usize,
    pub(super) failed_validations: usize,
    /// The ids of the directives that did not run, as text, since a double would round a large one.
    pub(super) skipped: Vec<String>,
    pub(super) left_out: usize,
    pub(super) facts: Vec<(String, String)>,
    pub(super) configuration: Vec<(String, String)>,
    pub(super) sections: Vec<(String, Vec<(String, String)>)>,
    pub(super) types: Vec<ActivityType>,
    pub(super) spans: Spans,
    pub(super) plots: Vec<Plot>,
    pub(super) rules: Vec<Rule>,
    pub(super) marks: Vec<Marks>,
    pub(super) overlay: Option<Overlay>,
    /// The scheduler's account.
    pub(super) goals: Option<Value>,
    pub(super) edition: Option<u64>,
    pub(super) size: usize,
}

/// What the page of a diff adds to that of its second run.
#[derive(Serialize)]
pub(super) struct Overlay {
    pub(super) summary: String,
    pub(super) worse: bool,
    /// Where the first run ends.
    pub(super) reached: i64,
    /// The first run's plots of the resources that differ.
    pub(super) plots: Vec<Plot>,
    /// The first run's top-level activities, by type.
    pub(super) spans: Vec<Stretches>,
}

/// A row of changes of one sort.
#[derive(Serialize)]
pub(super) struct Marks {
    pub(super) name: &'static str,
    /// The constraint whose violations they are, if any.
    pub(super) rule: Option<String>,
    /// The name of one of the theme's colours.
    pub(super) tone: &'static str,
    #[serde(flatten)]
    pub(super) times: Stretches,
    pub(super) tips: Block,
}

#[derive(Serialize)]
pub(super) struct Clock {
    pub(super) label: String,
    pub(super) pieces: Vec<ClockPiece>,
}

/// A time, the day and the time of day that the clock then shows, and its pace from there on.
pub(super) type ClockPiece = (i64, i64, i64, f64);

#[derive(Serialize)]
pub(super) struct ActivityType {
    pub(super) name: String,
    pub(super) subsystem: Option<String>,
    pub(super) description: Option<String>,
}

/// Stretches of time, in order of their starts.
#[derive(Default, Serialize)]
pub(super) struct Stretches {
    pub(super) start: Block,
    pub(super) end: Block,
}

#[derive(Default, Serialize)]
pub(super) struct Spans {
    pub(super) start: Block,
    pub(super) end: Block,
    pub(super) r#type: Block,
    pub(super) parent: Block,
    pub(super) unfinished: Block,
    pub(super) violating: Block,
    pub(super) details: Block,
}

#[derive(Serialize)]
pub(super) struct Plot {
    pub(super) name: String,
    pub(super) unit: Option<String>,
    pub(super) description: Option<String>,
    pub(super) times: Block,
    /// The violations whose worst value is this resource's, and the limits that they break.
    pub(super) violations: Stretches,
    pub(super) limits: Vec<f64>,
    #[serde(flatten)]
    pub(super) series: Series,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(super) enum Series {
    Line { values: Block, rates: Option<Block> },
    Modes { values: Block, labels: Block },
    Bands { percentiles: [Block; 5] },
}

#[derive(Serialize)]
pub(super) struct Rule {
    pub(super) name: String,
    pub(super) description: Option<String>,
    pub(super) error: Option<String>,
    pub(super) warning: bool,
    pub(super) waived: usize,
    pub(super) count: usize,
    /// The place of the worst among its violations.
    pub(super) worst: Option<usize>,
    #[serde(flatten)]
    pub(super) violations: Stretches,
    pub(super) notes: Block,
}
