//! A run's results, kept in memory in the model's own types.

mod blueprint;
mod changes;
mod chronicle;
mod conclusion;
mod differences;
mod extent;
mod history;
mod index;
mod past;
mod profile;
mod query;
mod span;
mod typed;

use std::fmt;
use std::sync::Arc;

use merlin_core::clock::MissionClock;
use merlin_core::protocol::Segments;
use merlin_core::time::{Duration, Timestamp};
use merlin_engine::Fault;
pub use merlin_engine::stream::Corrected;
use merlin_engine::stream::{self, Batch, Chunk, Header, Record};

use crate::plan::{KeptPlan, Plan, Problem};
pub(crate) use blueprint::Blueprint;
pub use changes::Changes;
use chronicle::Chronicle;
pub use conclusion::{Conclusion, SkipReason, Skipped};
pub use differences::{Difference, ResourceChange};
pub(crate) use extent::Extent;
pub(crate) use history::View;
use index::Index;
pub(crate) use past::Chain;
pub use profile::{Profile, Segment};
pub use query::ValueError;
pub use span::{Event, Span};
use span::{EventData, SpanData};
pub use typed::TypedSpan;

/// What a simulation found: a profile per resource, a span per activity, and published events.
///
/// Times count from the start of the simulation, as `now()` does in a task. Results are plain data,
/// and can be sent to another thread.
pub struct Results {
    pub(crate) header: Header,
    pub(crate) blueprint: Arc<Blueprint>,
    pub(crate) plan: KeptPlan,
    pub(crate) warnings: Arc<Vec<Problem>>,
    pub(crate) conclusion: Conclusion,
    pub(crate) chain: Chain,
    /// Whether they serve only a saved state's past, and so need no events, nor any profile without rules.
    pub(crate) is_for_save: bool,
    profiles: Vec<Option<Box<dyn Segments>>>,
    spans: Vec<SpanData>,
    events: Vec<EventData>,
    chronicle: Chronicle,
    index: Index,
}

impl Results {
    pub(crate) fn new(
        header: Header,
        blueprint: Arc<Blueprint>,
        plan: KeptPlan,
        warnings: Arc<Vec<Problem>>,
        chain: Chain,
    ) -> Self {
        Self {
            profiles: header.catalog.resources.iter().map(|_| None).collect(),
            conclusion: Conclusion::stopped_at(header.from),
            header,
            blueprint,
            plan,
            warnings,
            chain,
            is_for_save: false,
            spans: Vec::new(),
            events: Vec::new(),
            chronicle: Chronicle::default(),
            index: Index::default(),
        }
    }

    pub(crate) fn absorb(&mut self, batch: Batch) {
        self.absorb_chunks(batch.chunks);
        self.absorb_records(batch.records.into_iter());
    }

    pub(crate) fn absorb_chunks(&mut self, chunks: Vec<Chunk>) {
        if self.is_for_save && self.blueprint.model_type.constraints().is_empty() {
            return;
        }
        self.index.reset();
        for Chunk { resource, segments } in chunks {
            match &mut self.profiles[resource] {
                Some(profile) => profile.append(segments),
                empty => *empty = Some(segments),
            }
        }
    }

    /// They must be those of whole instants.
    pub(crate) fn absorb_records(&mut self, records: impl Iterator<Item = Record>) {
        self.index.reset();
        let mut now = self.header.from;
        for record in records {
            if !self.is_for_save {
                self.chronicle.note(&record, self.spans.len());
            }
            match record {
                Record::Round { time } => now = time,
                Record::Run { .. } => {}
                Record::Started(started) => self.spans.push(SpanData::new(started)),
                Record::Returned { span, attributes } => {
                    self.spans[span.0 as usize].attributes = Some(attributes)
                }
                Record::Ended { span, time, is_interrupted } => {
                    self.spans[span.0 as usize].set_end(Some(time), is_interrupted)
                }
                Record::Published { .. } if self.is_for_save => {}
                Record::Published { topic, span, value } => {
                    self.events.push(EventData { time: now, topic, span, value })
                }
            }
        }
    }

