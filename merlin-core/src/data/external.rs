//! PlanDev's external sources, and the events that are derived from a group of them.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use jiff::SignedDuration;
use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::coverage::{Calendar, Coverage, Micros};
use super::error::Problems;
use super::json::Json;
use super::timetable::Timetable;
use super::{DataError, Event, Events, File};
use crate::builder::Builder;
use crate::protocol::FileAccess;
use crate::sheet::same_name;
use crate::time::{Duration, Timestamp, parse_timestamp};
use crate::value::{Shape, Value, ValueMapper};

impl Builder {
    /// Reads the events of one type from PlanDev's external sources, and records under `name` how
    /// many are under way. The files are found as for [`load`](Self::load).
    ///
    /// Each field of the struct `T` is read from the attribute of its name, and a field `key` from
    /// the event's key. Several sources are one derivation group: an event gives way to a source
    /// with a later `valid_at` whose period holds its start, or which has an event of its key.
    ///
    /// A source covers its period, and an event outside that period is refused.
    #[track_caller]
    pub fn external_events<T: ValueMapper + Sync>(
        &mut self,
        name: impl AsRef<str>,
        paths: impl IntoIterator<Item: AsRef<Path>>,
        event_type: &str,
    ) -> Result<Events<T>, DataError> {
        let mut sources = Vec::new();
        for path in paths {
            let (file, wanted) =
                (File::open(path.as_ref(), FileAccess::Dated)?, event_type.to_owned());
            let source = file.parsed(event_type, move |file| read_source::<T>(file, &wanted))?;
            sources.push((file, source));
        }
        sources.sort_by_key(|(_, source)| Reverse(source.valid_at));
        let labels: Vec<_> = sources.iter().map(|(file, _)| file.label()).collect();
        let label = labels.join(" with ");
        let Some((newest, _)) = sources.first() else {
            return Err(DataError::new("no source is given").in_file(self.full_name(name.as_ref())));
        };
        let group: Vec<_> = sources.iter().map(|(_, source)| source.clone()).collect();
        check_group(&group).map_err(|error| error.in_file(&label))?;
        let coverage = Coverage::new(label, covered(&group), "")?;

        let fingerprints = sources.iter().map(|(file, _)| format!("{} ", file.fingerprint()));
        let variant = fingerprints.collect::<String>() + event_type;
        let timetable = newest.parsed(&variant, move |_| Ok(derive(&group)))?;
        Ok(Events::declare(name.as_ref(), timetable, coverage.into()))
    }
}

struct Source<T: ValueMapper> {
    group: Option<String>,
    valid_at: Timestamp,
    period: RangeInclusive<Timestamp>,
    /// The key of each event, and the event itself if it is of the type that is wanted.
    events: Vec<(Box<str>, Option<Event<T>>)>,
}

fn check_group<T: ValueMapper>(sources: &[Arc<Source<T>>]) -> Result<(), DataError> {
    if let Some([one, _]) =
        sources.array_windows().find(|[one, next]| one.valid_at == next.valid_at)
    {
        let date = one.valid_at;
        return Err(DataError::new(format!("two are valid at {date}, so neither is the later")));
    }
    let groups: Vec<_> = sources.iter().filter_map(|source| source.group.as_ref()).collect();
    match groups.array_windows().find(|[one, next]| one != next) {
        Some([one, next]) => {
            Err(DataError::new(format!("they are of two derivation groups, `{one}` and `{next}`")))
        }
        None => Ok(()),
    }
}

/// The unbroken stretch of their periods in which the run begins, or else one that is near it.
fn covered<T: ValueMapper>(sources: &[Arc<Source<T>>]) -> RangeInclusive<Micros> {
    let beginning = Calendar::of_this_run().date(Duration::ZERO);
    let ends = |period: &RangeInclusive<Timestamp>| {
        (period.start().as_microsecond(), period.end().as_microsecond())
    };
    let mut periods: Vec<_> = sources.iter().map(|source| ends(&source.period)).collect();
    periods.sort_unstable();
    let (mut first, mut last) = periods[0];
    for (start, end) in periods {
        if start <= last {
            last = last.max(end);
        } else if start <= beginning {
            (first, last) = (start, end);
        }
    }
    first..=last
}

/// The newest source comes first.
fn derive<T: ValueMapper>(sources: &[Arc<Source<T>>]) -> Timetable<T> {
    let (mut derived, mut later_keys) = (Vec::new(), FxHashSet::default());
    for (index, source) in sources.iter().enumerate() {
        let is_superseded = |event: &Event<T>| {
            let mut periods = sources[..index].iter().map(|later| &later.period);
            periods.any(|period| (*period.start()..*period.end()).contains(&event.start))
        };
        let unreplaced = source.events.iter().filter(|(key, _)| !later_keys.contains(&**key));
        let wanted = unreplaced.filter_map(|(_, event)| event.as_ref());
        derived.extend(wanted.filter(|event| !is_superseded(event)).cloned());
        if index + 1 < sources.len() {
            later_keys.extend(source.events.iter().map(|(key, _)| &**key));
        }
    }
    Timetable::new(derived)
}

