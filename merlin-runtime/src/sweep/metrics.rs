//! The figures that stand for a run.

use merlin_core::protocol::{ProfileKind, ResourceType};
use merlin_core::time::Duration;
use merlin_core::value::Value;

use super::baseline::Baseline;
use super::quantity::{Kind, micros};
use super::spec::{MeasureSpec, MetricSpec, resolve_each};
use crate::Results;
use crate::plan::Problem;
use crate::results::Span;
use crate::wording::unknown;

pub(super) struct Metric {
    pub(super) name: String,
    pub(super) kind: Kind,
    /// The name of a resource or an activity type. A run's configuration may change their order.
    subject: String,
    measure: Measure,
}

enum Measure {
    At(Duration),
    TimeEqual(Value),
    /// The kind is that in which the resource's numbers are given.
    Numbers(OfNumbers, Kind),
    Spans(OfSpans),
}

enum OfNumbers {
    Min,
    Max,
    Mean,
    Integral,
    TimeAbove(f64),
    TimeBelow(f64),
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
    pub(super) fn measure(&self, results: &Results) -> Result<Value, String> {
        let Self { name, subject, .. } = self;
        if !matches!(self.measure, Measure::Spans(_)) && results.profile(subject).is_none() {
            return Err(format!("`{name}` was not measured: this run has no resource `{subject}`"));
        }
        match self.value(results).unwrap_or_default() {
            Value::Int(whole) if self.kind == Kind::Int && i64::try_from(whole).is_err() => Err(
                format!("`{name}` is {whole}, which is too large for a column of whole numbers"),
            ),
            value => Ok(self.kind.cell(value)),
        }
    }

    fn value(&self, results: &Results) -> Option<Value> {
        let (subject, end) = (&self.subject, *results.window().end());
        match &self.measure {
            Measure::At(time) => results.profile(subject)?.at(*time),
            Measure::TimeEqual(value) => {
                let profile = results.discrete::<Value>(subject).ok()?;
                Some(micros(profile.matches(|held| held == value).total()))
            }
            Measure::Numbers(measure, kind) => measure.of(subject, *kind, results),
            Measure::Spans(measure) => measure.of(results.spans_of_type(subject), end),
        }
    }
}

/// A resource, and the kind of value that it has at an instant.
pub(super) fn resource<'h>(
    name: &str,
    baseline: &'h Baseline,
) -> Result<(&'h ResourceType, Kind), String> {
    let description = &baseline.description;
    let names = description.resources().iter().map(|each| &*each.name);
    let found = description.resource(name).ok_or_else(|| unknown("resource", name, names))?;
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
    let decode = |value: &Value| baseline.description.effective_value(name, value);
    let numbers = |measure| Measure::Numbers(measure, scalar);
    let limit = |written| Ok::<_, String>(scalar.number(written)? / scalar.scale());
    Ok(match spec {
        MeasureSpec::Final => (Measure::At(*baseline.window.end()), kind),
        MeasureSpec::At(time) => {
            let time = Duration::from_micros(Kind::Duration.number(time)? as i64);
            if !baseline.window.contains(&time) {
                return Err(format!("{time} is outside the {} simulated", baseline.window.end()));
            }
            (Measure::At(time), kind)
        }
        MeasureSpec::TimeEqual(_) if resource.kind == ProfileKind::Real => {
            return Err(format!("`{name}` moves smoothly; use `time_above` or `time_below`"));
        }
        MeasureSpec::TimeEqual(value) => {
            let written = if *value == Value::Null { Value::Null } else { kind.read(value)? };
            let value = decode(&written).map_err(|error| error.to_string())?;
            (Measure::TimeEqual(value), Kind::Duration)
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
        MeasureSpec::Mean | MeasureSpec::Integral if decode(&Value::Null) == Ok(Value::Null) => {
            return Err(format!(
                "`{name}` may hold no number, and then has no mean or integral; \
                 record a resource that says what counts in its place"
            ));
        }
        MeasureSpec::Min => (numbers(OfNumbers::Min), scalar),
        MeasureSpec::Max => (numbers(OfNumbers::Max), scalar),
        MeasureSpec::Mean => (numbers(OfNumbers::Mean), scalar),
        MeasureSpec::Integral => (numbers(OfNumbers::Integral), Kind::Real),
        MeasureSpec::TimeAbove(it) => (numbers(OfNumbers::TimeAbove(limit(it)?)), Kind::Duration),
        MeasureSpec::TimeBelow(it) => (numbers(OfNumbers::TimeBelow(limit(it)?)), Kind::Duration),
    })
}

fn of_spans(
    spec: &MeasureSpec,
    name: &str,
    baseline: &Baseline,
) -> Result<(Measure, Kind), String> {
    let model = baseline.simulator.model_type();
    if model.directive_type(name).is_none() {
        let names = model.directive_types().iter().map(|each| each.name());
        return Err(unknown("activity type", name, names));
    }
    let (measure, gives) = match spec {
        MeasureSpec::Count => (OfSpans::Count, Kind::Int),
        MeasureSpec::Duration => (OfSpans::Duration, Kind::Duration),
        MeasureSpec::FirstStart => (OfSpans::FirstStart, Kind::Duration),
        MeasureSpec::LastEnd => (OfSpans::LastEnd, Kind::Duration),
        _ => return Err("this measure applies to a `resource`".into()),
    };
    Ok((Measure::Spans(measure), gives))
}

impl OfNumbers {
    fn of(&self, resource: &str, kind: Kind, results: &Results) -> Option<Value> {
        let profile = results.real(resource).ok()?;
        let (start, end) = results.window().into_inner();
        let number = match self {
            Self::TimeAbove(limit) => return Some(micros(profile.above(*limit).total())),
            Self::TimeBelow(limit) => return Some(micros(profile.below(*limit).total())),
            Self::Integral => return Some(Value::Real(profile.integral()? * kind.scale())),
            Self::Min => profile.min()?.value,
            Self::Max => profile.max()?.value,
            Self::Mean if start == end => profile.at(start)?,
            Self::Mean => profile.integral()? / (end - start).as_secs_f64(),
        };
        Some(kind.nearest(kind.of_profile(number)))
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