    /// Takes in only what tells each resource's latest value.
    pub(crate) fn absorb_latest(&mut self, chunks: Vec<Chunk>) {
        let changed: Vec<_> = chunks.iter().map(|chunk| chunk.resource).collect();
        self.absorb_chunks(chunks);
        for resource in changed {
            if let Some(profile) = self.profiles[resource].as_mut().filter(|it| it.len() > 1) {
                *profile = profile.last_alone();
            }
        }
    }

    /// The plan that was simulated, with the window and the configuration that the options gave it.
    pub fn plan(&self) -> &Plan {
        self.plan.whole()
    }

    /// The validations that the plan's arguments fail.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    /// The files that the run depends on, with what each held.
    pub fn data_files(&self) -> &[crate::DataFile] {
        &self.header.files
    }

    /// The directives that did not run, each with the reason, in the order of their ids.
    pub fn skipped(&self) -> &[Skipped] {
        &self.conclusion.skipped
    }

    /// The time that the results cover, both ends included.
    ///
    /// It starts at zero unless the run resumed a saved one, and ends early if the run did.
    pub fn window(&self) -> std::ops::RangeInclusive<Duration> {
        self.header.from..=self.conclusion.end
    }

    /// The date at a time.
    pub fn date(&self, time: Duration) -> Timestamp {
        stream::date(self.header.epoch, time)
    }

    /// The clock that the mission declares, if any.
    pub fn clock(&self) -> Option<&MissionClock> {
        self.header.catalog.clock.as_ref()
    }

    /// A time as people read it: on the mission's clock, or else as a date.
    pub fn when(&self, time: Duration) -> String {
        crate::wording::date(self.date(time), self.clock())
    }

    /// Whether the run reached the end of its window, with no [conflicts](Self::conflicts).
    pub fn is_complete(&self) -> bool {
        self.conclusion.is_complete
    }

    /// What halted the run, if anything did.
    pub fn fault(&self) -> Option<&Fault> {
        self.conclusion.fault.as_deref()
    }

    /// The write conflicts after which the run [kept going](crate::RunOptions::keep_going), in the
    /// order of time. They are the first 100, and then up to 900 with a new resource or new lines of
    /// the model.
    pub fn conflicts(&self) -> &[Fault] {
        &self.conclusion.conflicts
    }

    /// How many write conflicts there were, listed or not.
    pub fn conflict_count(&self) -> usize {
        self.conclusion.conflict_count
    }

    /// What a resumed run has made of changes to the model or its configuration since the save.
    pub fn notes(&self) -> &[String] {
        &self.header.notes
    }

    /// The values of the saved state that a resumed run has replaced.
    pub fn corrections(&self) -> &[Corrected] {
        &self.header.corrections
    }

    /// Each resource's profile, in the order declared.
    pub fn profiles(&self) -> impl ExactSizeIterator<Item = Profile<'_>> {
        (0..self.profiles.len()).map(|index| Profile { results: self, index })
    }

    /// The profile of the resource with this name.
    pub fn profile(&self, name: &str) -> Option<Profile<'_>> {
        Some(Profile { results: self, index: self.resource_named(name)? })
    }

    /// Each activity that started, in the order in which they did.
    pub fn spans(&self) -> impl ExactSizeIterator<Item = Span<'_>> + DoubleEndedIterator {
        (0..self.spans.len()).map(|index| Span { results: self, index })
    }

    /// The activities that have not ended, leaving out those within another.
    pub fn unfinished(&self) -> impl Iterator<Item = Span<'_>> {
        self.spans().filter(|span| span.end().is_none() && span.parent().is_none())
    }

    /// The span with this [index](Span::index). A violation in a resumed run may also name one that
    /// ended before the save. Its index follows those of [`spans`](Self::spans), and it has no parent.
    pub fn span(&self, index: usize) -> Option<Span<'_>> {
        (index < self.spans.len() + self.past_span_data().len())
            .then_some(Span { results: self, index })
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
            .field("fault", &self.fault())
            .finish_non_exhaustive()
    }
}
