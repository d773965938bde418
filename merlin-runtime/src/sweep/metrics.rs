//! The figures that stand for a run.

use merlin_core::constraints::RealProfile;
use merlin_core::protocol::{Linear, ProfileKind, ResourceType};
use merlin_core::time::Duration;
use merlin_core::value::{Shape, Value};

use super::baseline::Baseline;
use super::quantity::{Kind, micros};
use super::spec::{MeasureSpec, MetricSpec, look_up, resolve_each};
use crate::Results;
use crate::plan::Problem;
use crate::results::{Profile, Segment, Span};
use crate::{end_values, plottable};

pub(super) struct Metric {
    pub(super) name: String,
    pub(super) kind: Kind,
    /// The name of a resource or an activity type. A run's configuration may change their order.
    subject: String,
    measure: Measure,
}

enum Measure {
    Profile(OfProfile),
    Spans(OfSpans),
}

enum OfProfile {
    Min,
    Max,
    Mean,
    Integral,
    At(Duration),
    TimeAbove(f64),
    TimeBelow(f64),
    TimeEqual(Value),
}

enum OfSpans {
    Count,
    Duration,
    FirstStart,
    LastEnd,
}

impl Metric {
    pub(super) fn all(
        specs: &[MetricSpec],
        baseline: &Baseline,
        problems: &mut Vec<Problem>,
    ) -> Vec<Self> {
        resolve_each("metrics", specs, problems, |spec| {
            let (subject, (measure, kind)) = match (&spec.resource, &spec.activity) {
                (Some(name), None) => (name, of_profile(&spec.measure, name, baseline)?),
                (None, Some(name)) => (name, of_spans(&spec.measure, name, baseline)?),
                _ => return Err("a metric needs exactly one of `resource` and `activity`".into()),
            };
            Ok(Self { name: spec.name.clone(), kind, subject: subject.clone(), measure })
        })
    }

    /// Its cell in the row of a complete run.
    pub(super) fn measure(&self, results: &Results) -> Value {
        let value = match &self.measure {
            Measure::Profile(measure) => {
                results.profile(&self.subject).and_then(|profile| measure.of(profile, results))
            }
            Measure::Spans(measure) => {
                let spans = results.spans().filter(|span| span.activity_type() == self.subject);
                measure.of(spans, *results.window().end())
            }
        };
        self.kind.cell(value.unwrap_or_default())
    }
}

/// A resource, and the kind of value that it has at an instant.
pub(super) fn resource<'h>(
    name: &str,
    baseline: &'h Baseline,
) -> Result<(&'h ResourceType, Kind), String> {
    let resources = baseline.description.resources();
    let found = &resources[look_up("resource", name, resources.iter().map(|each| &*each.name))?];
    let is_real = found.kind == ProfileKind::Real;
    Ok((found, if is_real { Kind::Real } else { Kind::of(Some(&found.schema)) }))
}

fn of_profile(
    spec: &MeasureSpec,
    name: &str,
    baseline: &Baseline,
) -> Result<(Measure, Kind), String> {
    let (resource, kind) = resource(name, baseline)?;
    let scalar = if kind == Kind::Duration { kind } else { Kind::Real };
    let (measure, gives) = match spec {
        MeasureSpec::Final => (OfProfile::At(*baseline.window.end()), kind),
        MeasureSpec::At(time) => {
            let time = Duration::from_micros(Kind::Duration.number(time)? as i64);
            if !baseline.window.contains(&time) {
                return Err(format!("{time} is outside the {} simulated", baseline.window.end()));
            }
            (OfProfile::At(time), kind)
        }
        MeasureSpec::TimeEqual(_) if resource.kind == ProfileKind::Real => {
            return Err(format!("`{name}` moves smoothly; use `time_above` or `time_below`"));
        }
        MeasureSpec::TimeEqual(value) => {
            if let Shape::Variant(names) = &resource.schema.shape {
                let given = value.as_str().map_or_else(|| value.to_string(), Into::into);
                look_up("variant", &given, names.iter().map(String::as_str))?;
            }
            (OfProfile::TimeEqual(kind.read(value)?), Kind::Duration)
        }
        MeasureSpec::Count
        | MeasureSpec::Duration
        | MeasureSpec::FirstStart
        | MeasureSpec::LastEnd => {
            return Err("this measure applies to an `activity`".into());
        }
        _ if kind == Kind::Other => {
            return Err(format!("`{name}` is not a number; use `final`, `at` or `time_equal`"));
        }
        MeasureSpec::Min => (OfProfile::Min, scalar),
        MeasureSpec::Max => (OfProfile::Max, scalar),
        MeasureSpec::Mean => (OfProfile::Mean, scalar),
        MeasureSpec::Integral => (OfProfile::Integral, Kind::Real),
        MeasureSpec::TimeAbove(limit) => {
            (OfProfile::TimeAbove(scalar.number(limit)?), Kind::Duration)
        }
        MeasureSpec::TimeBelow(limit) => {
            (OfProfile::TimeBelow(scalar.number(limit)?), Kind::Duration)
        }
    };
    Ok((Measure::Profile(measure), gives))
}

