//! Stretches of time from outside, for the model and for constraints.

use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use super::DataError;
use super::coverage::{Coverage, Micros, timestamp};
use super::seam::Seam;
use super::timetable::{Event, Timetable};
use crate::actions::{delay, spawn_future, wait_until};
use crate::activity::Outcome;
use crate::builder::Builder;
use crate::building;
use crate::constraints::{Interval, Run, Windows};
use crate::node::ask;
use crate::protocol::{EventLog, Model};
use crate::resources::{Discrete, Handle};
use crate::scope::Instance;
use crate::scope::layout::joined;
use crate::time::{Duration, Timestamp};
use crate::value::{Value, ValueMapper};

/// Stretches of time that may overlap, such as station passes, each with a `T`. Clones are cheap.
///
/// The results hold how many are under way. Needing them outside the time that their file covers
/// halts the run.
#[derive(Clone)]
pub struct Events<T: ValueMapper> {
    timetable: Arc<Timetable<T>>,
    coverage: Rc<Coverage>,
    count: Discrete<usize>,
    active: Discrete<bool>,
    starting: Discrete<bool>,
}

impl<T: ValueMapper> Events<T> {
    #[track_caller]
    pub(super) fn declare(
        name: &str,
        timetable: Arc<Timetable<T>>,
        coverage: Rc<Coverage>,
    ) -> Self {
        let count = follow(&timetable, &coverage, Timetable::count_at).recorded(name);
        let listed = timetable.clone();
        let list: EventList = Box::new(move || listed.events.iter().map(Event::untyped).collect());
        building::with(|building| {
            let name = joined(&building.parts.path, name);
            building.parts.event_lists.push((name, Box::new(list)));
        });
        let starting =
            follow(&timetable, &coverage, |timetable, date| match timetable.starting_at(date) {
                [] => (false, timetable.first_after(date).map(Event::first)),
                _ => (true, Some(date + 1)),
            });
        Self { timetable, coverage, count, active: count.map(|count| count > 0), starting }
    }

    /// How many are under way. This is the resource that is recorded.
    pub fn count(&self) -> Discrete<usize> {
        self.count
    }

    /// Whether any is under way.
    pub fn active(&self) -> Discrete<bool> {
        self.active
    }

    /// Whether any starts at this very instant.
    pub fn starting(&self) -> Discrete<bool> {
        self.starting
    }

    /// Those that are under way, in the order of their starts, for a task.
    #[track_caller]
    pub fn current(&self) -> Vec<Event<T>> {
        self.answer(|date| self.timetable.during(date, date).into_iter().cloned().collect())
    }

    /// The first that starts after now, for a task. It is an error if the file does not reach one.
    #[track_caller]
    pub fn upcoming(&self) -> Result<Event<T>, DataError> {
        let (date, next) = self.answer(|date| (date, self.timetable.first_after(date).cloned()));
        next.ok_or_else(|| self.coverage.lack(&format!("for an event after {}", timestamp(date))))
    }

    /// Adds a resource that is a function of those under way, such as the best data rate.
    #[track_caller]
    pub fn map<V: ValueMapper>(&self, value: impl Fn(&[&Event<T>]) -> V + 'static) -> Discrete<V> {
        follow(&self.timetable, &self.coverage, move |timetable, date| {
            (value(&timetable.during(date, date)), timetable.count_at(date).1)
        })
    }

    /// Adds those that `keep` accepts, such as the passes of one station, recorded under `name`.
    #[track_caller]
    pub fn filter(&self, name: impl AsRef<str>, keep: impl Fn(&Event<T>) -> bool) -> Self {
        let kept = self.timetable.events.iter().filter(|event| keep(event)).cloned().collect();
        Self::declare(name.as_ref(), Timetable::new(kept).into(), self.coverage.clone())
    }

    /// A saved task keeps the answer, so it is rebuilt as it was even if the file has changed.
    #[track_caller]
    fn answer<V: ValueMapper>(&self, question: impl Fn(Micros) -> V) -> V {
        ask(self.count.id(), |query| question(self.coverage.date(query.now())))
    }
}

type EventList = Box<dyn Fn() -> Vec<Event<Value>>>;

impl Event<Value> {
    /// A driver's way to the outside events of a built model: the name of each set, with a function
    /// that lists it in the order of the starts.
    pub fn sets(model: &Model) -> impl Iterator<Item = (&str, impl Fn() -> Vec<Self>)> {
        let lists = model.downcast_ref::<Instance>().into_iter().flat_map(|it| &it.event_lists);
        lists.filter_map(|(name, list)| Some((name.as_str(), list.downcast_ref::<EventList>()?)))
    }
}

/// A resource that `look_up` gives for each date, with the date of its next change.
#[track_caller]
fn follow<T: ValueMapper, V: ValueMapper>(
    timetable: &Arc<Timetable<T>>,
    coverage: &Rc<Coverage>,
    look_up: impl Fn(&Timetable<T>, Micros) -> (V, Option<Micros>) + 'static,
) -> Discrete<V> {
    let (timetable, coverage) = (timetable.clone(), coverage.clone());
    Discrete::expiring(move |query| {
        let (value, change) = look_up(&timetable, coverage.date(query.now()));
        (value, coverage.expiry(change))
    })
}

