//! Windows of time as a goals file states them.

use std::rc::Rc;

use merlin_core::constraints::{Interval, Windows};
use merlin_core::time::Duration;
use merlin_core::value::Value;
use merlin_simulation::results::{Span, ValueError};
use merlin_simulation::{Results, StateContents};

use crate::stretch::{Stretch, TICK};

/// A recipe for windows, which any results can be put into.
#[derive(Clone, Debug)]
pub(crate) enum When {
    /// These, which are in order and apart.
    Fixed(Rc<[Interval]>),
    Is(String, Value),
    Compared(String, Comparison, f64),
    /// While an activity of one of these types runs.
    Running(Vec<String>),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
    /// With each start and each end moved.
    Shifted(Box<Self>, Duration, Duration),
    LongerThan(Box<Self>, Duration),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Comparison {
    Below,
    AtMost,
    AtLeast,
    Above,
}

impl When {
    pub(crate) fn windows(&self, results: &Results) -> Result<Windows, ValueError> {
        let scope = Interval::from(results.window());
        let constant = |intervals: &[Interval]| Windows::new(scope, intervals.iter().copied());
        Ok(match self {
            Self::Fixed(all) => {
                let later = &all[all.partition_point(|it| it.end() < scope.start())..];
                constant(&later[..later.partition_point(|it| it.start() <= scope.end())])
            }
            Self::Is(name, wanted) => results.discrete::<Value>(name)?.matches(|it| it == wanted),
            Self::Compared(name, comparison, limit) => {
                let profile = results.real(name)?;
                match comparison {
                    Comparison::Below => profile.below(*limit),
                    Comparison::AtMost => profile.at_most(*limit),
                    Comparison::AtLeast => profile.at_least(*limit),
                    Comparison::Above => profile.above(*limit),
                }
            }
            Self::Running(types) => {
                let spans = types.iter().flat_map(|name| results.spans_of_type(name));
                Windows::new(scope, spans.map(|span| running(span, scope.end())))
            }
            Self::Not(inner) => !inner.windows(results)?,
            Self::All(parts) => (parts.iter()).try_fold(constant(&[scope]), |all, it| {
                Ok::<_, ValueError>(all & it.windows(results)?)
            })?,
            Self::Any(parts) => (parts.iter()).try_fold(constant(&[]), |any, it| {
                Ok::<_, ValueError>(any | it.windows(results)?)
            })?,
            Self::Shifted(inner, start, end) => inner.windows(results)?.shift(*start, *end),
            Self::LongerThan(inner, length) => inner.windows(results)?.longer_than(*length),
        })
    }

    /// The windows, in order. There are none if the run halted before it recorded anything.
    pub(crate) fn intervals(&self, results: &Results) -> Vec<Interval> {
        self.windows(results).map(|windows| windows.iter().collect()).unwrap_or_default()
    }

    /// How far around a time the results must reach for the answer there to be right.
    pub(crate) fn margin(&self) -> Duration {
        match self {
            Self::Fixed(_) | Self::Is(..) | Self::Compared(..) | Self::Running(_) => Duration::ZERO,
            Self::Not(inner) => inner.margin(),
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().map(Self::margin).max().unwrap_or_default()
            }
            Self::Shifted(inner, start, end) => inner.margin() + start.abs().max(end.abs()),
            Self::LongerThan(inner, length) => inner.margin() + *length + TICK,
        }
    }

    /// The same, worked out once and for all if it depends on no run.
    pub(crate) fn simplified(self) -> Self {
        let fixed = |when: &Self| match when {
            Self::Fixed(all) => Some(Windows::new(Stretch::ALWAYS.range(), all.iter().copied())),
            _ => None,
        };
        let windows = match &self {
            Self::Not(inner) => fixed(inner).map(|it| !it),
            Self::All(parts) => parts.iter().map(fixed).reduce(|a, b| Some(a? & b?)).flatten(),
            Self::Any(parts) => parts.iter().map(fixed).reduce(|a, b| Some(a? | b?)).flatten(),
            Self::Shifted(inner, start, end) => fixed(inner).map(|it| it.shift(*start, *end)),
            Self::LongerThan(inner, length) => fixed(inner).map(|it| it.longer_than(*length)),
            _ => None,
        };
        windows.map_or(self, |windows| Self::Fixed(windows.iter().collect()))
    }

    /// The same for a run that resumes at `save`, and so cannot see the time before. Where the answer
    /// depends on that time it is `doubt`.
    pub(crate) fn resumed(self, save: Duration, doubt: bool) -> Self {
        let parts =
            |parts: Vec<Self>| parts.into_iter().map(|it| it.resumed(save, doubt)).collect();
        let soon = |length: Duration| Self::Fixed([Interval::from(save..save + length)].into());
        match self {
            Self::Not(inner) => Self::Not(inner.resumed(save, !doubt).into()),
            Self::All(all) => Self::All(parts(all)),
            Self::Any(any) => Self::Any(parts(any)),
            Self::Shifted(inner, start, end) => {
                let shifted = Self::Shifted(inner.resumed(save, doubt).into(), start, end);
                match doubt {
                    true => Self::Any(vec![shifted, soon(start.max(end))]),
                    false => Self::All(vec![shifted, Self::Not(soon(start).into())]),
                }
            }
            Self::LongerThan(inner, length) => {
                let inner = inner.resumed(save, doubt);
                let perhaps = doubt.then(|| Self::All(vec![inner.clone(), soon(length)]));
                Self::Any(
                    perhaps.into_iter().chain([Self::LongerThan(inner.into(), length)]).collect(),
                )
            }
            plain => plain,
        }
    }

    /// Whether it asks if an activity of this type is running.
    pub(crate) fn mentions(&self, activity_type: &str) -> bool {
        match self {
            Self::Fixed(_) | Self::Is(..) | Self::Compared(..) => false,
            Self::Running(types) => types.iter().any(|name| name == activity_type),
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().any(|it| it.mentions(activity_type))
            }
            Self::Not(inner) | Self::Shifted(inner, ..) | Self::LongerThan(inner, _) => {
                inner.mentions(activity_type)
            }
        }
    }

    /// Whether it held just before a save at `time`, so that a window which is open at the resume
    /// is not a new one.
    pub(crate) fn held_before(&self, saved: &StateContents, time: Duration) -> bool {
        let value = |name: &str| saved.values.iter().find(|it| it.name == name).map(|it| &it.value);
        match self {
            Self::Fixed(all) => all.iter().any(|window| window.contains(time - TICK)),
            Self::Is(name, wanted) => value(name) == Some(wanted),
            Self::Compared(name, comparison, limit) => {
                value(name).and_then(Value::as_f64).is_some_and(|value| match comparison {
                    Comparison::Below => value < *limit,
                    Comparison::AtMost => value <= *limit,
                    Comparison::AtLeast => value >= *limit,
                    Comparison::Above => value > *limit,
                })
            }
            Self::Running(types) => saved.running.iter().any(|(name, _)| types.contains(name)),
            Self::Not(inner) => !inner.held_before(saved, time),
            Self::All(parts) => parts.iter().all(|it| it.held_before(saved, time)),
            Self::Any(parts) => parts.iter().any(|it| it.held_before(saved, time)),
            Self::Shifted(inner, ..) | Self::LongerThan(inner, _) => inner.held_before(saved, time),
        }
    }
}

/// When a span ran, as constraints see it, in results that reach to `last`.
fn running(span: Span<'_>, last: Duration) -> Interval {
    match span.end() {
        Some(end) if end > span.start() => (span.start()..end).into(),
        end => (span.start()..=end.unwrap_or(last)).into(),
    }
}
