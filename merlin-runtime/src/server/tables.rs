//! Results as Arrow tables.

mod columns;

use merlin_core::constraints::RealProfile;
use merlin_core::parameters::parameters_schema;
use merlin_core::protocol::{Linear, ProfileKind};
use merlin_core::time::Duration;
use merlin_core::value::{Shape, Value};
use serde::Deserialize;

use super::forms::Length;
use super::inbox::Call;
use super::message::{Failure, Outcome};
use crate::results::{Profile, Span};
use crate::table::Datum;
use crate::wording::{grouped, unknown};
use crate::{Results, Simulator};
use columns::{Column, Meaning, Rows};

/// That is four gigabytes. A step that gives more was most likely given in the wrong unit.
const MOST_CELLS: i64 = 500_000_000;

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Params {
    Profiles,
    Profile { resource: String },
    Grid { step: Length, resources: Option<Vec<String>> },
    Spans { r#type: Option<String> },
}

pub(super) fn table(results: &Results, simulator: &Simulator, call: &Call) -> Outcome {
    match call.params()? {
        Params::Profiles => profiles(results, call),
        Params::Profile { resource } => profile(results, find(results, &resource)?),
        Params::Grid { step, resources: None } => {
            grid(results, results.profiles().collect(), step.0, call)
        }
        Params::Grid { step, resources: Some(names) } => {
            let chosen = names.iter().map(|name| find(results, name)).collect::<Outcome<_>>()?;
            grid(results, chosen, step.0, call)
        }
        Params::Spans { r#type } => spans(results, r#type.as_deref(), simulator),
    }
}

fn find<'a>(results: &'a Results, name: &str) -> Outcome<Profile<'a>> {
    let names = Vec::from_iter(results.profiles().map(|it| it.resource().name.as_str()));
    results
        .profile(name)
        .ok_or_else(|| Failure::request(unknown("resource", name, names.into_iter())))
}

/// What turns a time of the run into microseconds since 1970.
fn dater(results: &Results) -> impl Fn(Duration) -> Datum<'static> + use<> {
    let epoch = results.date(Duration::ZERO).as_microsecond();
    move |time| Datum::Int(epoch + time.as_micros())
}

fn values(profile: Profile<'_>) -> Vec<Value> {
    profile.segments().map(|segment| Value::of(segment.dynamics)).collect()
}

fn lines(profile: Profile<'_>) -> Option<&[(Duration, Linear)]> {
    profile.typed().filter(|_| profile.resource().kind == ProfileKind::Real)
}

/// Every resource's segments, one resource after another. The answer says how many rows each has.
fn profiles(results: &Results, call: &Call) -> Outcome {
    let (date, mut resources) = (dater(results), Vec::new());
    let mut rows = Rows::new(vec![
        Column::new("start", Meaning::Date),
        Column::new("end", Meaning::Date),
        Column::new("value", Meaning::Real),
        Column::new("rate", Meaning::Real),
        Column::new("text", Meaning::Category),
    ])?;
    for profile in results.profiles() {
        call.unless_canceled()?;
        let (resource, lines) = (profile.resource(), lines(profile));
        let is_duration = resource.schema.shape == Shape::Duration && lines.is_none();
        for (place, segment) in profile.segments().enumerate() {
            let (start, end) = (date(segment.start), date(segment.end));
            let number =
                |value, rate| [start, end, Datum::Real(value), Datum::Real(rate), Datum::Null];
            if let Some(lines) = lines {
                rows.push(&number(lines[place].1.initial, lines[place].1.rate))?;
                continue;
            }
            match Value::of(segment.dynamics) {
                Value::Null => rows.push(&[start, end, Datum::Null, Datum::Null, Datum::Null]),
                Value::Bool(truth) => rows.push(&number(truth.into(), 0.0)),
                Value::Int(micros) if is_duration => rows.push(&number(micros as f64 / 1e6, 0.0)),
                // A real cannot hold all of its digits.
                Value::Int(whole) if whole.unsigned_abs() > 1 << 53 => {
                    let (near, digits) = (Datum::Real(whole as f64), whole.to_string());
                    rows.push(&[start, end, near, Datum::Real(0.0), Datum::Text(&digits)])
                }
                Value::Int(whole) => rows.push(&number(whole as f64, 0.0)),
                Value::Real(real) => rows.push(&number(real, 0.0)),
                Value::String(text) => {
                    rows.push(&[start, end, Datum::Null, Datum::Null, Datum::Text(&text)])
                }
                compound => rows.push(&[
                    start,
                    end,
                    Datum::Null,
                    Datum::Null,
                    Datum::Text(&compound.to_string()),
                ]),
            }?;
        }
        let unit = if is_duration { Some("s") } else { resource.schema.unit.as_deref() };
        resources.push((&resource.name, unit, profile.segments().len()));
    }
    Ok(rows.finish()?.with("resources", resources))
}

fn profile(results: &Results, profile: Profile<'_>) -> Outcome {
    let (date, schema) = (dater(results), &profile.resource().schema);
    let mut columns = vec![Column::new("start", Meaning::Date), Column::new("end", Meaning::Date)];
    let mut cells = Vec::new();
    if lines(profile).is_some() {
        columns.push(Column::new("value", Meaning::Real).in_unit(schema.unit.clone()));
        let per_second = format!("{}/s", schema.unit.as_deref().unwrap_or("1"));
        columns.push(Column::new("rate", Meaning::Real).in_unit(Some(per_second)));
    } else {
        cells = values(profile);
        columns.push(Column::fitted("value", schema, &mut cells));
    }
    let (mut rows, lines) = (Rows::new(columns)?, lines(profile));
    for (place, segment) in profile.segments().enumerate() {
        let (start, end) = (date(segment.start), date(segment.end));
        match lines.map(|lines| lines[place].1) {
            Some(line) => {
                rows.push(&[start, end, Datum::Real(line.initial), Datum::Real(line.rate)])?
            }
            None => rows.push(&[start, end, (&cells[place]).into()])?,
        }
    }
    rows.finish()
}

