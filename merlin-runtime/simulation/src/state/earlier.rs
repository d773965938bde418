//! The activities that started before a save, so that the next plan can keep their rhythm.

use std::cmp::Reverse;

use merlin_core::time::{Duration, Timestamp};
use merlin_core::value::Value;
use merlin_engine::stream;
use rustc_hash::{FxHashMap, FxHashSet};

use super::format::{Directive, Start, State};

/// A state keeps this many of each type, of children and of the directives of plans before the last.
pub(crate) const KEPT_OF_A_TYPE: usize = 64;

/// An activity that started before a save.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StartedActivity {
    /// If it is a directive, its id in the plan that it came from.
    pub directive: Option<i64>,
    /// The name of its type.
    pub activity_type: String,
    /// Its arguments, with their defaults filled in.
    pub arguments: Value,
    /// When it started.
    pub start: Timestamp,
    /// When it ended, unless it is still running.
    pub end: Option<Timestamp>,
}

impl State {
    fn with_starts(&self) -> impl Iterator<Item = (i64, &Directive)> {
        self.earlier.iter().chain(&self.directives).filter_map(|saved| match saved.start {
            Start::At(start) if start < self.time => Some((start, saved)),
            _ => None,
        })
    }

    pub(crate) fn started_directives(&self) -> impl Iterator<Item = StartedActivity> {
        self.with_starts().map(|(start, saved)| StartedActivity {
            directive: Some(saved.id),
            activity_type: saved.activity_type.clone(),
            arguments: saved.arguments.kept().value(),
            start: stream::date(self.epoch(), Duration::from_micros(start)),
            end: saved.end.map(|end| stream::date(self.epoch(), Duration::from_micros(end))),
        })
    }

    pub(crate) fn ended_children(&self) -> impl Iterator<Item = StartedActivity> {
        // An inherited directive has no id in the results, and so is listed among the children too.
        let inherited = self.with_starts().filter(|(_, saved)| saved.carried);
        let inherited =
            FxHashSet::from_iter(inherited.map(|(start, it)| (&it.activity_type, start)));
        let children = self.past.children.iter();
        let date = |time| self.date(Duration::from_micros(time));
        children
            .filter(move |it| !it.is_root || !inherited.contains(&(&it.activity_type, it.start)))
            .map(move |child| StartedActivity {
                directive: None,
                activity_type: child.activity_type.clone(),
                arguments: child.arguments.value(),
                start: date(child.start),
                end: Some(date(child.end)),
            })
    }

    /// Keeps the latest directive with each type and arguments from the state that this one follows.
    pub(crate) fn remember(&mut self, previous: &Self) {
        let mut started = Vec::from_iter(previous.with_starts());
        started.retain(|(start, _)| *start < self.plan_start);
        started.sort_by_key(|(start, _)| Reverse(*start));
        let mut seen = FxHashMap::<&str, FxHashSet<String>>::default();
        started.retain(|(_, saved)| {
            let seen = seen.entry(&saved.activity_type).or_default();
            seen.len() < KEPT_OF_A_TYPE && seen.insert(saved.arguments.kept().value().to_string())
        });
        self.earlier = started.into_iter().rev().map(|(_, saved)| saved.clone()).collect();
    }
}
