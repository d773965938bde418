//! An explanation as a tree, for people.

use std::fmt;

use merlin_core::protocol::EffectKind;
use merlin_core::value::{Schema, Value};

use super::{Effect, Explanation, Factor};
use crate::wording::{self, counted, printable};

/// Deeper factors line up with this level, so that a long chain does not make the text quadratic.
const DEEPEST: usize = 24;

impl fmt::Display for Explanation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.mission_time {
            Some(time) => writeln!(out, "At {time} ({}):", self.date)?,
            None => writeln!(out, "At {}:", self.date)?,
        }
        let mut shown = vec![false; self.factors.len()];
        let mut pending = vec![(0, 0)];
        while let Some((place, depth)) = pending.pop() {
            let factor = &self.factors[place];
            let indent = "  ".repeat(DEEPEST.min(depth));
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
            write_effects(out, &indent, factor, &factor.effects, "")?;
            write_effects(out, &indent, factor, &factor.past_effects, "past: ")?;
            pending.extend(factor.inputs.iter().rev().map(|&input| (input, depth + 1)));
        }
        Ok(())
    }
}

fn in_words(value: &Value, factor: &Factor) -> String {
    let unit = factor.schema.as_ref().and_then(|schema| schema.unit.as_deref());
    match *value {
        Value::Real(real) => wording::with_unit(wording::number(real, 8), unit),
        _ => wording::value(value, factor.schema.as_ref()),
    }
}

fn value(factor: &Factor) -> String {
    let unit = factor.schema.as_ref().and_then(|schema| schema.unit.as_deref());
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

fn write_effects(
    out: &mut fmt::Formatter<'_>,
    indent: &str,
    factor: &Factor,
    effects: &[Effect],
    label: &str,
) -> fmt::Result {
    let hidden = out.precision().map_or(0, |most| effects.len().saturating_sub(most));
    if hidden > 0 && label.is_empty() {
        writeln!(out, "{indent}  * {}", counted(hidden, "earlier effect", "earlier effects"))?;
    }
    for Effect { date, mission_time, change, kind, by } in &effects[hidden..] {
        let date = mission_time.clone().unwrap_or_else(|| date.to_string());
        let change = printable(&described(change, *kind, factor.schema.as_ref()));
        writeln!(out, "{indent}  * {label}{change} at {date} by {by}")?;
    }
    Ok(())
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
