//! PlanDev's external datasets.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::coverage::{Coverage, Micros, timestamp};
use super::error::Problems;
use super::json::Json;
use super::series::Rows;
use super::{DataError, File, Series};
use crate::builder::Builder;
use crate::protocol::FileAccess;
use crate::resources::{Discrete, Handle, Polynomial, Quantity, Real};
use crate::time::parse_timestamp;
use crate::value::{DecodeError, Value, ValueMapper, did_you_mean};

/// Named profiles, from which resources are made while the model is built.
///
/// Needing a profile outside its segments, or in a gap between them, halts the run.
#[derive(Debug)]
pub struct Dataset {
    file: File,
}

impl Builder {
    /// Opens one of PlanDev's external datasets, which `simulate --format dataset` also writes.
    /// The file is found as for [`load`](Self::load).
    pub fn external_dataset(&mut self, path: impl AsRef<Path>) -> Result<Dataset, DataError> {
        Ok(Dataset { file: File::open(path.as_ref(), FileAccess::Dated)? })
    }
}

impl Dataset {
    /// Adds a resource that follows a discrete profile, recorded under `name`.
    ///
    /// If `T` is an `Option`, a gap reads as `None`.
    #[track_caller]
    pub fn discrete<T: ValueMapper + PartialEq + Sync>(
        &self,
        name: impl AsRef<str>,
        profile: &str,
    ) -> Result<Discrete<T>, DataError> {
        let series = self.series(profile, T::decode)?;
        let steps = series.look_up(|coverage, (_, segment), _| segment.known(coverage).clone());
        Ok(steps.recorded(name.as_ref()))
    }

    /// Adds a resource that follows a real profile, or a discrete one of numbers, recorded under `name`.
    #[track_caller]
    pub fn real<Q: Quantity>(
        &self,
        name: impl AsRef<str>,
        profile: &str,
    ) -> Result<Real<Q>, DataError> {
        let course = self.series(profile, line)?.look_up(|coverage, (_, segment), _| {
            let (initial, rate) = *segment.known(coverage);
            Polynomial::line(coverage.calendar.time(segment.origin), initial, rate)
        });
        Ok(Real::following(course).recorded(name.as_ref()))
    }

    #[track_caller]
    fn series<V: Clone + Send + Sync + 'static>(
        &self,
        profile: &str,
        decode: impl Fn(&Value) -> Result<V, DecodeError> + 'static,
    ) -> Result<Series<Segment<V>>, DataError> {
        let wanted = profile.to_owned();
        let rows = self.file.parsed(profile, move |file| read_profile(file, &wanted, decode))?;
        Series::new(format!("`{profile}` in {}", self.file.label()), rows)
    }
}

#[derive(Clone)]
struct Segment<V> {
    /// When the segment starts, from which a line counts.
    origin: Micros,
    /// A gap has none.
    dynamics: Option<V>,
}

impl<V> Segment<V> {
    fn known(&self, coverage: &Coverage) -> &V {
        self.dynamics.as_ref().unwrap_or_else(|| {
            let gap = format!("it is needed in the gap that starts at {}", timestamp(self.origin));
            coverage.error(gap).halt()
        })
    }
}

/// An initial value, and a rate per second.
fn line(dynamics: &Value) -> Result<(f64, f64), DecodeError> {
    let number = |name| dynamics.get(name).and_then(Value::as_f64);
    (dynamics.as_f64().map(|level| (level, 0.0)))
        .or_else(|| number("initial").zip(number("rate")))
        .ok_or_else(|| DecodeError::expected("a number, or `initial` and `rate`", dynamics))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a dataset, with `datasetStart` and `profileSet`")]
struct Written<'a> {
    #[serde(borrow)]
    dataset_start: &'a RawValue,
    #[serde(borrow)]
    profile_set: BTreeMap<String, &'a RawValue>,
}

#[derive(Deserialize)]
struct WrittenProfile<'a> {
    #[serde(borrow)]
    segments: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
struct WrittenSegment {
    duration: Value,
    #[serde(default)]
    dynamics: Value,
}

fn read_profile<V: Clone>(
    file: &File,
    name: &str,
    decode: impl Fn(&Value) -> Result<V, DecodeError>,
) -> Result<Rows<Segment<V>>, DataError> {
    let text = file.text()?;
    let json = Json::new(&text);
    let Written { dataset_start, profile_set } = json.whole()?;
    let start = parse_timestamp(&json.part::<String>(dataset_start)?);
    let mut date = start.map_err(|error| json.error(dataset_start, error))?.as_microsecond();
    let Some(profile) = profile_set.get(name) else {
        let close = did_you_mean(name, profile_set.keys().map(String::as_str));
        let hint = close.map(|close| format!("; is it `{close}`?")).unwrap_or_default();
        return Err(DataError::new(format!("it has no profile `{name}`{hint}")));
    };

    let (mut segments, mut problems) = (Vec::new(), Problems::default());
    for part in json.part::<WrittenProfile<'_>>(profile)?.segments {
        let Some(written) = problems.check(json.part::<WrittenSegment>(part)) else { continue };
        let dynamics = match decode(&written.dynamics) {
            Err(_) if written.dynamics == Value::Null => None,
            decoded => problems.check(decoded.map_err(|error| json.error(part, error))),
        };
        let length = u64::decode(&written.duration)
            .map_err(|error| json.error(part, error.in_field("duration")));
        let Some(length) = problems.check(length) else { continue };
        let origin = date;
        date = date.saturating_add_unsigned(length).min(Micros::MAX - 1);
        segments.push((date, Segment { origin, dynamics }));
    }
    problems.unless_any(into_rows(segments))
}

/// Each segment comes with its end. One that no other follows at once still holds at that instant,
/// so that a dataset covers a plan of its own length.
fn into_rows<V: Clone>(segments: Vec<(Micros, Segment<V>)>) -> Rows<Segment<V>> {
    let mut rows: Rows<Segment<V>> = Vec::new();
    let mut add = |date: Micros, segment| {
        rows.pop_if(|(last, _)| *last >= date);
        rows.push((date, segment));
    };
    let mut known = segments.into_iter().filter(|(_, it)| it.dynamics.is_some()).peekable();
    while let Some((end, segment)) = known.next() {
        match known.peek().map(|(_, next)| next.origin) {
            Some(next) if next == end => add(segment.origin, segment),
            Some(_) => {
                add(segment.origin, segment);
                add(end + 1, Segment { origin: end, dynamics: None });
            }
            None => {
                add(segment.origin, segment.clone());
                add(end, segment);
            }
        }
    }
    rows
}
