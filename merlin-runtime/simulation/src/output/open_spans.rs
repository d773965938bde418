//! Holds each span's parts from its start to its end, and gives it its id.

use std::sync::Arc;

use merlin_core::time::Duration;
use rustc_hash::FxHashMap;

use super::json::JsonBuffer;
use super::sink::Record;
use merlin_engine::stream::{Header, SpanKey, Started};

#[derive(Default)]
pub(super) struct OpenSpan {
    /// A directive's span has the directive's id. Others take the unused ones from 1 up.
    pub(super) id: i64,
    pub(super) directive: Option<i64>,
    /// The directive from which it descends, or its own.
    pub(super) root_directive: Option<i64>,
    pub(super) parent: Option<i64>,
    pub(super) children: Vec<i64>,
    pub(super) directive_type: usize,
    pub(super) start: Duration,
    pub(super) is_interrupted: bool,
    /// The arguments as JSON, and then the attributes.
    json: Vec<u8>,
    arguments_len: usize,
}

impl OpenSpan {
    pub(super) fn arguments(&self) -> &[u8] {
        &self.json[..self.arguments_len]
    }

    /// Empty until the body has returned.
    pub(super) fn attributes(&self) -> &[u8] {
        &self.json[self.arguments_len..]
    }
}

pub(super) struct OpenSpans {
    places: FxHashMap<SpanKey, usize>,
    /// Places are used again, with their buffers.
    spans: Vec<OpenSpan>,
    free: Vec<usize>,
    directive_ids: Arc<[i64]>,
    /// How many of `directive_ids` are at most `last_id`.
    passed: usize,
    last_id: i64,
}

impl OpenSpans {
    pub(super) fn new(header: &Header) -> Self {
        let directive_ids = header.directive_ids.clone();
        let passed = directive_ids.partition_point(|id| *id <= 0);
        Self {
            places: FxHashMap::default(),
            spans: Vec::new(),
            free: Vec::new(),
            directive_ids,
            passed,
            last_id: 0,
        }
    }

    fn unused_id(&mut self) -> i64 {
        self.last_id += 1;
        while self.directive_ids.get(self.passed) == Some(&self.last_id) {
            self.passed += 1;
            self.last_id += 1;
        }
        self.last_id
    }

    pub(super) fn start(&mut self, started: &Started<&[u8]>) -> &OpenSpan {
        let id = started.directive.unwrap_or_else(|| self.unused_id());
        let mut root_directive = started.directive;
        let parent = started.parent.map(|parent| {
            let parent = &mut self.spans[self.places[&parent]];
            parent.children.push(id);
            root_directive = parent.root_directive;
            parent.id
        });
        let place = self.free.pop().unwrap_or_else(|| {
            self.spans.push(OpenSpan::default());
            self.spans.len() - 1
        });
        self.places.insert(started.span, place);
        let span = &mut self.spans[place];
        (span.id, span.directive, span.parent) = (id, started.directive, parent);
        (span.directive_type, span.start) = (started.directive_type as usize, started.start);
        span.root_directive = root_directive;
        span.is_interrupted = false;
        span.children.clear();
        span.json.clear();
        span.arguments_len = span.json.raw(started.arguments).len();
        span
    }

    pub(super) fn returned(&mut self, key: SpanKey, attributes: &[u8]) -> &OpenSpan {
        let span = &mut self.spans[self.places[&key]];
        span.json.raw(attributes);
        span
    }

    pub(super) fn get(&self, key: SpanKey) -> &OpenSpan {
        &self.spans[self.places[&key]]
    }

    pub(super) fn end(&mut self, key: SpanKey, is_interrupted: bool) -> &OpenSpan {
        let place = self.places.remove(&key).expect("a span starts before it ends");
        self.free.push(place);
        let span = &mut self.spans[place];
        if is_interrupted {
            // Aerie's files want an object for every span that has ended.
            span.json.truncate(span.arguments_len);
            span.json.raw("{}");
            span.is_interrupted = true;
        }
        span
    }

    /// Takes in any record. If it ends a span, gives that span and its end.
    pub(super) fn follow(&mut self, record: &Record<'_>) -> Option<(&OpenSpan, Duration)> {
        match record {
            Record::Started(started) => _ = self.start(started),
            Record::Returned { span, attributes } => _ = self.returned(*span, attributes),
            &Record::Ended { span, time, is_interrupted } => {
                return Some((self.end(span, is_interrupted), time));
            }
            _ => {}
        }
        None
    }

    /// Those that have not ended, in the order in which they started.
    pub(super) fn unfinished(&self) -> impl Iterator<Item = &OpenSpan> {
        let mut places: Vec<_> = self.places.iter().collect();
        places.sort_unstable();
        places.into_iter().map(|(_, place)| &self.spans[*place])
    }
}
