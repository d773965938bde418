//! The spec file as it is written, before any name in it is looked up.

use merlin_core::value::{DecodeError, Value, ValueMapper, printable};
use serde::de::{self, IgnoredAny};
use serde::{Deserialize, Deserializer};
use serde_path_to_error::Segment;

use crate::plan::{FieldPath, PathStep, Problem};

const VERSION: u8 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Spec {
    #[serde(rename = "version")]
    _version: IgnoredAny,
    #[serde(default, deserialize_with = "optional_count")]
    pub(super) samples: Option<usize>,
    #[serde(default)]
    pub(super) inputs: Vec<InputSpec>,
    #[serde(default)]
    pub(super) metrics: Vec<MetricSpec>,
    #[serde(default)]
    pub(super) bands: Vec<String>,
    #[serde(default, deserialize_with = "optional_count")]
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
    #[serde(deserialize_with = "count")]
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
        let json = json.trim_start_matches('\u{feff}');
        // The version comes first, since another version may have other fields.
        let tree: Value = parse(json)?;
        let message = match tree.get("version") {
            // A plan's version is in quotes, so people write this one that way too.
            Some(version)
                if version.as_f64() == Some(VERSION.into())
                    || version.as_str() == Some(&VERSION.to_string()) =>
            {
                return Ok((Self::fields(json)?, tree.to_string()));
            }
            Some(other) => format!("this program reads version {VERSION} of a spec, not {other}"),
            None => format!("missing; a spec is an object with \"version\": {VERSION}"),
        };
        Err(Problem::new(None, "version", message))
    }

    fn fields(json: &str) -> Result<Self, Problem> {
        let mut text = serde_json::Deserializer::from_str(json);
        serde_path_to_error::deserialize(&mut text).map_err(|error| {
            let steps = error.path().iter().filter_map(|segment| match segment {
                Segment::Seq { index } => Some(PathStep::Item(*index)),
                Segment::Map { key } | Segment::Enum { variant: key } => {
                    Some(PathStep::Field(key.clone()))
                }
                Segment::Unknown => None,
            });
            let path = FieldPath(steps.collect());
            // serde quotes an unknown key as it stands.
            Problem::new(None, path, printable(&error.inner().to_string()))
        })
    }
}

fn parse(json: &str) -> Result<Value, Problem> {
    serde_json::from_str(json).map_err(|error| Problem::new(None, "", format!("bad JSON: {error}")))
}

/// A count may be spelt `2.0` or `1e3`, as a whole number in a plan may.
fn count<'de, D: Deserializer<'de>>(input: D) -> Result<usize, D::Error> {
    optional_count(input)?.ok_or_else(|| not_a_count(&Value::Null))
}

fn optional_count<'de, D: Deserializer<'de>>(input: D) -> Result<Option<usize>, D::Error> {
    match Value::deserialize(input)? {
        Value::Null => Ok(None),
        written => usize::decode(&written).map(Some).map_err(|_| not_a_count(&written)),
    }
}

fn not_a_count<E: de::Error>(written: &Value) -> E {
    E::custom(DecodeError::expected("a whole number that is not negative", written))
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
                FieldPath(vec![PathStep::Field(list.into()), PathStep::Item(index)]),
                reason,
            ))
        };
        resolve(entry).map_err(report).ok()
    });
    resolved.collect()
}
