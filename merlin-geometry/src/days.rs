//! Cuts time into days, so that what is worked out for a date is the same wherever a run starts.

mod shelf;

use std::cell::RefCell;
use std::mem;
use std::ops::{Range, RangeInclusive};

use merlin_core::prelude::*;
use merlin_core::value::ValueMapper;
use shelf::Shelf;

use crate::error::{GeometryError, Result};
use crate::time::{DAY, Micros, TimeScale, timestamp};

const DAY_MICROS: Micros = 86_400_000_000;

/// Light time stretches the time for which a segment lasts, but by less than this allows.
pub(crate) const SHORT_OF_A_SEAM: f64 = 0.999;

/// One day of UTC. Leap seconds fall between days, so within one, ephemeris time runs evenly.
#[derive(Clone, Copy)]
pub(crate) struct Day {
    pub(crate) start: Micros,
    first: f64,
    rate: f64,
}

impl Day {
    fn start_of(date: Micros) -> Micros {
        date - date.rem_euclid(DAY_MICROS)
    }

    pub(crate) fn containing(date: Micros, scale: &TimeScale) -> Self {
        let start = Self::start_of(date);
        let [first, last] =
            [start, start + DAY_MICROS].map(|it| scale.ephemeris_time(timestamp(it)));
        let drift = last - first - DAY;
        Self { start, first, rate: 1.0 + (drift - drift.round()) / DAY }
    }

    pub(crate) fn end(self) -> Micros {
        self.start + DAY_MICROS
    }

    pub(crate) fn seconds(self, date: Micros) -> f64 {
        (date - self.start) as f64 * 1e-6
    }

    pub(crate) fn date(self, seconds: f64) -> Micros {
        self.start + (seconds * 1e6 + 0.5) as Micros
    }

    #[inline]
    pub(crate) fn ephemeris_time(self, seconds: f64) -> f64 {
        self.first + seconds * self.rate
    }
}

/// Something that can be worked out a day at a time, as a list of entries.
pub(crate) trait Daily {
    type Entry: Clone;

    fn scale(&self) -> &TimeScale;

    /// Whether there is an answer at an ephemeris time, and for how many seconds there surely is one.
    fn lasts(&self, time: f64) -> Result<f64>;

    /// Adds the entries for dates that all have an answer. The first is for the first date.
    fn fill(
        &self,
        day: Day,
        dates: RangeInclusive<Micros>,
        entries: &mut Entries<Self::Entry>,
    ) -> Result<()>;
}

/// Each entry holds from its date until the next. An error stands for the lack of an answer.
pub(crate) type Entries<T> = Vec<(Micros, Result<T>)>;

/// How far on to look next, when something stays as it is for this many seconds.
fn stride(seconds: f64) -> Micros {
    ((seconds.min(f64::MAX) * SHORT_OF_A_SEAM * 1e6) as Micros).max(1)
}

fn entries<D: Daily>(daily: &D, day: Day, entries: &mut Entries<D::Entry>) {
    entries.clear();
    let fill = |dates: RangeInclusive<Micros>, entries: &mut Entries<D::Entry>| {
        let (start, before) = (*dates.start(), entries.len());
        if let Err(error) = daily.fill(day, dates, entries) {
            entries.truncate(before);
            entries.push((start, Err(error)));
        }
    };
    let (mut date, mut covered_from) = (day.start, None);
    while date <= day.end() {
        let lasts = match daily.lasts(day.ephemeris_time(day.seconds(date))) {
            Ok(lasts) => {
                covered_from.get_or_insert(date);
                lasts
            }
            Err(error) => {
                if let Some(start) = covered_from.take() {
                    fill(start..=date - 1, entries);
                }
                let lasts = error.lasts();
                entries.push((date, Err(error)));
                lasts
            }
        };
        date = date.saturating_add(stride(lasts));
    }
    if let Some(start) = covered_from {
        fill(start..=day.end(), entries);
    }
    // The next midnight was only needed to close the day.
    entries.truncate(entries.partition_point(|entry| entry.0 < day.end()));
}