fn of_spans(
    spec: &MeasureSpec,
    name: &str,
    baseline: &Baseline,
) -> Result<(Measure, Kind), String> {
    look_up(
        "activity type",
        name,
        baseline.simulator.model_type().directive_types().iter().map(|each| each.name()),
    )?;
    let (measure, gives) = match spec {
        MeasureSpec::Count => (OfSpans::Count, Kind::Int),
        MeasureSpec::Duration => (OfSpans::Duration, Kind::Duration),
        MeasureSpec::FirstStart => (OfSpans::FirstStart, Kind::Duration),
        MeasureSpec::LastEnd => (OfSpans::LastEnd, Kind::Duration),
        _ => return Err("this measure applies to a `resource`".into()),
    };
    Ok((Measure::Spans(measure), gives))
}

/// A segment as a line, which is NaN if it holds no number. True is 1.
pub(super) fn line(profile: Profile<'_>, segment: Segment<'_>) -> Linear {
    plottable(profile.resource(), segment.dynamics)
        .unwrap_or_else(|value| Linear { initial: value.as_f64().unwrap_or(f64::NAN), rate: 0.0 })
}

impl OfProfile {
    fn of(&self, profile: Profile<'_>, results: &Results) -> Option<Value> {
        let length = |segment: &Segment<'_>| segment.end - segment.start;
        let lines = || profile.segments().map(|segment| (segment, line(profile, segment)));
        let ends = || {
            let mut lines = lines().peekable();
            let next = move || {
                let (segment, line) = lines.next()?;
                Some(end_values(line, length(&segment), lines.peek().is_none()))
            };
            std::iter::from_fn(next).flatten()
        };
        let integral = || {
            let area = |(segment, line): (_, Linear)| {
                let length = length(&segment);
                line.initial.midpoint(line.after(length)) * length.as_secs_f64()
            };
            lines().map(area).sum::<f64>() + 0.0
        };
        // A limit is crossed at the same microsecond as in a constraint.
        let real = |limit: f64| {
            // What holds no number is on neither side of it.
            let number = |initial: f64| if initial.is_nan() { limit } else { initial };
            let lines =
                lines().map(|(segment, line)| (segment.start, number(line.initial), line.rate));
            RealProfile::new(&profile.resource().name, results.window(), lines)
        };
        let number = match self {
            Self::At(time) => return profile.at(*time),
            Self::TimeAbove(limit) => return Some(micros(real(*limit).above(*limit).total())),
            Self::TimeBelow(limit) => return Some(micros(real(*limit).below(*limit).total())),
            Self::TimeEqual(value) => {
                let equal = profile.segments().filter(|each| Value::of(each.dynamics) == *value);
                return Some(micros(equal.map(|segment| length(&segment)).sum()));
            }
            Self::Integral => return Some(Value::Real(integral())),
            Self::Min => ends().reduce(f64::min)?,
            Self::Max => ends().reduce(f64::max)?,
            Self::Mean => match *results.window().end() - *results.window().start() {
                Duration::ZERO => ends().next()?,
                whole => integral() / whole.as_secs_f64(),
            },
        };
        let is_duration = profile.resource().schema.shape == Shape::Duration;
        Some(if is_duration { Kind::Duration } else { Kind::Real }.nearest(number))
    }
}

impl OfSpans {
    fn of<'a>(
        &self,
        mut spans: impl Iterator<Item = Span<'a>>,
        horizon: Duration,
    ) -> Option<Value> {
        let time = match self {
            Self::Count => return Some(Value::Int(spans.count() as i128)),
            Self::Duration => spans
                .map(|span| span.end().unwrap_or(horizon) - span.start())
                .fold(Duration::ZERO, Duration::saturating_add),
            Self::FirstStart => spans.next()?.start(),
            // While one is unfinished, the last end is unknown.
            Self::LastEnd => {
                spans.try_fold(None, |last, span| Some(last.max(Some(span.end()?))))??
            }
        };
        Some(micros(time))
    }
}
