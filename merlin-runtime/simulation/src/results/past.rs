//! What the rules need of the time before a save: taking it from one run, and giving it to the next.

use std::sync::OnceLock;

use merlin_core::constraints::{Checker, Needs};
use merlin_core::protocol::{EventLog, History, Segments};
use merlin_core::time::Duration;
use merlin_engine::panics;
use rustc_hash::FxHashMap;

use super::history::Recorded;
use super::span::SpanData;
use super::{Profile, Results, Span, View};
use crate::state::{self, KEPT_OF_A_TYPE, Kept, Past, PastEvents, PastSpan, SavedState};

/// Where some results stand in a chain of runs.
#[derive(Default)]
pub(crate) struct Chain {
    /// The end of their run, of which they may be an excerpt.
    pub(crate) horizon: Duration,
    /// The state that their run has resumed.
    pub(crate) resumed: Option<SavedState>,
    /// Whether that was saved in the same plan, so that its directive ids still hold.
    pub(crate) is_same_plan: bool,
    activities: OnceLock<PastActivities>,
}

impl Chain {
    pub(crate) fn new(
        horizon: Duration,
        resumed: Option<SavedState>,
        window_start: Duration,
    ) -> Self {
        let is_same_plan = resumed.as_ref().is_some_and(|saved| window_start < saved.state.time());
        Self { horizon, resumed, is_same_plan, activities: OnceLock::new() }
    }
}

/// The activities of a [`Past`], in the types that the model has now.
#[derive(Default)]
struct PastActivities {
    spans: Vec<SpanData>,
    known_from: FxHashMap<usize, Duration>,
}

impl Results {
    /// The past that these results adjoin, if any.
    fn past(&self) -> Option<&Past> {
        let state = &self.chain.resumed.as_ref()?.state;
        (state.time() == self.header.from).then_some(&state.past)
    }

    /// A profile that begins with its past, if the state has that and it still fits the resource.
    pub(super) fn with_past(&self, profile: Profile<'_>) -> Option<Box<dyn Segments>> {
        let saved = self.past()?.profiles.get(&profile.resource().name)?.iter();
        let saved: Vec<_> =
            saved.map(|(start, kept)| (Duration::from_micros(*start), kept.value())).collect();
        profile.stored()?.preceded_by(&saved).ok()
    }

    /// Outside events depend on no run, so their past also serves results that do not adjoin it.
    pub(super) fn saved_events(&self, name: &str) -> Option<EventLog> {
        let PastEvents { from, list } = self.chain.resumed.as_ref()?.state.past.events.get(name)?;
        let time = |micros: &i64| Duration::from_micros(*micros);
        let events = list.iter().map(|(start, end, data)| (time(start), time(end), data.value()));
        Some(EventLog { from: time(from), events: events.collect() })
    }

    pub(super) fn spans_known_from(&self, directive_type: usize) -> Duration {
        self.past_activities().known_from.get(&directive_type).copied().unwrap_or(self.header.from)
    }