/// Fails unless the kernels cover all of these dates.
pub(crate) fn require(daily: &impl Daily, dates: &RangeInclusive<Timestamp>) -> Result<()> {
    let (mut date, last) = (dates.start().as_microsecond(), dates.end().as_microsecond());
    loop {
        let lasts =
            daily.lasts(daily.scale().ephemeris_time(timestamp(date))).map_err(|cause| {
                let (start, end) = (dates.start(), dates.end());
                GeometryError::new(format_args!(
                    "there is no geometry for all of {start} to {end}: {cause}"
                ))
            })?;
        if date >= last {
            return Ok(());
        }
        date = date.saturating_add(stride(lasts)).min(last);
    }
}

/// Looks entries up by date.
///
/// A plain run only goes forwards, and needs one day at a time. A re-simulation goes over the same
/// days again and again, so they are kept from the first step back on.
pub(crate) struct Diary<D: Daily> {
    daily: D,
    dates: Range<Micros>,
    entries: Entries<D::Entry>,
    latest: usize,
    shelf: Option<Shelf<D::Entry>>,
}

impl<D: Daily> Diary<D> {
    pub(crate) fn new(daily: D) -> Self {
        Self { daily, dates: Micros::MIN..Micros::MIN, entries: Vec::new(), latest: 0, shelf: None }
    }

    fn turn_to(&mut self, date: Micros) {
        if date < self.dates.start {
            self.shelf.get_or_insert_with(Shelf::new);
        }
        let start = Day::start_of(date);
        let kept = self.shelf.as_mut().and_then(|shelf| {
            let kept = shelf.take(start);
            shelf.put(self.dates.start, mem::take(&mut self.entries));
            kept
        });
        match kept {
            Some(kept) => self.entries = kept,
            None => {
                entries(&self.daily, Day::containing(date, self.daily.scale()), &mut self.entries)
            }
        }
        (self.dates, self.latest) = (start..start + DAY_MICROS, 0);
    }

    /// The entry that holds at a date, and the date at which the next may begin.
    #[inline]
    pub(crate) fn at(&mut self, date: Micros) -> (&Result<D::Entry>, Micros) {
        if !self.dates.contains(&date) {
            self.turn_to(date);
        }
        if date < self.entries[self.latest].0 {
            self.latest = self.entries.partition_point(|entry| entry.0 <= date) - 1;
        }
        while self.entries.get(self.latest + 1).is_some_and(|next| next.0 <= date) {
            self.latest += 1;
        }
        let until = self.entries.get(self.latest + 1).map_or(self.dates.end, |next| next.0);
        (&self.entries[self.latest].1, until)
    }
}

/// A resource whose values are what `show` makes of the entries.
///
/// A model that is built only to be described has a window of no length, whose date means nothing.
/// If the kernels do not cover it, the resource shows `unknown` at just that instant.
#[track_caller]
pub(crate) fn resource<D: Daily + 'static, T: ValueMapper>(
    daily: D,
    model: &Builder,
    unknown: T,
    show: impl Fn(&D::Entry) -> T + 'static,
) -> Result<Discrete<T>> {
    let window = model.window();
    let idle = (window.start() == window.end()).then(|| *window.start());
    if idle.is_none() {
        require(&daily, &window)?;
    }
    // Only a cache: its content follows from the date alone.
    let diary = RefCell::new(Diary::new(daily));
    Ok(Discrete::of_date(move |date| match diary.borrow_mut().at(date.as_microsecond()) {
        (Ok(entry), until) => (show(entry), timestamp(until)),
        (Err(_), _) if idle == Some(date) => {
            (unknown.clone(), timestamp(date.as_microsecond() + 1))
        }
        (Err(error), _) => error.halt(),
    }))
}
