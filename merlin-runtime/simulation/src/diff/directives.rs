//! Finds which directive of one plan is which of the other, and how the two differ.
//!
//! Ids alone do not say. A file that gives none has them counted off in its order, so one new line
//! renumbers all that follow.

use std::collections::VecDeque;
use std::hash::Hash;

use merlin_core::time::Duration;
use merlin_core::value::{Schema, Value, ValueMapper};
use merlin_engine::Start;
use rustc_hash::FxHashMap;

use super::fields::{FieldChange, compare};
use crate::plan::{Anchor, Directive};
use crate::{Results, validation};

/// A directive that is in only one of two plans, or that differs between them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DirectiveChange<'a> {
    /// The directive in the first plan, unless it was added.
    pub before: Option<Placed<'a>>,
    /// The directive in the second plan, unless it was removed.
    pub after: Option<Placed<'a>>,
    /// What differs, other than its id and its start. The field `outcome` says whether it runs and ends.
    pub fields: Vec<FieldChange>,
}

/// A directive, and when it runs.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Placed<'a> {
    /// The directive, as its plan has it.
    pub directive: &'a Directive,
    /// When it started, or else when the plan has it start. It is unknown for one that waits for an
    /// end which the run did not reach.
    pub start: Option<Duration>,
    /// When it ended, if it did.
    pub end: Option<Duration>,
}

impl<'a> DirectiveChange<'a> {
    /// How much later it starts in the second plan, if it has moved.
    pub fn moved_by(&self) -> Option<Duration> {
        Some(self.after?.start? - self.before?.start?).filter(|by| *by != Duration::ZERO)
    }

    /// Whether it has another id in the second plan.
    pub fn is_renumbered(&self) -> bool {
        self.before.zip(self.after).is_some_and(|(old, new)| old.directive.id != new.directive.id)
    }

    /// The directive in the second plan, or else in the first.
    pub(crate) fn latest(&self) -> Placed<'a> {
        self.after.or(self.before).expect("a directive is in one of the plans")
    }
}

/// A directive that is yet to be paired.
struct Candidate<'a> {
    placed: Placed<'a>,
    /// As the model names it now.
    activity_type: &'a str,
    /// One that only repeats the type follows it.
    name: &'a str,
    /// With the defaults filled in, so that writing one out is no change.
    arguments: Value,
    /// The same as text, which can be hashed.
    spelling: String,
    schema: Option<&'a Schema>,
    /// What became of it, unless it is switched off or the run stopped short.
    outcome: Option<&'static str>,
}

impl Candidate<'_> {
    fn id_and_type(&self) -> (i64, &str) {
        (self.placed.directive.id, self.activity_type)
    }

    /// What it does, wherever it is in the plan.
    fn content(&self) -> (&str, &str, &str) {
        (self.activity_type, self.name, &self.spelling)
    }
}

/// A run's directives in the order of their starts, to which `offset` is added.
fn candidates(run: &Results, offset: Duration) -> Vec<Candidate<'_>> {
    let (plan, model) = (run.plan(), &*run.blueprint.model_type);
    let spans: FxHashMap<_, _> = run.spans().filter_map(|it| Some((it.directive()?, it))).collect();
    let (starts, plan_start) =
        (plan.starts().unwrap_or_default(), Duration::between(run.header.epoch, plan.start));
    let candidates = plan.directives.iter().enumerate().map(|(index, directive)| {
        let span = spans.get(&directive.id);
        let start = match (span, starts.get(index)) {
            (Some(span), _) => Some(span.start() + offset),
            (None, Some(Start::At(time))) => Some(time.saturating_add(plan_start + offset)),
            (None, _) => None,
        };
        let end = span.and_then(|span| Some(span.end()? + offset));
        // The arguments of a directive that is switched off need not fit its type.
        let typed = validation::directive(model, directive, &mut Vec::new());
        let arguments = match &typed {
            Some(typed) => Value::of(&*typed.arguments),
            None => directive.arguments.clone(),
        };
        let kind = model.directive_type(&directive.activity_type);
        let activity_type = kind.map_or(&*directive.activity_type, |(_, kind)| kind.name());
        let outcome = match (span, end) {
            (None, _) => "does not run",
            (_, None) => "does not end",
            _ => "ends",
        };
        Candidate {
            outcome: (directive.enabled && run.is_complete()).then_some(outcome),
            activity_type,
            name: if directive.name == directive.activity_type {
                activity_type
            } else {
                &directive.name
            },
            placed: Placed { directive, start, end },
            spelling: arguments.to_string(),
            arguments,
            schema: typed
                .map(|it| &run.header.catalog.activities[it.directive_type as usize].arguments),
        }
    });
    let mut candidates = Vec::from_iter(candidates);
    candidates.sort_by_key(|it| (it.placed.start, it.placed.directive.id));
    candidates
}

struct Pairing<'c, 'a> {
    before: Vec<&'c Candidate<'a>>,
    after: Vec<&'c Candidate<'a>>,
    pairs: Vec<[&'c Candidate<'a>; 2]>,
}

