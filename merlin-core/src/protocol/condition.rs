use std::ops;

use super::{NodeId, Querier};
use crate::time::Duration;

/// A stretch of time, both ends included. It is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    /// The first instant, which is not before now.
    pub from: Duration,
    /// The last instant.
    pub until: Duration,
}

/// Something that a task can wait for.
///
/// A condition predicts from the present dynamics of what it reads. It is asked again whenever any
/// of that changes or expires, and may be asked at other times too.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a condition that a task can wait for",
    note = "compare the resource itself: write `x.above(5.0)` for `x.get() > 5.0`, and `x.is(value)` for `x.get() == value`"
)]
pub trait Condition: 'static {
    /// The first instant in `window` at which the condition's truth is `wanted`, if there is one.
    fn next(&self, query: &mut dyn Querier, wanted: bool, window: Window) -> Option<Duration>;

    /// Lists the nodes of which it needs the value [a microsecond ago](Querier::earlier).
    ///
    /// A condition that is made of others passes the call on to all of them.
    #[inline]
    fn recalls(&self, list: &mut dyn FnMut(NodeId)) {
        let _ = list;
    }

    /// Holds while both do.
    fn and<C: Condition>(self, other: C) -> And<Self, C>
    where
        Self: Sized,
    {
        And(self, other)
    }

    /// Holds while either does.
    fn or<C: Condition>(self, other: C) -> Or<Self, C>
    where
        Self: Sized,
    {
        Or(self, other)
    }

    /// Holds while this does not.
    fn not(self) -> Not<Self>
    where
        Self: Sized,
    {
        Not(self)
    }
}

/// Whether a condition holds now.
pub(crate) fn holds(condition: &impl Condition, query: &mut dyn Querier) -> bool {
    let now = query.now();
    condition.next(query, true, Window { from: now, until: now }) == Some(now)
}

/// Made by [`Condition::and`].
#[derive(Clone, Copy, Debug)]
#[must_use = "a condition does nothing until a task waits for it"]
pub struct And<A, B>(A, B);

/// Made by [`Condition::or`].
#[derive(Clone, Copy, Debug)]
#[must_use = "a condition does nothing until a task waits for it"]
pub struct Or<A, B>(A, B);

/// Made by [`Condition::not`].
#[derive(Clone, Copy, Debug)]
#[must_use = "a condition does nothing until a task waits for it"]
pub struct Not<A>(A);

/// Each side skips to where the other next holds. Time moves on with every turn, so it ends.
fn both(
    (a, b): (&impl Condition, &impl Condition),
    query: &mut dyn Querier,
    wanted: bool,
    mut window: Window,
) -> Option<Duration> {
    let rest = |from: Duration, window: Window| {
        (from <= window.until).then_some(Window { from: from.max(window.from), ..window })
    };
    loop {
        let first = rest(a.next(query, wanted, window)?, window)?;
        window = rest(b.next(query, wanted, first)?, first)?;
        if window == first {
            return Some(window.from);
        }
    }
}

fn either(
    (a, b): (&impl Condition, &impl Condition),
    query: &mut dyn Querier,
    wanted: bool,
    window: Window,
) -> Option<Duration> {
    match a.next(query, wanted, window).filter(|at| *at <= window.until) {
        Some(at) if at <= window.from => Some(window.from),
        Some(at) => {
            Some(b.next(query, wanted, Window { until: at, ..window }).map_or(at, |b| b.min(at)))
        }
        None => b.next(query, wanted, window),
    }
}

impl<A: Condition, B: Condition> Condition for And<A, B> {
    fn next(&self, query: &mut dyn Querier, wanted: bool, window: Window) -> Option<Duration> {
        let pair = (&self.0, &self.1);
        if wanted { both(pair, query, true, window) } else { either(pair, query, false, window) }
    }

    #[inline]
    fn recalls(&self, list: &mut dyn FnMut(NodeId)) {
        self.0.recalls(list);
        self.1.recalls(list);
    }
}

impl<A: Condition, B: Condition> Condition for Or<A, B> {
    fn next(&self, query: &mut dyn Querier, wanted: bool, window: Window) -> Option<Duration> {
        let pair = (&self.0, &self.1);
        if wanted { either(pair, query, true, window) } else { both(pair, query, false, window) }
    }

    #[inline]
    fn recalls(&self, list: &mut dyn FnMut(NodeId)) {
        self.0.recalls(list);
        self.1.recalls(list);
    }
}

impl<A: Condition> Condition for Not<A> {
    fn next(&self, query: &mut dyn Querier, wanted: bool, window: Window) -> Option<Duration> {
        self.0.next(query, !wanted, window)
    }

    #[inline]
    fn recalls(&self, list: &mut dyn FnMut(NodeId)) {
        self.0.recalls(list);
    }
}

macro_rules! through_pointers {
    ($($pointer:ty),*) => {$(
        impl<C: Condition + ?Sized> Condition for $pointer {
            fn next(&self, query: &mut dyn Querier, wanted: bool, window: Window) -> Option<Duration> {
                ops::Deref::deref(self).next(query, wanted, window)
            }

            #[inline]
            fn recalls(&self, list: &mut dyn FnMut(NodeId)) {
                ops::Deref::deref(self).recalls(list);
            }
        }
    )*};
}

through_pointers!(Box<C>, std::rc::Rc<C>);