#[derive(Deserialize)]
#[serde(expecting = "an external source, with `source` and `events`")]
struct Written<'a> {
    #[serde(borrow)]
    source: &'a RawValue,
    #[serde(borrow)]
    events: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
struct WrittenSource {
    derivation_group_name: Option<String>,
    valid_at: String,
    period: WrittenPeriod,
}

#[derive(Deserialize)]
struct WrittenPeriod {
    start_time: String,
    end_time: Option<String>,
    duration: Option<String>,
}

#[derive(Deserialize)]
struct WrittenEvent<'a> {
    key: Box<str>,
    #[serde(borrow)]
    event_type_name: Cow<'a, str>,
    #[serde(borrow)]
    start_time: Cow<'a, str>,
    #[serde(borrow)]
    duration: Cow<'a, str>,
    #[serde(default)]
    attributes: Value,
}

fn read_source<T: ValueMapper>(file: &File, event_type: &str) -> Result<Source<T>, DataError> {
    let text = file.text()?;
    let json = Json::new(&text);
    let written: Written<'_> = json.whole()?;
    let mut source = json
        .part::<WrittenSource>(written.source)?
        .into_source()
        .map_err(|reason| json.error(written.source, reason))?;

    let (mut problems, shape) = (Problems::default(), T::schema().shape);
    for part in written.events {
        let Some(mut event) = problems.check(json.part::<WrittenEvent<'_>>(part)) else { continue };
        let mut typed = None;
        if event.event_type_name == event_type {
            typed = problems.check(event.typed(&shape).map_err(|reason| json.error(part, reason)));
        } else if same_name(&event.event_type_name, event_type) {
            let found = &event.event_type_name;
            problems.add(json.line(part), format!("the model spells `{found}` as `{event_type}`"));
        }
        if let Some(Event { start, end, .. }) = &typed
            && (end < source.period.start() || start > source.period.end())
        {
            problems
                .add(json.line(part), format!("`{}` lies outside the source's period", event.key));
        }
        source.events.push((event.key, typed));
    }
    problems.unless_any(source)
}

impl WrittenSource {
    fn into_source<T: ValueMapper>(self) -> Result<Source<T>, String> {
        let start = date("start_time", &self.period.start_time)?;
        let end = match (&self.period.end_time, &self.period.duration) {
            (Some(end), _) => date("end_time", end)?,
            (None, Some(duration)) => end_after(start, duration)?,
            (None, None) => return Err("the period has no `end_time` or `duration`".into()),
        };
        if end < start {
            return Err("the period ends before it starts".into());
        }
        Ok(Source {
            group: self.derivation_group_name,
            valid_at: date("valid_at", &self.valid_at)?,
            period: start..=end,
            events: Vec::new(),
        })
    }
}

impl WrittenEvent<'_> {
    fn typed<T: ValueMapper>(&mut self, shape: &Shape) -> Result<Event<T>, String> {
        let start = date("start_time", &self.start_time)?;
        let end = end_after(start, &self.duration)?;
        let mut attributes = match std::mem::take(&mut self.attributes) {
            Value::Struct(attributes) => attributes,
            Value::Null => Vec::new(),
            _ => return Err("`attributes` must be an object".into()),
        };
        if let Shape::Struct(fields) = shape {
            let is_field = |name: &str| fields.iter().any(|(field, _)| field == name);
            attributes.retain(|(name, _)| is_field(name));
            if is_field("key") && attributes.iter().all(|(name, _)| name != "key") {
                attributes.push(("key".into(), Value::String(self.key.to_string())));
            }
        }
        let data = T::decode(&Value::Struct(attributes)).map_err(|error| {
            let problems: Vec<_> = error.problems().iter().map(ToString::to_string).collect();
            format!("in the attributes of `{}`, {}", self.key, problems.join("; "))
        })?;
        Ok(Event { start, end, data })
    }
}

fn date(field: &str, text: &str) -> Result<Timestamp, String> {
    parse_timestamp(text).map_err(|error| format!("`{field}`: {error}"))
}

fn end_after(start: Timestamp, duration: &str) -> Result<Timestamp, String> {
    let length: Duration = duration.parse().map_err(|error| format!("`duration`: {error}"))?;
    let end = start.checked_add(SignedDuration::from_micros(length.as_micros())).ok();
    end.filter(|end| *end >= start).ok_or_else(|| format!("`duration` cannot be {length:#}"))
}
