//! What a goal places: one activity, or a group of them in a row.

use merlin_core::activity::DeclaredDuration;
use merlin_core::protocol::ModelType;
use merlin_core::time::Duration;
use merlin_core::value::Value;

use crate::obstacle::{Obstacle, ObstacleKind};
use crate::pattern::Pattern;
use crate::stretch::FAR;

#[derive(Clone, Debug)]
pub(crate) struct Template {
    pub(crate) members: Vec<Member>,
    /// The member to which the goal's times apply, if they do not apply to the whole.
    pub(crate) timed: Option<usize>,
}

/// One activity of a template.
#[derive(Clone, Debug)]
pub(crate) struct Member {
    /// Its type, and the arguments that are written out.
    pub(crate) pattern: Pattern,
    pub(crate) derived: Vec<Derived>,
    /// The time between the end of the member before it and its own start.
    pub(crate) pause: Duration,
}

/// An argument that is worked out for each placement.
#[derive(Clone, Debug)]
pub(crate) struct Derived {
    pub(crate) parameter: String,
    pub(crate) origin: Origin,
    pub(crate) scale: Scale,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Origin {
    /// A resource at an edge of the source, or else at the start of the placement.
    Resource(String, Option<Edge>),
    /// An argument of the source activity, or a field of the source event.
    Source(String),
    SourceLength,
    /// As long as the goal's times or its total ask for.
    NeededLength,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Edge {
    Start,
    End,
}

/// How a number is made to suit its parameter.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale {
    pub(crate) times: f64,
    pub(crate) at_most: f64,
    pub(crate) into: Number,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Number {
    Whole,
    Duration,
    Other,
}

impl Scale {
    pub(crate) fn apply(self, value: Value) -> Value {
        let is_plain = self.times == 1.0 && self.at_most == f64::INFINITY;
        let number = match value {
            Value::Int(_) if is_plain => return value,
            Value::Int(whole) => whole as f64,
            // A resource that measures time moves smoothly, and then counts in seconds.
            Value::Real(seconds) if self.into == Number::Duration => seconds * 1e6,
            Value::Real(real) => real,
            other => return other,
        };
        let scaled = (number * self.times).min(self.at_most);
        if self.into == Number::Other {
            Value::Real(scaled)
        } else {
            Value::Int(scaled.round().min(self.at_most.floor()) as i128)
        }
    }
}

impl Template {
    pub(crate) fn of(pattern: Pattern) -> Self {
        let only = Member { pattern, derived: Vec::new(), pause: Duration::ZERO };
        Self { members: vec![only], timed: None }
    }

    pub(crate) fn origins(&self) -> impl Iterator<Item = &Origin> {
        self.members.iter().flat_map(|member| &member.derived).map(|derived| &derived.origin)
    }

    /// Whether its arguments depend on where it is placed.
    pub(crate) fn varies_with_start(&self) -> bool {
        self.origins().any(|it| matches!(it, Origin::Resource(_, None) | Origin::NeededLength))
    }

    pub(crate) fn reads_resources(&self) -> bool {
        self.origins().any(|origin| matches!(origin, Origin::Resource(..)))
    }

    /// The most that it stretches to.
    pub(crate) fn longest(&self) -> Duration {
        let lengths = self.members[0].derived.iter().filter(|it| it.origin == Origin::NeededLength);
        lengths.map(|it| Duration::from_micros(it.scale.at_most as i64)).fold(FAR, Duration::min)
    }

    /// Whether it takes whatever length the goal needs.
    pub(crate) fn stretches(&self) -> bool {
        self.origins().any(|origin| *origin == Origin::NeededLength)
    }

    /// The first and the last of the members to which the goal's times apply.
    pub(crate) fn timed_members(&self) -> (usize, usize) {
        self.timed.map_or((0, self.members.len() - 1), |timed| (timed, timed))
    }

    /// Its types, for people to read.
    pub(crate) fn label(&self) -> String {
        Vec::from_iter(self.members.iter().map(|it| it.pattern.activity_type.as_str())).join(" + ")
    }
}

/// How long an activity says that it lasts, if it says, unless the model finds fault with it.
pub(crate) fn examine(
    model: &dyn ModelType,
    activity_type: &str,
    arguments: &Value,
) -> Result<Option<Duration>, Obstacle> {
    let refusal = |message: String| ObstacleKind::Validation.named(activity_type, message);
    let (_, kind) = (model.directive_type(activity_type))
        .ok_or_else(|| refusal("the mission has no such activity type".into()))?;
    let attempt = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        let typed = kind.input().instantiate(arguments).map_err(|error| error.to_string())?;
        if let Some(notice) = kind.input().validate(&*typed).into_iter().next() {
            let subjects = notice.subjects.iter().map(|subject| format!("{subject}: "));
            return Err(subjects.collect::<String>() + &notice.message);
        }
        Ok(match kind.declared_duration(&*typed) {
            DeclaredDuration::Exactly(length) => Some(length.clamp(Duration::ZERO, FAR)),
            _ => None,
        })
    }));
    attempt.unwrap_or_else(|_| Err("the model panicked at these arguments".into())).map_err(refusal)
}
