use std::fmt;
use std::ops::Range;

use merlin_core::time::Duration;
use merlin_core::value::{AnyValue, Value};

use super::Results;
use merlin_engine::stream::{ActivityInfo, SpanKey, Started};

/// Most of the memory of results with many activities, so it is kept small.
pub(super) struct SpanData {
    origin: Origin,
    is_interrupted: bool,
    directive_type: u32,
    start: Duration,
    /// It is `UNFINISHED` until the span ends.
    end: Duration,
    arguments: Box<dyn AnyValue>,
    pub(super) attributes: Option<Box<dyn AnyValue>>,
}

const UNFINISHED: Duration = Duration::MAX;

/// Packed, so that its tag and the type share a word.
#[derive(Clone, Copy)]
enum Origin {
    Directive([u8; 8]),
    Parent([u8; 8]),
    Neither,
    /// A child that ended before a save. Its parent is forgotten, and it descends from this directive.
    PastChildOf([u8; 8]),
    /// The same, with no directive that this plan knows.
    PastChild,
}

impl SpanData {
    #[inline]
    pub(super) fn new(started: Started) -> Self {
        let Started { parent, directive, directive_type, start, arguments, .. } = started;
        let origin = match (parent, directive) {
            (Some(parent), _) => Origin::Parent(parent.0.to_ne_bytes()),
            (None, Some(id)) => Origin::Directive(id.to_ne_bytes()),
            (None, None) => Origin::Neither,
        };
        Self {
            origin,
            is_interrupted: false,
            directive_type,
            start,
            end: UNFINISHED,
            arguments,
            attributes: None,
        }
    }

    /// A span that ended before a save.
    pub(super) fn past(
        directive_type: u32,
        Range { start, end }: Range<Duration>,
        arguments: Box<dyn AnyValue>,
        is_root: bool,
        root_directive: Option<i64>,
    ) -> Self {
        let origin = match (is_root, root_directive.map(i64::to_ne_bytes)) {
            (true, Some(id)) => Origin::Directive(id),
            (true, None) => Origin::Neither,
            (false, Some(id)) => Origin::PastChildOf(id),
            (false, None) => Origin::PastChild,
        };
        Self {
            origin,
            is_interrupted: false,
            directive_type,
            start,
            end,
            arguments,
            attributes: None,
        }
    }

    pub(super) fn set_end(&mut self, end: Option<Duration>, is_interrupted: bool) {
        (self.end, self.is_interrupted) = (end.unwrap_or(UNFINISHED), is_interrupted);
    }
}

/// One activity, from its start until it and all its descendants had ended.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    pub(super) results: &'a Results,
    pub(super) index: usize,
}

impl<'a> Span<'a> {
    fn data(self) -> &'a SpanData {
        let own = &self.results.spans;
        own.get(self.index)
            .unwrap_or_else(|| &self.results.past_span_data()[self.index - own.len()])
    }

    pub(super) fn is_root(self) -> bool {
        matches!(self.data().origin, Origin::Directive(_) | Origin::Neither)
    }

    /// The directive from which a span descends that has no parent in the results.
    pub(super) fn outermost_directive(self) -> Option<i64> {
        match self.data().origin {
            Origin::Directive(id) | Origin::PastChildOf(id) => Some(i64::from_ne_bytes(id)),
            _ => None,
        }
    }

    pub(crate) fn directive_type(self) -> usize {
        self.data().directive_type as usize
    }

    pub(crate) fn info(self) -> &'a ActivityInfo {
        &self.results.header.catalog.activities[self.directive_type()]
    }

    /// Its place in [`Results::spans`].
    pub fn index(self) -> usize {
        self.index
    }

    /// The name of its type.
    pub fn activity_type(self) -> &'a str {
        &self.info().name
    }

    /// The id of the directive, if this is a directive's own span.
    pub fn directive(self) -> Option<i64> {
        let Origin::Directive(id) = self.data().origin else { return None };
        Some(i64::from_ne_bytes(id))
    }

    /// The nearest enclosing activity.
    pub fn parent(self) -> Option<Self> {
        let Origin::Parent(index) = self.data().origin else { return None };
        Some(Self { index: u64::from_ne_bytes(index) as usize, ..self })
    }

    /// When it started.
    pub fn start(self) -> Duration {
        self.data().start
    }

    /// When it ended, or `None` if it is unfinished.
    pub fn end(self) -> Option<Duration> {
        Some(self.data().end).filter(|end| *end != UNFINISHED)
    }

    /// The activity itself, with its defaults filled in.
    pub fn arguments(self) -> &'a dyn AnyValue {
        &*self.data().arguments
    }

    /// Whether it was stopped in mid-course, because the work that started it was.
    pub fn is_interrupted(self) -> bool {
        self.data().is_interrupted
    }

    /// What its body returned, or `None` if it is unfinished or was interrupted.
    pub fn attributes(self) -> Option<&'a dyn AnyValue> {
        self.end().filter(|_| !self.is_interrupted()).and(self.data().attributes.as_deref())
    }
}

impl fmt::Debug for Span<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{}{} {}..",
            self.activity_type(),
            Value::of(self.arguments()),
            self.start()
        )?;
        self.end().iter().try_for_each(|end| write!(formatter, "{end}"))
    }
}

pub(super) struct EventData {
    pub(super) time: Duration,
    pub(super) topic: u32,
    pub(super) span: Option<SpanKey>,
    pub(super) value: Box<dyn AnyValue>,
}

/// An event on a published topic.
#[derive(Clone, Copy)]
pub struct Event<'a> {
    pub(super) results: &'a Results,
    pub(super) data: &'a EventData,
}

impl<'a> Event<'a> {
    /// When it happened.
    pub fn time(self) -> Duration {
        self.data.time
    }

    /// The name of its topic.
    pub fn topic(self) -> &'a str {
        &self.results.header.catalog.topics[self.data.topic as usize].name
    }

    /// The activity that emitted it, if one did.
    pub fn span(self) -> Option<Span<'a>> {
        self.data.span.map(|span| Span { results: self.results, index: span.0 as usize })
    }

    /// What it carries.
    pub fn value(self) -> &'a dyn AnyValue {
        &*self.data.value
    }
}

impl fmt::Debug for Event<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}: {}", self.time(), self.topic(), Value::of(self.value()))
    }
}
