//! Conditions over lists.

use crate::protocol::{Condition, NodeId, Not, Querier, Window};
use crate::time::Duration;

/// The condition that at least one of `conditions` holds. With none, it never does.
pub fn any<C: Condition>(conditions: impl IntoIterator<Item = C>) -> AnyOf<C> {
    AnyOf(conditions.into_iter().collect())
}

/// The condition that all of `conditions` hold at once. With none, it always does.
pub fn all<C: Condition>(conditions: impl IntoIterator<Item = C>) -> Not<AnyOf<Not<C>>> {
    any(conditions.into_iter().map(Condition::not)).not()
}

/// Made by [`any`].
#[derive(Clone, Debug)]
#[must_use = "a condition does nothing until a task waits for it"]
pub struct AnyOf<C>(Vec<C>);

impl<C: Condition> AnyOf<C> {
    fn first_true(&self, query: &mut dyn Querier, mut window: Window) -> Option<Duration> {
        let mut first = None;
        for condition in &self.0 {
            match condition.next(query, true, window) {
                Some(at) if at <= window.from => return Some(window.from),
                Some(at) if at <= window.until => (first, window.until) = (Some(at), at),
                _ => {}
            }
        }
        first
    }

    /// Each in turn skips to where it is next false, until all in a row have stayed put.
    fn all_false(&self, query: &mut dyn Querier, mut window: Window) -> Option<Duration> {
        let mut agreed = 0;
        for condition in self.0.iter().cycle() {
            let at = condition.next(query, false, window).filter(|at| *at <= window.until)?;
            if at > window.from {
                (window.from, agreed) = (at, 0);
            }
            agreed += 1;
            if agreed == self.0.len() {
                break;
            }
        }
        Some(window.from)
    }
}

impl<C: Condition> Condition for AnyOf<C> {
    fn next(&self, query: &mut dyn Querier, wanted: bool, window: Window) -> Option<Duration> {
        if wanted { self.first_true(query, window) } else { self.all_false(query, window) }
    }

    fn recalls(&self, list: &mut dyn FnMut(NodeId)) {
        self.0.iter().for_each(|condition| condition.recalls(list));
    }
}
