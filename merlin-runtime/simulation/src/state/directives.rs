//! Fits a plan to what a saved state has already run.
//!
//! The plan may be the one that was saved, edited from the save time on, or the next one. One rule
//! covers both: where the plan overlaps the time already run, it must say what was run.

use merlin_core::protocol::ModelType;
use merlin_core::time::{Duration, Timestamp};
use merlin_core::value::AnyValue;
use rustc_hash::FxHashMap;

use super::format::{self, Kept, State};
use super::pending::StandIns;
use crate::plan::shifted;
use merlin_engine::{Entry, EntryId, Start};

/// How many inherited directives are named in a run's notes.
const MOST_NAMED: usize = 20;

const BEFORE_THE_RUN: Start = Start::At(Duration::from_micros(-1));

impl State {
    pub(crate) fn epoch(&self) -> Timestamp {
        Timestamp::from_microsecond(self.epoch).expect("it was checked on reading")
    }

    pub(crate) fn time(&self) -> Duration {
        Duration::from_micros(self.time)
    }

    /// Whether a plan with this start is the next one, and not the saved one taken up again.
    pub(crate) fn is_next_plan(&self, start: Timestamp) -> bool {
        start >= self.date(self.time())
    }

    pub(crate) fn check_model(&self, model: &dyn ModelType) -> Result<(), String> {
        match self.model == model.name() {
            true => Ok(()),
            false => {
                Err(format!("it was saved by the model `{}`, not `{}`", self.model, model.name()))
            }
        }
    }

    /// When the window of the run that was saved began.
    pub(crate) fn window_start(&self) -> Timestamp {
        self.date(Duration::from_micros(self.plan_start))
    }

    /// The ids of the directives that it holds, or of those that have not started.
    pub(crate) fn directive_ids(&self, only_pending: bool) -> impl Iterator<Item = i64> {
        let wanted =
            self.directives.iter().filter(move |it| !only_pending || self.started(it).is_none());
        wanted.map(|directive| directive.id)
    }

    /// The ids that begin a new generation if the next plan uses any of them again.
    pub(crate) fn spent_ids(&self) -> impl Iterator<Item = i64> {
        let latest = self.directives.iter().filter(|it| it.generation == self.generation);
        latest.filter(|it| self.started(it).is_some()).map(|directive| directive.id)
    }

    pub(crate) fn date(&self, time: Duration) -> Timestamp {
        merlin_engine::stream::date(self.epoch(), time)
    }

    /// When a saved directive started, if it has.
    pub(super) fn started(&self, directive: &format::Directive) -> Option<Duration> {
        match directive.start {
            format::Start::At(start) if start < self.time => Some(Duration::from_micros(start)),
            _ => None,
        }
    }
}

/// An activity of a saved state, as its type is now.
pub(crate) fn typed(
    model: &dyn ModelType,
    name: &str,
    arguments: &Kept,
) -> Result<(u32, Box<dyn AnyValue>), String> {
    let missing = || format!("the model no longer has the activity type `{name}`");
    let (index, kind) = model.directive_type(name).ok_or_else(missing)?;
    let arguments = kind.input().restore(&arguments.value());
    Ok((
        index as u32,
        arguments.map_err(|error| {
            format!("the saved arguments of `{name}` no longer fit it: {error}")
        })?,
    ))
}

/// How a plan goes on from a state.
#[derive(Default)]
pub(crate) struct Reconciled {
    /// The entry of each saved directive that has one.
    pub(crate) places: Vec<Option<usize>>,
    /// That of the plan's own directives.
    pub(crate) generation: u32,
    /// How the next plan differs from a plain continuation.
    pub(crate) notes: Vec<String>,
}