    /// Their indices follow those of the results' own.
    pub(super) fn past_spans(&self) -> impl Iterator<Item = Span<'_>> {
        let places = 0..self.past_span_data().len();
        places.map(|place| Span { results: self, index: self.spans.len() + place })
    }

    pub(super) fn past_span_data(&self) -> &[SpanData] {
        &self.past_activities().spans
    }

    fn past_activities(&self) -> &PastActivities {
        self.chain.activities.get_or_init(|| {
            let (Some(past), model) = (self.past(), &*self.blueprint.model_type) else {
                return PastActivities::default();
            };
            let mut activities = PastActivities::default();
            let mut known_from = past.known_from.clone();
            for span in &past.spans {
                match state::typed(model, &span.activity_type, &span.arguments) {
                    Ok((directive_type, arguments)) => activities.spans.push(SpanData::past(
                        directive_type,
                        Duration::from_micros(span.start)..Duration::from_micros(span.end),
                        arguments,
                        span.is_root,
                        span.directive.filter(|_| self.chain.is_same_plan),
                    )),
                    // Its type has changed, so the past of that type is no longer known in full.
                    Err(_) => _ = known_from.remove(&span.activity_type),
                }
            }
            let typed = known_from.iter().filter_map(|(name, from)| {
                Some((model.directive_type(name)?.0, Duration::from_micros(*from)))
            });
            activities.known_from = typed.collect();
            activities
        })
    }

    /// What a state that is saved at the end of these results must keep for rules and goals.
    pub(crate) fn past_for_rules(&self) -> Past {
        let keep = |checker: &Checker<'_>, history: &Recorded<'_>| {
            // A rule that panics fails its check, and has told nothing of what it reads.
            let constraints = self.blueprint.model_type.constraints().iter();
            let needs: Vec<_> =
                constraints.filter_map(|each| panics::catch(|| checker.needs(each)).ok()).collect();
            let mut past = Past::default();
            keep_profiles(history, &needs, &mut past);
            keep_events(history, &needs, &mut past);
            self.keep_spans(history, &needs, &mut past);
            past
        };
        let for_rules = self.with_checker(View::Whole, keep).unwrap_or_default();
        Past { children: self.latest_children(), ..for_rules }
    }

    /// A state lists the directives anyway, and goals count other activities too.
    fn latest_children(&self) -> Vec<PastSpan> {
        let save = *self.window().end();
        let mut counts = FxHashMap::<&str, usize>::default();
        let mut has_room = |activity_type| {
            let count = counts.entry(activity_type).or_default();
            *count += 1;
            *count <= KEPT_OF_A_TYPE
        };
        let mut children = Vec::new();
        for span in (0..self.spans.len()).rev().map(|index| Span { results: self, index }) {
            let end = span.end().filter(|end| *end < save && span.directive().is_none());
            children
                .extend(end.filter(|_| has_room(span.activity_type())).map(|end| kept(span, end)));
        }
        let earlier = self.past().into_iter().flat_map(|past| past.children.iter().rev());
        children.extend(earlier.filter(|child| has_room(&child.activity_type)).cloned());
        children.reverse();
        children
    }

    fn keep_spans(&self, history: &Recorded<'_>, needs: &[Needs], past: &mut Past) {
        let wanted = earliest(needs, |needs| &needs.directive_types);
        for (&directive_type, &from) in &wanted {
            let name = self.header.catalog.activities[directive_type].name.clone();
            let from = from.max(history.spans_known_from(directive_type));
            past.known_from.insert(name, from.as_micros());
        }
        let roots_from = needs.iter().map(|needs| needs.roots_from).min();
        for span in history.all_spans() {
            // One that ends at the save or later is running in the state itself.
            let Some(end) = span.end().filter(|end| *end < history.end()) else { continue };
            let as_root = roots_from.filter(|_| span.is_root());
            let as_typed = wanted.get(&span.directive_type()).copied();
            if as_root.into_iter().chain(as_typed).any(|from| end >= from) {
                past.spans.push(kept(span, end));
            }
        }
    }
}

fn kept(span: Span<'_>, end: Duration) -> PastSpan {
    PastSpan {
        activity_type: span.activity_type().into(),
        start: span.start().as_micros(),
        end: end.as_micros(),
        arguments: Kept::of(span.arguments()),
        is_root: span.is_root(),
        directive: span.root_directive(),
    }
}

fn keep_profiles(history: &Recorded<'_>, needs: &[Needs], past: &mut Past) {
    for (node, from) in earliest(needs, |needs| &needs.nodes) {
        let (resource, segments) = history.profile(node).expect("a rule has read it");
        let start = |index| segments.segment(index).0;
        let end = (0..segments.len()).rfind(|index| start(*index) < history.end());
        let first = (0..segments.len()).rfind(|index| start(*index) <= from).unwrap_or(0);
        let kept = (first..end.map_or(0, |last| last + 1))
            .map(|index| (start(index).as_micros(), Kept::of(&segments.saved(index))));
        past.profiles.insert(resource.name.clone(), kept.collect());
    }
}

/// Every rule's log spans the save, so one has all that is wanted before it, and one all after it.
fn keep_events(history: &Recorded<'_>, needs: &[Needs], past: &mut Past) {
    let mut logs = FxHashMap::<_, Vec<&EventLog>>::default();
    for (node, log) in needs.iter().flat_map(|needs| &needs.events) {
        logs.entry(*node).or_default().push(log);
    }
    for (node, logs) in logs {
        let Some(name) = history.name(node) else { continue };
        let split = |log: &EventLog| log.events.partition_point(|event| event.0 < history.end());
        let earliest = logs.iter().min_by_key(|log| log.from).expect("there is a log");
        let later = logs.iter().map(|log| &log.events[split(log)..]).max_by_key(|it| it.len());
        let events = earliest.events[..split(earliest)].iter().chain(later.unwrap_or_default());
        let list =
            events.map(|(start, end, data)| (start.as_micros(), end.as_micros(), Kept::of(data)));
        let kept = PastEvents { from: earliest.from.as_micros(), list: list.collect() };
        past.events.insert(name.into(), kept);
    }
}

/// For each thing that some rule reads, the earliest time from which one needs it.
fn earliest<T: Copy + Eq + std::hash::Hash>(
    needs: &[Needs],
    read: impl Fn(&Needs) -> &Vec<T>,
) -> FxHashMap<T, Duration> {
    let mut earliest = FxHashMap::default();
    for needs in needs {
        for thing in read(needs) {
            let from: &mut Duration = earliest.entry(*thing).or_insert(needs.from);
            *from = needs.from.min(*from);
        }
    }
    earliest
}