/// Gives one resource's value at any time.
enum Sampler {
    Curve(Box<RealProfile>),
    Steps(Vec<Duration>, Vec<Value>),
}

impl Sampler {
    fn at(&self, time: Duration) -> Datum<'_> {
        match self {
            Self::Curve(curve) => curve.at(time).map_or(Datum::Null, Datum::Real),
            Self::Steps(starts, cells) => {
                let begun = starts.partition_point(|start| *start <= time);
                cells[..begun].last().map_or(Datum::Null, Into::into)
            }
        }
    }
}

fn grid(results: &Results, chosen: Vec<Profile<'_>>, step: Duration, call: &Call) -> Outcome {
    if step <= Duration::ZERO {
        return Err(Failure::request("the step must be longer than zero"));
    }
    let (from, to) = results.window().into_inner();
    // Steps count from the start of a chain of runs, so a resumed run goes on with the same rows.
    let first = from.saturating_add((step - from % step) % step);
    // A fault may have cut the last instant short, so its values are not known.
    let last = if results.fault().is_some() { to - Duration::MICROSECOND } else { to };
    let count = if last < first { 0 } else { (last - first).as_micros() / step.as_micros() + 1 };
    if count.saturating_mul(chosen.len() as i64 + 1) > MOST_CELLS {
        let [rows, most] = [count, MOST_CELLS].map(|count| grouped(count as usize));
        let message =
            format!("a step of {step:#} would give {rows} rows, and the limit is {most} cells");
        return Err(Failure::request(message));
    }
    let (mut columns, mut samplers) = (vec![Column::new("time", Meaning::Date)], Vec::new());
    for profile in chosen {
        let (name, schema) = (&profile.resource().name, &profile.resource().schema);
        if profile.resource().kind == ProfileKind::Real && count > 0 {
            columns.push(Column::new(name, Meaning::Real).in_unit(schema.unit.clone()));
            samplers.push(Sampler::Curve(results.real(name)?.into()));
        } else {
            let mut cells = if count > 0 { values(profile) } else { Vec::new() };
            columns.push(Column::fitted(name, schema, &mut cells));
            samplers.push(Sampler::Steps(profile.segments().map(|it| it.start).collect(), cells));
        }
    }
    let (mut rows, date, mut row) = (Rows::new(columns)?, dater(results), Vec::new());
    for time in (0..count).map(|place| first + step * place) {
        call.unless_canceled()?;
        row.clear();
        row.push(date(time));
        row.extend(samplers.iter().map(|sampler| sampler.at(time)));
        rows.push(&row)?;
    }
    rows.finish()
}

/// The activities of one type also get a column for each argument and computed attribute.
fn spans(results: &Results, kind: Option<&str>, simulator: &Simulator) -> Outcome {
    let chosen = Vec::from_iter(
        results.spans().filter(|it| kind.is_none_or(|kind| it.activity_type() == kind)),
    );
    let mut columns = vec![
        Column::new("span", Meaning::Int),
        Column::new("parent", Meaning::Int),
        Column::new("directive", Meaning::Int),
        Column::new("type", Meaning::Category),
        Column::new("start", Meaning::Date),
        Column::new("end", Meaning::Date),
        Column::new("interrupted", Meaning::Bool),
    ];
    let details = kind.map(|kind| details(&chosen, kind, simulator)).transpose()?;
    let (more, cells): (Vec<_>, Vec<_>) = details.into_iter().flatten().unzip();
    columns.extend(more);
    let (mut rows, date, mut row) = (Rows::new(columns)?, dater(results), Vec::new());
    let index = |span: Span<'_>| Datum::Int(span.index() as i64);
    for (place, &span) in chosen.iter().enumerate() {
        row.clear();
        row.extend([
            index(span),
            span.parent().map_or(Datum::Null, index),
            span.directive().map_or(Datum::Null, Datum::Int),
            Datum::Text(span.activity_type()),
            date(span.start()),
            span.end().map_or(Datum::Null, &date),
            Datum::Bool(span.is_interrupted()),
        ]);
        row.extend(cells.iter().map(|column| Datum::from(&column[place])));
        rows.push(&row)?;
    }
    rows.finish()
}

fn details(
    spans: &[Span<'_>],
    kind: &str,
    simulator: &Simulator,
) -> Outcome<Vec<(Column, Vec<Value>)>> {
    let types = simulator.model_type().directive_types();
    let missing =
        || Failure::request(unknown("activity type", kind, types.iter().map(|it| it.name())));
    let kind = types.iter().find(|it| it.name() == kind).ok_or_else(missing)?;
    let arguments = spans.iter().map(|span| Value::of(span.arguments()));
    let attributes = spans.iter().map(|span| span.attributes().map(Value::of).unwrap_or_default());
    let parts = [
        ("arguments", parameters_schema(kind.input().parameters()), Vec::from_iter(arguments)),
        ("attributes", kind.output().schema(), Vec::from_iter(attributes)),
    ];
    let mut columns = Vec::new();
    for (part, schema, mut values) in parts {
        let Shape::Struct(fields) = &schema.shape else {
            columns.push((Column::fitted(part, &schema, &mut values), values));
            continue;
        };
        for (name, schema) in fields {
            let mut cells =
                Vec::from_iter(values.iter().map(|it| it.get(name).cloned().unwrap_or_default()));
            columns.push((Column::fitted(&format!("{part}.{name}"), schema, &mut cells), cells));
        }
    }
    Ok(columns)
}
