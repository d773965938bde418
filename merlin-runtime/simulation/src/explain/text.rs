//! An explanation as a tree, for people.

use std::fmt;

use merlin_core::protocol::EffectKind;
use merlin_core::value::{Schema, Value};

use super::ledger::Total;
use super::ranking::Ranking;
use super::{EarlierEffects, Effect, Explanation, Factor};
use crate::wording::{self, counted, printable};

/// Deeper factors line up with this level, so that a long chain does not make the text quadratic.
const DEEPEST: usize = 24;

/// How many idle inputs one line names.
const MOST_IDLE: usize = 4;

/// How many effects that no longer count are shown for a cell, unless nothing is folded.
const MOST_PAST: usize = 2;

enum Line {
    Factor(usize),
    Idle(Vec<usize>),
}

impl fmt::Display for Explanation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.mission_time {
            Some(time) => writeln!(out, "At {time} ({}):", self.date)?,
            None => writeln!(out, "At {}:", self.date)?,
        }
        let mut shown = vec![false; self.factors.len()];
        let ranking = Ranking::new(&self.factors);
        let mut pending = vec![(Line::Factor(0), 0)];
        while let Some((line, depth)) = pending.pop() {
            let indent = "  ".repeat(DEEPEST.min(depth));
            let place = match line {
                Line::Factor(place) => place,
                Line::Idle(places) => {
                    writeln!(out, "{indent}{}", self.idle(&places))?;
                    continue;
                }
            };
            let factor = &self.factors[place];
            write!(out, "{indent}{} = {}", factor.name, printable(&value(factor)))?;
            let is_bare = factor.inputs.is_empty() && factor.effects.is_empty();
            if std::mem::replace(&mut shown[place], true) && !is_bare {
                writeln!(out, " (see above)")?;
                continue;
            }
            writeln!(out, "{}", if factor.has_memory { ", built up over time" } else { "" })?;
            if let Some(saved) = &factor.saved {
                let saved = printable(&in_words(saved, factor));
                writeln!(out, "{indent}  * {saved} in the saved state")?;
            }
            let most = out.precision().unwrap_or(usize::MAX);
            let most_past = if out.alternate() { most } else { most.min(MOST_PAST) };
            let past = &factor.past_effects[factor.past_effects.len().saturating_sub(most_past)..];
            let past = past.iter().map(|effect| format!("past: {}", effect_line(effect, factor)));
            for line in
                tally_lines(factor, most).into_iter().chain(effect_lines(factor, most)).chain(past)
            {
                writeln!(out, "{indent}  * {line}")?;
            }
            let (mut inputs, idle) = ranking.inputs(factor);
            if out.alternate() {
                inputs.extend(idle);
            } else if !idle.is_empty() {
                pending.push((Line::Idle(idle), depth + 1));
            }
            pending.extend(inputs.into_iter().rev().map(|input| (Line::Factor(input), depth + 1)));
        }
        Ok(())
    }
}

impl Explanation {
    fn idle(&self, places: &[usize]) -> String {
        let named = places.iter().take(MOST_IDLE).map(|&place| &*self.factors[place].name);
        let named = named.collect::<Vec<_>>().join(", ");
        match places.len().saturating_sub(MOST_IDLE) {
            0 => format!("zero or idle: {named}"),
            more => format!("zero or idle: {named} and {more} more"),
        }
    }
}

fn in_words(value: &Value, factor: &Factor) -> String {
    let unit = factor.unit();
    match *value {
        Value::Real(real) => wording::with_unit(wording::number(real, 8), unit),
        _ => wording::value(value, factor.schema.as_ref()),
    }
}

fn value(factor: &Factor) -> String {
    let unit = factor.unit();
    let value = in_words(&factor.value, factor);
    let per_second = unit.map_or("per second".into(), |unit| format!("{unit}/s"));
    match factor.rate {
        Some(rate) if rate != 0.0 => {
            let way = if rate > 0.0 { "rising" } else { "falling" };
            format!("{value}, {way} {} {per_second}", wording::number(rate.abs(), 6))
        }
        _ => value,
    }
}

