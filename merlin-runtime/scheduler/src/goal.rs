//! The stock goals.

use std::ops::RangeInclusive;
use std::rc::Rc;

use merlin_core::activity::ActivityType;
use merlin_core::constraints::{Interval, Windows};
use merlin_core::time::Duration;
use merlin_core::value::Value;

use crate::pattern::Pattern;
use crate::stretch::{Stretch, bounded};
use crate::template::{Edge, Template};
use crate::when::When;

/// A stock goal, for a [`goal`](macro@crate::goal) function to [pursue](crate::Draft::pursue).
///
/// An activity that is already in the plan counts if it has the same type and arguments.
///
/// The other forms of a goals file are ordinary Rust here. `for_each` is [`starting`](Self::starting) or
/// [`ending`](Self::ending) over what a query finds, `all_of` pursues each goal in turn, and `any_of`
/// takes back each goal that is not satisfied:
///
/// ```
/// use merlin_core::prelude::*;
/// use merlin_runtime::scheduler::{Draft, Goal, Obstacle, goal};
/// # struct Mission { visible: Register<bool> }
/// # #[mission_model]
/// # impl Mission { fn new(model: &mut Builder) -> Self { Self { visible: model.register("visible", true) } } }
/// # #[activity_type(no_effects_on = Mission)]
/// # struct Observe;
///
/// /// Observes each time that the target rises, or else twice at any time.
/// #[goal]
/// fn observations(plan: &mut Draft<Mission>) -> Result<bool, Obstacle> {
///     let visible = plan.query(plan.window(), |it, run| run.discrete(it.visible).is(true))?;
///     let at_each_rise = Goal::starting(visible.iter().map(|it| (Observe, it.start()..=it.start())));
///     let before = plan.mark();
///     if plan.pursue(at_each_rise)? {
///         return Ok(true);
///     }
///     plan.take_back(&before);
///     plan.pursue(Goal::count(2, &Observe))
/// }
/// # fn main() {}
/// ```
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
        Self::list(each.into_iter().map(|(it, range)| (it, vec![timing(range.into())], 1.0)), None)
    }

    /// Wants each activity to end within its range, however long it turns out to take.
    pub fn ending<A: ActivityType>(
        each: impl IntoIterator<Item = (A, RangeInclusive<Duration>)>,
    ) -> Self {
        let timing = |ends| Timing { ends, ..Timing::within(Stretch::ALWAYS) };
        Self::list(each.into_iter().map(|(it, range)| (it, vec![timing(range.into())], 1.0)), None)
    }

    /// Wants the highest total value of requests. Each is an activity, the windows in one of which it
    /// must lie, and its value. The windows are ranges, as in `[start..=end]`, or those of [`Windows::iter`].
    ///
    /// # Panics
    /// If a request has no window, or its value is not a positive number.
    #[track_caller]
    pub fn requests<A: ActivityType, W: IntoIterator<Item: Into<Interval>>>(
        each: impl IntoIterator<Item = (A, W, f64)>,
    ) -> Self {
        let mut requests = Vec::new();
        for (activity, windows, value) in each {
            let mut windows =
                Vec::from_iter(windows.into_iter().map(|it| Stretch::from(it.into())));
            windows.sort_unstable();
            assert!(!windows.is_empty(), "a request needs a window");
            assert!(
                value > 0.0 && value.is_finite(),
                "the value of a request must be a positive number"
            );
            requests.push((activity, windows.into_iter().map(Timing::within).collect(), value));
        }
        Self::list(requests.into_iter(), Some(1.0))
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
        each: impl Iterator<Item = (A, Vec<Timing>, f64)>,
        effort: Option<f64>,
    ) -> Self {
        let (templates, items) = each
            .map(|(activity, chances, value)| {
                (template(&activity), Item { name: None, chances, value })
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
