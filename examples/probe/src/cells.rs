//! The cells that no stock resource matches.

use merlin_core::activity::Failure;
use merlin_core::node::Topic;
use merlin_core::prelude::*;
use merlin_core::protocol::{CellType, EffectTrait};
use merlin_core::value::{Encoder, ValueMapper};

/// Aerie's register: any two concurrent writes are both dropped, and raise a flag.
pub(crate) struct SharedRegister;

#[derive(Clone, Copy)]
pub(crate) struct Write {
    value: Option<i64>,
    conflicted: bool,
}

impl Write {
    pub(crate) fn of(value: i64) -> Self {
        Self { value: Some(value), conflicted: false }
    }

    fn is_empty(self) -> bool {
        self.value.is_none() && !self.conflicted
    }
}

impl EffectTrait for Write {
    fn empty() -> Self {
        Self { value: None, conflicted: false }
    }

    fn sequentially(self, later: Self) -> Self {
        if later.is_empty() { self } else { Self { value: later.value.or(self.value), ..later } }
    }

    fn concurrently(self, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            self.sequentially(other)
        } else {
            Self { value: None, conflicted: true }
        }
    }

    fn describe(&self, out: &mut dyn Encoder) {
        self.value.encode(out);
    }
}

impl CellType for SharedRegister {
    type State = (i64, bool);
    type Effect = Write;

    fn apply(
        &self,
        (value, conflicted): &mut (i64, bool),
        write: Write,
        _: Duration,
    ) -> Result<(), Failure> {
        if !write.is_empty() {
            (*value, *conflicted) = (write.value.unwrap_or(*value), write.conflicted);
        }
        Ok(())
    }
}

/// A time that runs down to zero.
pub(crate) struct Fuse;

impl Fuse {
    /// What is left, rounded up.
    pub(crate) fn seconds(left: Duration) -> i64 {
        left.as_secs_f64().ceil() as i64
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Light(pub(crate) Option<Duration>);

impl EffectTrait for Light {
    fn empty() -> Self {
        Self(None)
    }

    fn sequentially(self, later: Self) -> Self {
        Self(later.0.or(self.0))
    }

    fn concurrently(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }

    fn describe(&self, out: &mut dyn Encoder) {
        self.0.encode(out);
    }
}

impl CellType for Fuse {
    type State = Duration;
    type Effect = Light;

    fn apply(&self, left: &mut Duration, Light(light): Light, _: Duration) -> Result<(), Failure> {
        *left = light.unwrap_or(*left);
        Ok(())
    }

    fn step(&self, left: &Duration, elapsed: Duration) -> Option<Duration> {
        Some((*left - elapsed).max(Duration::ZERO))
    }

    fn expiry(&self, left: &Duration) -> Option<Duration> {
        (*left > Duration::ZERO).then(|| *left - (Self::seconds(*left) - 1).seconds())
    }
}

/// Spells out the series-parallel shape of the marks made in the latest instant that had any.
pub(crate) struct Journal {
    pub(crate) marks: Topic<i32>,
    pub(crate) text: Discrete<String>,
}

impl Journal {
    pub(crate) fn new(model: &mut Builder) -> Self {
        let marks = model.topic();
        model.publish("/journal", marks);
        let shape = |label: &i32| Shape::Sequence(label.to_string());
        let page = model.follow(marks, shape, "/journal", Page, (Duration::ZERO, String::new()));
        Self { marks, text: model.record("/journal", Discrete::from(page).map(|(_, text)| text)) }
    }
}

struct Page;

#[derive(Clone)]
enum Shape {
    /// Empty for no marks at all.
    Sequence(String),
    /// Kept apart until they are written, so that a group within a group merges into it.
    Group(Vec<String>),
}

impl Shape {
    fn is_empty(&self) -> bool {
        matches!(self, Self::Sequence(text) if text.is_empty())
    }

    fn into_branches(self) -> Vec<String> {
        match self {
            Self::Sequence(text) => vec![text],
            Self::Group(branches) => branches,
        }
    }

    fn into_text(self) -> String {
        match self {
            Self::Sequence(text) => text,
            Self::Group(mut branches) => {
                branches.sort_unstable();
                format!("({})", branches.join("|"))
            }
        }
    }
}

impl EffectTrait for Shape {
    fn empty() -> Self {
        Self::Sequence(String::new())
    }

    fn sequentially(self, later: Self) -> Self {
        match (self.is_empty(), later.is_empty()) {
            (true, _) => later,
            (_, true) => self,
            _ => Self::Sequence(self.into_text() + " " + &later.into_text()),
        }
    }

    fn concurrently(self, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return self.sequentially(other);
        }
        let mut both = [self.into_branches(), other.into_branches()];
        both.sort_by_key(Vec::len);
        let [mut few, mut many] = both;
        many.append(&mut few);
        Self::Group(many)
    }

    fn describe(&self, out: &mut dyn Encoder) {
        out.string(&self.clone().into_text());
    }
}

impl CellType for Page {
    /// When it was last written, and what it says.
    type State = (Duration, String);
    type Effect = Shape;

    fn apply(
        &self,
        (written, text): &mut Self::State,
        marks: Shape,
        now: Duration,
    ) -> Result<(), Failure> {
        if !marks.is_empty() {
            let earlier = if *written == now { std::mem::take(text) } else { String::new() };
            (*written, *text) = (now, Shape::Sequence(earlier).sequentially(marks).into_text());
        }
        Ok(())
    }
}
