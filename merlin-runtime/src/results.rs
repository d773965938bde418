//! A run's results, kept in memory in the model's own types.

mod extent;
mod profile;
mod span;
mod typed;

use std::fmt;
use std::rc::Rc;

use merlin_core::protocol::{Model, Segments};
use merlin_core::time::{Duration, Timestamp};
use merlin_core::value::AnyValue;

use crate::Error;
use crate::fault::Fault;
use crate::stream::{self, Batch, Chunk, Ending, Header, Record};
pub(crate) use extent::Extent;
pub use profile::{Profile, Segment};
pub use span::{Event, Span};
use span::{EventData, SpanData};
pub use typed::{Activity, ValueError};

/// What a simulation found: a profile per resource, a span per activity, and published events.
///
/// Times count from the start of the simulation, as `now()` does in a task. Results hold the model,
/// so they stay on the thread that made them.
pub struct Results {
    pub(crate) header: Header,
    pub(crate) model: Model,
    /// What the model was built from.
    pub(crate) configuration: Rc<dyn AnyValue>,
    profiles: Vec<Option<Box<dyn Segments>>>,
    spans: Vec<SpanData>,
    events: Vec<EventData>,
    ending: Ending,
    fault: Option<Box<Fault>>,
}

impl Results {
    pub(crate) fn new(header: Header, model: Model, configuration: Rc<dyn AnyValue>) -> Self {
        let profiles = header.catalog.resources.iter().map(|_| None).collect();
        let ending = Ending { time: header.from, canceled: true };
        Self {
            header,
            model,
            configuration,
            profiles,
            spans: Vec::new(),
            events: Vec::new(),
            ending,
            fault: None,
        }
    }

    pub(crate) fn absorb(&mut self, batch: Batch) {
        for Chunk { resource, segments } in batch.chunks {
            match &mut self.profiles[resource] {
                Some(profile) => profile.append(segments),
                empty => *empty = Some(segments),
            }
        }
        let mut now = self.header.from;
        for record in batch.records {
            match record {
                Record::Round { time } => now = time,
                Record::Run { .. } => {}
                Record::Started(started) => self.spans.push(SpanData::new(started)),
                Record::Returned { span, attributes } => {
                    self.spans[span.0 as usize].attributes = Some(attributes)
                }
                Record::Ended { span, time } => self.spans[span.0 as usize].set_end(Some(time)),
                Record::Published { topic, span, value } => {
                    self.events.push(EventData { time: now, topic, span, value })
                }
            }
        }
    }

    pub(crate) fn end(&mut self, ending: Ending, fault: Option<Box<Fault>>) {
        (self.ending, self.fault) = (ending, fault);
    }

    /// The time that the results cover, both ends included.
    ///
    /// It starts at zero unless the run resumed a saved one, and ends early if the run did.
    pub fn window(&self) -> std::ops::RangeInclusive<Duration> {
        self.header.from..=self.ending.time
    }

    /// The date at a time.
    pub fn date(&self, time: Duration) -> Timestamp {
        stream::date(self.header.epoch, time)
    }

    /// Whether the run reached the end of its window.
    pub fn is_complete(&self) -> bool {
        !self.ending.canceled
    }

    /// What halted the run, if anything did.
    pub fn fault(&self) -> Option<&Fault> {
        self.fault.as_deref()
    }

    pub(crate) fn unless_halted(&self) -> Result<(), Error> {
        self.fault.clone().map_or(Ok(()), |fault| Err(fault.into()))
    }

    /// What a resumed run has made of changes to the model or its configuration since the save.
    pub fn notes(&self) -> &[String] {
        &self.header.notes
    }

    /// Each resource's profile, in the order declared.
    pub fn profiles(&self) -> impl ExactSizeIterator<Item = Profile<'_>> {
        (0..self.profiles.len()).map(|index| Profile { results: self, index })
    }

    /// The profile of the resource with this name.
    pub fn profile(&self, name: &str) -> Option<Profile<'_>> {
        self.profiles().find(|profile| profile.resource().name == name)
    }

    /// Each activity that started, in the order in which they did.
    pub fn spans(&self) -> impl ExactSizeIterator<Item = Span<'_>> + DoubleEndedIterator {
        (0..self.spans.len()).map(|index| Span { results: self, index })
    }

    /// The span with this [index](Span::index).
    pub fn span(&self, index: usize) -> Option<Span<'_>> {
        (index < self.spans.len()).then_some(Span { results: self, index })
    }

    /// The events of the topics that the model publishes, in the order of time.
    pub fn events(&self) -> impl ExactSizeIterator<Item = Event<'_>> {
        self.events.iter().map(|data| Event { results: self, data })
    }
}

impl fmt::Debug for Results {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Results")
            .field("window", &self.window())
            .field("profiles", &self.profiles.len())
            .field("spans", &self.spans.len())
            .field("fault", &self.fault)
            .finish_non_exhaustive()
    }
}