impl Builder {
    /// Runs `action` as each of the events starts, in a task of its own.
    ///
    /// Those that are under way when the simulation starts get theirs then.
    #[track_caller]
    pub fn on_each<T: ValueMapper, R: Outcome>(
        &mut self,
        name: impl AsRef<str>,
        events: &Events<T>,
        action: impl AsyncFn(Event<T>) -> R + 'static,
    ) {
        let (events, action) = (events.clone(), Rc::new(action));
        self.reaction(name, true, async move |is_first: bool| {
            let due = if is_first {
                events.current()
            } else {
                wait_until(events.starting).await;
                events.answer(|date| events.timetable.starting_at(date).to_vec())
            };
            for event in due {
                let action = action.clone();
                spawn_future(async move { action(event).await });
            }
            delay(Duration::MICROSECOND).await;
            Ok(false)
        });
    }
}

impl Run<'_> {
    /// When any of the events was under way. Before a save, that is by the file of that time.
    #[track_caller]
    pub fn windows<T: ValueMapper>(&self, events: &Events<T>) -> Windows {
        !self.discrete(events.count).is(0)
    }

    /// Each event that is under way at any time `during` an interval, with the time that it takes.
    /// Before a save, that is by the file of that time.
    ///
    /// The interval may reach beyond the run. If it reaches beyond the file, this panics, and so the
    /// constraint is reported as not checked.
    pub fn events<T: ValueMapper>(
        &self,
        events: &Events<T>,
        during: impl Into<Interval>,
    ) -> Vec<(Interval, T)> {
        let (during, calendar): (Interval, _) = (during.into(), events.coverage.calendar);
        let node = events.count.id().expect("it is derived");
        let seam = self.resumed_at().map(|save| {
            let present = (!self.is_in_retrospect()).then_some(&*events.timetable);
            self.with_saved_events(node, |log| {
                Seam::new(calendar, calendar.exact_date(save), log, present)
            })
        });
        let known = Known { events: events.clone(), seam };
        known.require(self, during);
        let found = known.between(during.start(), during.end()).filter_map(|(start, end, data)| {
            let taken: Interval =
                if start == end { (start..=end).into() } else { (start..end).into() };
            (!taken.intersection(during).is_empty()).then(|| (taken, data.clone()))
        });
        let found = found.collect();
        self.note_events(node, during, move |from, until| known.log(from, until));
        found
    }
}

/// The events as the rules of one run see them.
struct Known<T: ValueMapper> {
    events: Events<T>,
    seam: Option<Rc<Seam<T>>>,
}

impl<T: ValueMapper> Known<T> {
    /// Sees to it that a rule is not checked if it asks about a time that is not known.
    fn require(&self, run: &Run<'_>, during: Interval) {
        let (coverage, calendar) = (&self.events.coverage, self.events.coverage.calendar);
        let [mut first, last] = [during.start(), during.end()].map(|it| calendar.exact_date(it));
        if let Some(seam) = &self.seam {
            if first < seam.known_from {
                // Only simulated time can be listed as not checked.
                if during.start() < run.scope().start() {
                    let date = timestamp(first);
                    coverage.error(format!("the saved state lacks its events at {date}")).halt();
                }
                let unknown = during.start()..calendar.time(seam.known_from);
                run.note_unknown(during.intersection(unknown.into()));
            }
            if last < seam.save || run.is_in_retrospect() {
                return;
            }
            first = first.max(seam.save);
        }
        if let Some(date) = [first, last].into_iter().find(|date| !coverage.dates.contains(date)) {
            coverage.lack(&format!("at {}", timestamp(date))).halt();
        }
    }

    fn between(
        &self,
        from: Duration,
        until: Duration,
    ) -> impl Iterator<Item = (Duration, Duration, &T)> {
        let (timetable, calendar) = (&self.events.timetable, self.events.coverage.calendar);
        let [first, last] = [from, until].map(|time| calendar.exact_date(time));
        let found = match &self.seam {
            Some(seam) => seam.during(timetable, first, last),
            None => timetable.during(first, last),
        };
        let time = move |date: Timestamp| calendar.time(date.as_microsecond());
        found.into_iter().map(move |event| (time(event.start), time(event.end), &event.data))
    }

    fn log(&self, from: Duration, until: Duration) -> EventLog {
        let coverage = &self.events.coverage;
        let known_from = self.seam.as_ref().map_or(*coverage.dates.start(), |it| it.known_from);
        let from = from.max(coverage.calendar.time(known_from));
        let events = self.between(from, until);
        let events = events.map(|(start, end, data)| (start, end, Value::of(data)));
        EventLog { from, events: events.collect() }
    }
}

impl<T: ValueMapper> fmt::Debug for Events<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Events").field(&self.count).finish()
    }
}