fn size(total: Option<&Value>) -> f64 {
    total.and_then(Value::as_f64).map_or(0.0, f64::abs)
}

fn adding(total: Option<&Value>, factor: &Factor) -> String {
    total.map(|it| format!(", adding {},", in_words(it, factor))).unwrap_or_default()
}

/// The `most` largest sums of old effects, and a line for the others.
fn tally_lines(factor: &Factor, most: usize) -> Vec<String> {
    let mut tallies: Vec<_> = factor.earlier_effects.iter().collect();
    tallies.sort_by(|a, b| size(b.total.as_ref()).total_cmp(&size(a.total.as_ref())));
    let others = tallies.split_off(most.min(tallies.len()));
    let earlier = |count| counted(count, "earlier effect", "earlier effects");
    let line = |EarlierEffects { count, total, until, mission_time, daemon, activity, source }: &EarlierEffects| {
        let until = mission_time.clone().unwrap_or_else(|| until.to_string());
        let daemon = daemon.as_ref().map(|name| format!("daemon `{name}`"));
        let by = daemon.into_iter().chain(activity.clone()).collect::<Vec<_>>().join(": ");
        let adding = adding(total.as_ref(), factor);
        format!("{}{adding} until {until} by {by}, at {source}", earlier(*count))
    };
    let rest = others.iter().map(|tally| tally.count).reduce(|one, other| one + other);
    let rest = rest.map(|count| format!("{} from other lines", earlier(count)));
    tallies.into_iter().map(line).chain(rest).collect()
}

/// The `most` largest effects if all are additions, or else the latest, and a line for the others.
fn effect_lines(factor: &Factor, most: usize) -> Vec<String> {
    let total = |effects: &[&Effect]| {
        effects.iter().map(|it| Total::of(it.kind)).reduce(Total::plus).and_then(Total::value)
    };
    let line = |effect: &&Effect| effect_line(effect, factor);
    let mut effects: Vec<_> = factor.effects.iter().collect();
    let hidden = effects.len().saturating_sub(most);
    if total(&effects).is_none() {
        let earlier = (hidden > 0).then(|| counted(hidden, "earlier effect", "earlier effects"));
        return earlier.into_iter().chain(effects[hidden..].iter().map(line)).collect();
    }
    // Of equal additions the latest are shown, in the order made.
    let size = |effect: &Effect| size(Total::of(effect.kind).value().as_ref());
    effects.sort_by(|a, b| size(a).total_cmp(&size(b)));
    let (others, largest) = effects.split_at_mut(hidden);
    largest.sort_by(|a, b| size(b).total_cmp(&size(a)));
    let rest = total(others).map(|total| {
        format!(
            "{}, adding {}",
            counted(hidden, "other effect", "other effects"),
            in_words(&total, factor)
        )
    });
    largest.iter().map(line).chain(rest).collect()
}

fn effect_line(
    Effect { date, mission_time, change, kind, by }: &Effect,
    factor: &Factor,
) -> String {
    let date = mission_time.clone().unwrap_or_else(|| date.to_string());
    let change = printable(&described(change, *kind, factor.schema.as_ref()));
    format!("{change} at {date} by {by}")
}

fn described(change: &Value, kind: EffectKind, schema: Option<&Schema>) -> String {
    match change {
        Value::Null => "changed".into(),
        Value::Struct(fields) if let [(verb, object)] = &fields[..] => match kind {
            EffectKind::Set | EffectKind::AddWhole(_) | EffectKind::AddReal(_) => {
                format!("{verb} {}", wording::value(object, schema))
            }
            EffectKind::Toggle => verb.clone(),
            _ => format!("{verb} {}", wording::value(object, None)),
        },
        _ => wording::value(change, None),
    }
}
