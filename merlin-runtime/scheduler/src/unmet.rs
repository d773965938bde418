//! A need that stays unmet, in words.

use std::ops::RangeInclusive;

use merlin_core::time::Duration;
use merlin_core::value::Value;
use merlin_simulation::wording::grouped;

use crate::brief::Frame;
use crate::goal::{Demand, Goal, Source};
use crate::needs::{Need, Want};
use crate::obstacle::Attempt;

/// Something that a goal needs and does not have.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unmet {
    /// What it is, for people to read.
    pub need: String,
    /// The time of its source, its request, its window or its gap.
    pub time: RangeInclusive<Duration>,
    /// The starts that were considered, in that order, and what blocked them.
    pub attempts: Vec<Attempt>,
}

impl Unmet {
    pub(crate) fn new(need: &Need, goal: &Goal, frame: &Frame, attempts: Vec<Attempt>) -> Self {
        let template = &goal.templates[if goal.templates.len() > 1 { need.item } else { 0 }];
        let (what, from, to) =
            (template.label(), frame.when(need.time.from), frame.when(need.time.to));
        let during = format!("from {from} to {to}");
        let text = match (&goal.demand, need.want.as_deref()) {
            (Demand::Every { gaps, .. }, _) if gaps.from < gaps.to => {
                format!("{what} at least every {:#}, {during}", gaps.to)
            }
            (Demand::Every { gaps, .. }, _) => format!("{what} every {:#}, {during}", gaps.to),
            (Demand::Each { source, .. }, _) => match source {
                Source::Activity(it) => format!("{what} for the {} at {from}", it.activity_type),
                Source::Window(_) => format!("{what} for the window {during}"),
                Source::Events(all) if all.iter().take(1).all(|it| it.1 == Value::Null) => {
                    format!("{what} for the window {during}")
                }
                Source::Events(_) => format!("{what} for the event {during}"),
            },
            (Demand::List { items, .. }, _) => match &items[need.item].name {
                Some(name) => format!("{what} for `{name}`, {during}"),
                None => format!("{what} {during}"),
            },
            (_, Some(Want::Amount { count: 0, total, .. })) => {
                format!("{total:#} more of {what}, {during}")
            }
            (_, Some(Want::Amount { count, .. })) => {
                format!("{} more {what}, {during}", grouped(*count))
            }
            _ => what,
        };
        Self { need: text, time: need.time.range(), attempts }
    }
}