impl<'c, 'a> Pairing<'c, 'a> {
    /// Pairs those that are left and have equal keys, in the order of time. Says whether any had.
    fn pair_by<Key: Hash + Eq>(&mut self, key: impl Fn(&'c Candidate<'a>) -> Key) -> bool {
        let mut waiting = FxHashMap::<Key, VecDeque<usize>>::default();
        for (place, old) in self.before.iter().enumerate() {
            waiting.entry(key(old)).or_default().push_back(place);
        }
        let (mut unpaired, count) =
            (Vec::from_iter(self.before.drain(..).map(Some)), self.pairs.len());
        self.after.retain(|new| {
            let place = waiting.get_mut(&key(new)).and_then(VecDeque::pop_front);
            let old = place.and_then(|place| unpaired[place].take());
            self.pairs.extend(old.map(|old| [old, *new]));
            old.is_none()
        });
        self.before.extend(unpaired.into_iter().flatten());
        self.pairs.len() > count
    }
}

pub(super) fn changes<'a>(before: &'a Results, after: &'a Results) -> Vec<DirectiveChange<'a>> {
    let (old, new) =
        (candidates(before, after.offset_of(before)), candidates(after, Duration::ZERO));
    let mut pairing =
        Pairing { before: old.iter().collect(), after: new.iter().collect(), pairs: Vec::new() };
    pairing.pair_by(|it| (it.placed.directive.id, it.content(), it.placed.start));
    let are_renumbered = pairing.pair_by(|it| (it.content(), it.placed.start));
    if are_renumbered {
        pairing.pair_by(|it| (it.placed.directive.id, it.content()));
        pairing.pair_by(|it| (it.activity_type, it.placed.start));
        pairing.pair_by(Candidate::content);
    }
    pairing.pair_by(Candidate::id_and_type);

    let id = |candidate: &Candidate<'_>| candidate.placed.directive.id;
    let new_ids = pairing.pairs.iter().map(|[old, new]| (id(old), id(new))).collect();
    let change =
        |before: Option<&Candidate<'a>>, after: Option<&Candidate<'a>>, fields| DirectiveChange {
            before: before.map(|it| it.placed),
            after: after.map(|it| it.placed),
            fields,
        };
    let paired = pairing
        .pairs
        .iter()
        .map(|&[old, new]| change(Some(old), Some(new), fields(old, new, &new_ids)));
    let mut changes: Vec<_> = paired
        .filter(|it| it.moved_by().is_some() || it.is_renumbered() || !it.fields.is_empty())
        .chain(pairing.before.iter().map(|old| change(Some(old), None, Vec::new())))
        .chain(pairing.after.iter().map(|new| change(None, Some(new), Vec::new())))
        .collect();
    changes.sort_by_key(|change| {
        let Placed { directive, start, .. } = change.latest();
        (start.unwrap_or(Duration::MAX), change.after.is_some(), directive.id)
    });
    changes
}

/// `new_ids` has the id in the second plan of each directive of the first that is in both.
fn fields(
    old: &Candidate<'_>,
    new: &Candidate<'_>,
    new_ids: &FxHashMap<i64, i64>,
) -> Vec<FieldChange> {
    let mut changes = Vec::new();
    compare(&mut changes, "arguments", [&old.arguments, &new.arguments], new.schema);
    let both = [old.placed.directive, new.placed.directive];
    let mut add = |field, schema: Option<&Schema>, value_of: fn(&Directive) -> Value| {
        compare(&mut changes, field, both.map(value_of).each_ref(), schema);
    };

    let is_anchored_alike = match both.map(|it| it.anchor) {
        [Anchor::StartOf(was), Anchor::StartOf(is)] | [Anchor::EndOf(was), Anchor::EndOf(is)] => {
            new_ids.get(&was) == Some(&is)
        }
        [was, is] => was == is,
    };
    if !is_anchored_alike {
        add("anchor", None, |it| Value::String(anchor_in_words(it.anchor)));
    }
    // An offset from the plan says no more than the start does.
    if both.iter().any(|it| it.anchor.directive().is_some()) {
        add("start_offset", Some(&Duration::schema()), |it| Value::of(&it.offset));
    }
    add("enabled", None, |it| Value::Bool(it.enabled));
    if old.name != new.name {
        add("name", None, |it| Value::String(it.name.clone()));
    }
    add("tags", None, |it| {
        Value::List(it.tags.iter().map(|tag| Value::String(tag.name.clone())).collect())
    });
    add("metadata", None, |it| it.metadata.clone());
    if let (Some(was), Some(is)) = (old.outcome, new.outcome) {
        compare(
            &mut changes,
            "outcome",
            [was, is].map(|it| Value::String(it.into())).each_ref(),
            None,
        );
    }
    changes
}

fn anchor_in_words(anchor: Anchor) -> String {
    match anchor {
        Anchor::PlanStart => "the plan's start".into(),
        Anchor::PlanEnd => "the plan's end".into(),
        Anchor::StartOf(id) => format!("the start of {id}"),
        Anchor::EndOf(id) => format!("the end of {id}"),
    }
}
