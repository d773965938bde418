//! The stock goals.

use std::ops::RangeInclusive;
use std::rc::Rc;

use merlin_core::activity::ActivityType;
use merlin_core::constraints::Windows;
use merlin_core::time::Duration;
use merlin_core::value::Value;

use crate::pattern::Pattern;
use crate::stretch::{Stretch, bounded};
use crate::template::{Edge, Template};
use crate::when::When;

/// A stock goal, for a [`goal`](macro@crate::goal) function to [pursue](crate::Draft::pursue).
///
/// An activity that is already in the plan counts if it has the same type and arguments.
#[derive(Clone, Debug)]
#[must_use = "a goal does nothing until it is pursued"]
pub struct Goal {
    pub(crate) demand: Demand,
    /// A list has one for each of its items, and any other demand has one.
    pub(crate) templates: Vec<Template>,
    /// What else counts as the template does.
    pub(crate) existing: Option<Pattern>,
    pub(crate) during: Option<When>,
}

#[derive(Clone, Debug)]
pub(crate) enum Demand {
    /// `gaps` bounds the time between starts, and `first` is when a window's first is due.
    Every {
        gaps: Stretch,
        first: Option<Duration>,
    },
    Each {
        source: Source,
        starts: Option<[Point; 2]>,
        ends: Option<[Point; 2]>,
        anchor: Option<Edge>,
    },
    Amount {
        count: usize,
        total: Duration,
    },
    /// With an effort, the items compete for the highest total value.
    List {
        items: Vec<Item>,
        effort: Option<f64>,
    },
    /// A call of the function at this place among those of the file.
    Function(usize),
}

#[derive(Clone, Debug)]
pub(crate) enum Source {
    Activity(Pattern),
    Window(When),
    /// Each with its data, in the order of their starts.
    Events(Rc<[(Stretch, Value)]>),
}

/// A time, counted from an edge of the source.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Point {
    pub(crate) edge: Edge,
    pub(crate) offset: Duration,
}

/// One activity that is wanted at most once.
#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub(crate) name: Option<String>,
    /// Any one of these will do. They are in order.
    pub(crate) chances: Vec<Timing>,
    pub(crate) value: f64,
}

/// When a placement must start and end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Timing {
    pub(crate) starts: Stretch,
    pub(crate) ends: Stretch,
    /// All of a group lies in this, and not only the member to which the others apply.
    pub(crate) within: Stretch,
}

impl Timing {
    pub(crate) fn within(within: Stretch) -> Self {
        Self { starts: Stretch::ALWAYS, ends: Stretch::ALWAYS, within }
    }

    /// The times that it names, or else its window.
    pub(crate) fn focus(self) -> Stretch {
        let named = [self.starts, self.ends].into_iter().filter(|it| *it != Stretch::ALWAYS);
        named.reduce(Stretch::hull).unwrap_or(self.within)
    }
}

impl Point {
    pub(crate) fn of(self, source: Stretch) -> Duration {
        self.offset + if self.edge == Edge::Start { source.from } else { source.to }
    }
}

impl Goal {
    /// Wants the time from each start of the activity to the next to lie within `gaps`.
    ///
    /// # Panics
    /// If `gaps` is empty, or does not reach above zero.
    #[track_caller]
    pub fn every(gaps: RangeInclusive<Duration>, activity: &impl ActivityType) -> Self {
        let gaps = Stretch::from(gaps);
        assert!(!gaps.is_empty() && gaps.to > Duration::ZERO, "a recurrence needs a positive gap");
        Self::new(Demand::Every { gaps, first: None }, vec![template(activity)])
    }

    /// Wants at least this many of the activity in each of the goal's windows.
    pub fn count(count: usize, activity: &impl ActivityType) -> Self {
        Self::new(Demand::Amount { count, total: Duration::ZERO }, vec![template(activity)])
    }

    /// Wants the activity to run at least this long in each of the goal's windows.
    pub fn total(total: Duration, activity: &impl ActivityType) -> Self {
        Self::new(Demand::Amount { count: 0, total: bounded(total) }, vec![template(activity)])
    }

    /// Wants each activity to start within its range.
    pub fn starting<A: ActivityType>(
        each: impl IntoIterator<Item = (A, RangeInclusive<Duration>)>,
    ) -> Self {
        let timing = |starts| Timing { starts, ..Timing::within(Stretch::ALWAYS) };
        Self::list(each.into_iter().map(|(it, range)| (it, timing(range.into()), 1.0)), None)
    }

    /// Wants each activity to end within its range, however long it turns out to take.
    pub fn ending<A: ActivityType>(
        each: impl IntoIterator<Item = (A, RangeInclusive<Duration>)>,
    ) -> Self {
        let timing = |ends| Timing { ends, ..Timing::within(Stretch::ALWAYS) };
        Self::list(each.into_iter().map(|(it, range)| (it, timing(range.into()), 1.0)), None)
    }

    /// Wants the highest total value of requests. Each is an activity, the time that it must lie
    /// within, and its value.
    ///
    /// # Panics
    /// If a value is not a positive number.
    #[track_caller]
    pub fn requests<A: ActivityType>(
        each: impl IntoIterator<Item = (A, RangeInclusive<Duration>, f64)>,
    ) -> Self {
        let each = Vec::from_iter(each);
        let is_positive = each.iter().all(|it| it.2 > 0.0 && it.2.is_finite());
        assert!(is_positive, "the value of a request must be a positive number");
        let timed =
            each.into_iter().map(|(it, range, value)| (it, Timing::within(range.into()), value));
        Self::list(timed, Some(1.0))
    }

    /// Has another activity start as each placement ends. Such a group is placed whole or not at all.
    pub fn then(mut self, activity: &impl ActivityType) -> Self {
        let next = template(activity).members;
        self.templates.iter_mut().for_each(|template| template.members.extend(next.clone()));
        self
    }

    /// Applies the goal only in these windows. Each placement lies wholly within one of them.
    pub fn during(self, windows: &Windows) -> Self {
        Self { during: Some(When::Fixed(windows.iter().collect())), ..self }
    }

    pub(crate) fn new(demand: Demand, templates: Vec<Template>) -> Self {
        Self { demand, templates, existing: None, during: None }
    }

    fn list<A: ActivityType>(
        each: impl Iterator<Item = (A, Timing, f64)>,
        effort: Option<f64>,
    ) -> Self {
        let (templates, items) = each
            .map(|(activity, timing, value)| {
                (template(&activity), Item { name: None, chances: vec![timing], value })
            })
            .unzip();
        Self::new(Demand::List { items, effort }, templates)
    }

    /// How far around a source the results must reach to judge its need.
    pub(crate) fn margin(&self) -> Duration {
        let Demand::Each { source, starts, ends, .. } = &self.demand else { return Duration::ZERO };
        let offsets = starts.iter().chain(ends).flatten().map(|point| point.offset.abs());
        offsets.max().unwrap_or_default() + self.window_margin(source)
    }

    /// How much of the edges of some results is lost to the windows that it reads.
    pub(crate) fn window_margin(&self, source: &Source) -> Duration {
        let of_source = if let Source::Window(when) = source { Some(when) } else { None };
        of_source.into_iter().chain(&self.during).map(When::margin).max().unwrap_or_default()
    }
}

fn template<A: ActivityType>(activity: &A) -> Template {
    let arguments =
        if let Value::Struct(fields) = Value::of(activity) { fields } else { Vec::new() };
    Template::of(Pattern { activity_type: A::NAME.into(), arguments })
}