/// Moves the plan's `entries` to the state's time, in which the plan starts at `plan_start`, and
/// adds those that the state brings along.
pub(crate) fn reconcile(
    state: &State,
    model: &dyn ModelType,
    (plan_start, horizon): (Duration, Duration),
    entries: &mut Vec<Entry>,
    mut switched_off: Vec<(usize, Entry)>,
) -> Result<Reconciled, Vec<String>> {
    let saved_at = state.date(state.time());
    state.check_model(model).map_err(|problem| vec![problem])?;
    if plan_start.as_micros() < state.plan_start {
        let known = state.window_start();
        return Err(vec![format!(
            "the plan starts at {}, before the one that was saved ({known})",
            state.date(plan_start)
        )]);
    }
    if horizon < state.time() {
        return Err(vec![format!(
            "the run would end at {}, before the save at {saved_at}",
            state.date(horizon)
        )]);
    }
    if horizon == state.time() && horizon > plan_start {
        return Err(vec![format!(
            "it was saved at {saved_at}, where this run would end, so nothing is left to simulate; \
             resume the next plan from it, or this one from an earlier state"
        )]);
    }
    let is_next_plan = state.is_next_plan(state.date(plan_start));
    let (mut notes, mut problems) = (Vec::new(), Vec::new());
    if plan_start > state.time() {
        let start = state.date(plan_start);
        notes.push(format!("no plan covers the time from the save at {saved_at} to {start}"));
    }
    if let Some((id, start)) = state.upcoming.filter(|(_, start)| *start < plan_start.as_micros()) {
        return Err(vec![format!(
            "it was saved at {saved_at} and this run's window starts at {}, which would skip directive {id} \
             of the saved plan, at {}; first resume that plan up to there",
            state.date(plan_start),
            state.date(Duration::from_micros(start)),
        )]);
    }
    for entry in entries.iter_mut().chain(switched_off.iter_mut().map(|(_, entry)| entry)) {
        entry.start = shifted(entry.start, plan_start);
    }

    let mut places = match_saved(state, model, entries);
    let mut has_run = vec![false; entries.len()];
    for (saved, place) in state.directives.iter().zip(&mut places) {
        let Some(started) = state.started(saved) else { continue };
        // Anchors come first, so the end that this counts from is known by now.
        place.take_if(|place| time_of(entries, *place) != Some(started));
        match *place {
            Some(place) => {
                has_run[place] = true;
                entries[place].end = saved.end.map(Duration::from_micros);
            }
            None if started >= plan_start && !saved.carried => problems.push(format!(
                "directive {} ({}) started at {}, before the save at {saved_at}, and has been changed or removed; \
                 a plan must agree with what was run, id for id, or start no earlier than the save",
                saved.id,
                saved.activity_type,
                state.date(started),
            )),
            None => {}
        }
    }
    for place in (0..entries.len()).filter(|place| !has_run[*place]) {
        match time_of(entries, place) {
            Some(start) if (state.time()..plan_start).contains(&start) => problems.push(format!(
                "directive {} starts at {}, between the save and the window; a resumed run starts at the save",
                entries[place].id,
                state.date(start),
            )),
            Some(start) if start < plan_start => entries[place].start = BEFORE_THE_RUN,
            Some(start) if start < state.time() => problems.push(format!(
                "directive {} starts at {}, before the save at {saved_at}, and was not run as it now stands",
                entries[place].id,
                state.date(start),
            )),
            _ => {}
        }
    }
    let own = entries.iter().enumerate().chain(switched_off.iter().map(|(place, it)| (*place, it)));
    let known = |start| time_at(entries, start).map_or(start, Start::At);
    let stand_ins = StandIns::new(state, own.map(|(place, it)| (place, it, known(it.start))));
    match carry(state, model, is_next_plan, &stand_ins, entries, &mut places) {
        Ok(inherited) => notes.extend(inherited),
        Err(problem) => problems.push(problem),
    }
    let generation = set_generations(state, is_next_plan, entries, &places);
    if problems.is_empty() { Ok(Reconciled { places, generation, notes }) } else { Err(problems) }
}

/// A directive that reuses an id must not pass for the earlier one in a pool, or draw its random
/// numbers again. While no id is reused, a chain of plans draws what one long plan would.
fn set_generations(
    state: &State,
    is_next_plan: bool,
    entries: &mut [Entry],
    places: &[Option<usize>],
) -> u32 {
    let saved = || state.directives.iter().zip(places.iter().copied());
    let earlier: FxHashMap<_, _> = saved()
        .filter(|(saved, _)| {
            saved.generation == state.generation && (is_next_plan || saved.carried)
        })
        .map(|(saved, place)| (saved.id, place))
        .collect();
    let reuses = |(place, entry): (usize, &Entry)| {
        !entry.carried && earlier.get(&entry.id).is_some_and(|own| *own != Some(place))
    };
    let generation = state.generation + u32::from(entries.iter().enumerate().any(reuses));
    entries.iter_mut().for_each(|entry| entry.generation = generation);
    for (saved, place) in saved() {
        if let Some(place) = place.filter(|place| entries[*place].id == saved.id) {
            entries[place].generation = saved.generation;
        }
    }
    generation
}

