//! The spec file as it is written, before any name in it is looked up.

use merlin_core::value::Value;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::plan::{FieldPath, Problem, Step};
use crate::wording::unknown;

const VERSION: u8 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Spec {
    #[serde(rename = "version")]
    _version: IgnoredAny,
    pub(super) samples: Option<usize>,
    #[serde(default)]
    pub(super) inputs: Vec<InputSpec>,
    #[serde(default)]
    pub(super) metrics: Vec<MetricSpec>,
    #[serde(default)]
    pub(super) bands: Vec<String>,
    pub(super) band_points: Option<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an input, as an object")]
pub(super) struct InputSpec {
    pub(super) name: String,
    pub(super) set: Option<String>,
    pub(super) shift: Option<String>,
    pub(super) scale: Option<String>,
    /// Ids, and names of activity types.
    pub(super) directives: Option<Vec<Value>>,
    #[serde(default)]
    pub(super) each: bool,
    pub(super) values: Option<Vec<Value>>,
    pub(super) steps: Option<Steps>,
    pub(super) draw: Option<Draw>,
    pub(super) within: Option<[Value; 2]>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `from`, `to` and `count`")]
pub(super) struct Steps {
    pub(super) from: Value,
    pub(super) to: Value,
    pub(super) count: usize,
}

/// Its values are numbers or durations, as the target is.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
pub(super) enum Draw {
    Uniform { low: Value, high: Value },
    Normal { mean: Value, deviation: Value },
    Lognormal { median: Value, sigma: f64 },
    Triangular { low: Value, mode: Value, high: Value },
    Exponential { mean: Value },
    Choice { values: Vec<Value>, weights: Option<Vec<f64>> },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a metric, as an object")]
pub(super) struct MetricSpec {
    pub(super) name: String,
    pub(super) resource: Option<String>,
    pub(super) activity: Option<String>,
    pub(super) measure: MeasureSpec,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum MeasureSpec {
    Min,
    Max,
    Mean,
    Integral,
    Final,
    At(Value),
    TimeAbove(Value),
    TimeBelow(Value),
    TimeEqual(Value),
    Count,
    Duration,
    FirstStart,
    LastEnd,
}

impl Spec {
    /// Also gives the spec as compact text.
    pub(super) fn read(json: &str) -> Result<(Self, String), Problem> {
        let unreadable = |error: serde_json::Error| {
            let kind = if error.is_data() { "" } else { "bad JSON: " };
            Problem::new(None, "", format_args!("{kind}{error}"))
        };
        let json = json.trim_start_matches('\u{feff}');
        // The version comes first, since another version may have other fields.
        let tree: Value = serde_json::from_str(json).map_err(unreadable)?;
        let message = match tree.get("version") {
            // A plan's version is in quotes, so people write this one that way too.
            Some(version)
                if version.as_f64() == Some(VERSION.into())
                    || version.as_str() == Some(&VERSION.to_string()) =>
            {
                return Ok((serde_json::from_str(json).map_err(unreadable)?, tree.to_string()));
            }
            Some(other) => format!("this program reads version {VERSION} of a spec, not {other}"),
            None => format!("missing; a spec is an object with \"version\": {VERSION}"),
        };
        Err(Problem::new(None, "version", message))
    }
}

/// What `resolve` makes of each entry of a list. Those that it refuses become problems.
pub(super) fn resolve_each<'a, S, T>(
    list: &str,
    entries: &'a [S],
    problems: &mut Vec<Problem>,
    mut resolve: impl FnMut(&'a S) -> Result<T, String>,
) -> Vec<T> {
    let resolved = entries.iter().enumerate().filter_map(|(index, entry)| {
        let report = |reason| {
            problems.push(Problem::new(
                None,
                FieldPath(vec![Step::Field(list.into()), Step::Item(index)]),
                reason,
            ))
        };
        resolve(entry).map_err(report).ok()
    });
    resolved.collect()
}

/// The place of a name among those known.
pub(super) fn look_up<'a>(
    kind: &str,
    name: &str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize, String> {
    known.clone().position(|each| each == name).ok_or_else(|| unknown(kind, name, known))
}
