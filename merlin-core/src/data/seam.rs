//! Events across a save: before it as the state has kept them, and from it on by the present file.

use rustc_hash::FxHashMap;

use super::coverage::{Calendar, Micros, timestamp};
use super::timetable::{Event, Timetable};
use crate::protocol::EventLog;
use crate::time::Timestamp;
use crate::value::{Value, ValueMapper};

/// The events up to a save, and those that are under way at it.
pub(super) struct Seam<T: ValueMapper> {
    pub(super) save: Micros,
    /// Nothing is known of the time before this.
    pub(super) known_from: Micros,
    timetable: Timetable<T>,
    /// Whether the present file gives those that start after the save.
    goes_on: bool,
}

impl<T: ValueMapper> Seam<T> {
    /// Without a `present` file, these are the events as the saved run knew them.
    pub(super) fn new(
        calendar: Calendar,
        save: Micros,
        log: Option<EventLog>,
        present: Option<&Timetable<T>>,
    ) -> Self {
        // If the type of the data has changed, the past is unknown.
        let saved = log.and_then(|log| decoded(calendar, &log));
        let knows_the_past = saved.is_some();
        let (known_from, mut events) = saved.unwrap_or((save, Vec::new()));
        if let Some(present) = present {
            events.retain(|event| event.first() < save);
            join(&mut events, present.during(save, save), timestamp(save), knows_the_past);
        }
        Self { save, known_from, timetable: Timetable::new(events), goes_on: present.is_some() }
    }

    /// Those that are under way at any time from `first` to `last`, in order.
    pub(super) fn during<'a>(
        &'a self,
        present: &'a Timetable<T>,
        first: Micros,
        last: Micros,
    ) -> Vec<&'a Event<T>> {
        let mut found = self.timetable.during(first, last);
        if self.goes_on && last > self.save {
            let later = present.during(first.max(self.save), last).into_iter();
            found.extend(later.filter(|event| event.first() > self.save));
        }
        found
    }
}

fn decoded<T: ValueMapper>(calendar: Calendar, log: &EventLog) -> Option<(Micros, Vec<Event<T>>)> {
    let events = log.events.iter().map(|(start, end, data)| {
        let [start, end] = [start, end].map(|time| timestamp(calendar.exact_date(*time)));
        Some(Event { start, end, data: T::decode(data).ok()? })
    });
    Some((calendar.exact_date(log.from), events.collect::<Option<_>>()?))
}

/// Ends the `saved` events at the save, but for those that go on as one of the `current`, and adds
/// the rest of these.
fn join<T: ValueMapper>(
    saved: &mut Vec<Event<T>>,
    mut current: Vec<&Event<T>>,
    save: Timestamp,
    knows_the_past: bool,
) {
    let mut open: Vec<_> = (0..saved.len()).filter(|place| saved[*place].end >= save).collect();
    // The new file may have moved a start, or cut it off at the save, so at last the data will do.
    for by_start in [true, false] {
        let key = |event: &Event<T>| {
            (by_start.then_some(event.start), Value::of(&event.data).to_string())
        };
        let mut waiting = FxHashMap::<_, Vec<usize>>::default();
        for place in open.into_iter().rev().filter(|place| by_start || saved[*place].end > save) {
            waiting.entry(key(&saved[place])).or_default().push(place);
        }
        current.retain(|event| {
            let place = waiting.get_mut(&key(event)).and_then(Vec::pop);
            place.inspect(|place| saved[*place].end = event.end).is_none()
        });
        open = waiting.into_values().flatten().collect();
        open.sort_unstable();
    }
    open.into_iter().for_each(|place| saved[place].end = save);
    saved.extend(current.into_iter().map(|event| {
        let start = if knows_the_past { save } else { event.start };
        Event { start, ..event.clone() }
    }));
}