fn time_of(entries: &[Entry], place: usize) -> Option<Duration> {
    time_at(entries, entries[place].start)
}

fn time_at(entries: &[Entry], start: Start) -> Option<Duration> {
    match start {
        Start::At(time) => Some(time),
        Start::AfterEnd { anchor, offset } => {
            Some(entries[anchor.index()].end?.saturating_add(offset))
        }
        Start::Never => None,
    }
}

/// For each saved directive, the plan's with the same id, type and arguments.
fn match_saved(state: &State, model: &dyn ModelType, entries: &[Entry]) -> Vec<Option<usize>> {
    let by_id: FxHashMap<_, _> =
        entries.iter().enumerate().map(|(place, entry)| (entry.id, place)).collect();
    let matches = state.directives.iter().map(|saved| {
        let place = *by_id.get(&saved.id).filter(|_| !saved.carried)?;
        let entry = &entries[place];
        let kind = model.directive_types().get(entry.directive_type as usize)?;
        if kind.name() == saved.activity_type && saved.arguments.spells(&*entry.arguments) {
            return Some(place);
        }
        // Reading the saved arguments again fills in any parameter that the type has gained.
        let (kind, arguments) = typed(model, &saved.activity_type, &saved.arguments.kept()).ok()?;
        (kind == entry.directive_type && Kept::of(&*arguments) == Kept::of(&*entry.arguments))
            .then_some(place)
    });
    matches.collect()
}

/// Adds the directives that the plan does not have but that are running, or are still to start.
/// Gives notes on the latter.
fn carry(
    state: &State,
    model: &dyn ModelType,
    is_next_plan: bool,
    stand_ins: &StandIns,
    entries: &mut Vec<Entry>,
    places: &mut [Option<usize>],
) -> Result<Vec<String>, String> {
    let mut notes = Vec::new();
    for (index, saved) in state.directives.iter().enumerate() {
        let has_started = state.started(saved).is_some();
        let is_wanted = match has_started {
            true => saved.end.is_none() && places[index].is_none(),
            false => is_next_plan || saved.carried,
        };
        if !is_wanted {
            continue;
        }
        // Ids begin anew in another plan, so they say nothing about which directive is which.
        places[index] = None;
        let start = match saved.start {
            format::Start::At(start) => Start::At(Duration::from_micros(start)),
            format::Start::AfterEnd { anchor, offset } => match places[anchor] {
                Some(anchor) => Start::AfterEnd {
                    anchor: EntryId::new(anchor),
                    offset: Duration::from_micros(offset),
                },
                None => continue,
            },
        };
        let (kind, arguments) = typed(model, &saved.activity_type, &saved.arguments.kept())?;
        let stand_in = stand_ins.find(kind, &*arguments, start);
        if !has_started {
            notes.push(inheritance_note(state, saved, stand_in.map(|place| &entries[place])));
        }
        places[index] = match stand_in {
            Some(place) => (entries[place].start != Start::Never).then_some(place),
            None => {
                entries
                    .push(Entry { carried: true, ..Entry::new(saved.id, kind, arguments, start) });
                Some(entries.len() - 1)
            }
        };
    }
    if notes.len() > MOST_NAMED + 1 {
        let more = notes.drain(MOST_NAMED..).count();
        notes.push(format!(
            "{more} more directives are pending in the state; `state` lists them all"
        ));
    }
    Ok(notes)
}

fn inheritance_note(state: &State, saved: &format::Directive, stand_in: Option<&Entry>) -> String {
    let start = state.as_pending(saved).start.worded(|date| date.to_string());
    let inherited = format!("{} {start}", saved.activity_type);
    match stand_in {
        None => format!(
            "{inherited} is inherited from an earlier plan, where it was directive {}",
            saved.id
        ),
        Some(Entry { id, start: Start::Never, .. }) => format!(
            "directive {id} switches off the inherited {inherited}, and whatever is anchored to its end"
        ),
        Some(Entry { id, .. }) => {
            format!("directive {id} takes the place of the inherited {inherited}")
        }
    }
}
