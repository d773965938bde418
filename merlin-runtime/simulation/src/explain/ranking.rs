//! Decides which inputs the text leads with, and which it folds.

use std::cmp::Reverse;

use merlin_core::protocol::EffectKind;
use merlin_core::time::Timestamp;
use merlin_core::value::Value;

use super::Factor;

pub(super) struct Ranking<'a> {
    factors: &'a [Factor],
    /// For each factor, the date of the last effect on it or on anything beneath it.
    last_changes: Vec<Option<Timestamp>>,
}

struct Input<'a> {
    place: usize,
    /// Its unit and its size, if it is a number or its reader makes one of it.
    size: Option<(Option<&'a str>, f64)>,
    is_idle: bool,
}

impl<'a> Ranking<'a> {
    pub(super) fn new(factors: &'a [Factor]) -> Self {
        let mut readers = vec![Vec::new(); factors.len()];
        let mut changes = Vec::new();
        for (place, factor) in factors.iter().enumerate() {
            factor.inputs.iter().for_each(|&input| readers[input].push(place));
            let dates = factor.effects.iter().chain(&factor.past_effects).map(|it| it.date);
            changes.extend(dates.max().map(|date| (date, place)));
        }
        // The latest change spreads upwards first, so each factor is dated once.
        changes.sort_unstable();
        let mut last_changes = vec![None; factors.len()];
        while let Some((date, place)) = changes.pop() {
            if last_changes[place].is_none() {
                last_changes[place] = Some(date);
                changes.extend(readers[place].iter().map(|&reader| (date, reader)));
            }
        }
        Self { factors, last_changes }
    }

    /// A factor's inputs: those to show, the largest first, and those to fold, the last changed first.
    pub(super) fn inputs(&self, reader: &'a Factor) -> (Vec<usize>, Vec<usize>) {
        let inputs = reader.inputs.iter().enumerate().map(|(index, &place)| {
            self.input(reader, place, reader.terms.get(index).copied().flatten())
        });
        let (mut idle, mut active): (Vec<_>, Vec<_>) = inputs.partition(|input| input.is_idle);

        // Only sizes of one unit compare. The reader's own unit leads, and the others keep their order.
        let group = |input: &Input<'a>| input.size.map(|(unit, _)| unit);
        let mut groups = vec![Some(reader.unit())];
        for input in &active {
            if !groups.contains(&group(input)) {
                groups.push(group(input));
            }
        }
        let rank = |input: &Input<'a>| groups.iter().position(|it| *it == group(input));
        let size = |input: &Input<'a>| input.size.map_or(0.0, |(_, size)| size);
        active.sort_by(|a, b| rank(a).cmp(&rank(b)).then(size(b).total_cmp(&size(a))));

        // What has just become idle is often the cause that is sought, as a load that has drained a battery.
        idle.sort_by_key(|input| Reverse(self.last_changes[input.place]));
        let has_changed = idle.first().is_some_and(|it| self.last_changes[it.place].is_some());
        let kept = usize::from(has_changed);
        // Folding a single input would save nothing.
        let folded = idle.split_off(if idle.len() > kept + 1 { kept } else { idle.len() });
        let shown = active.iter().chain(&idle).map(|input| input.place);
        (shown.collect(), folded.iter().map(|input| input.place).collect())
    }

    fn input(&self, reader: &'a Factor, place: usize, term: Option<f64>) -> Input<'a> {
        let factor = &self.factors[place];
        let size = match factor.value.as_f64() {
            Some(number) => Some((factor.unit(), number.abs())),
            None => term.map(|term| (reader.unit(), term.abs())),
        };
        let is_nothing = match (size, &factor.value) {
            (Some((_, size)), _) => size == 0.0,
            (None, Value::Null | Value::Bool(false)) => true,
            (None, Value::List(items)) => items.is_empty(),
            (None, _) => false,
        };
        // A pool with no unit free is zero too, and far from idle.
        let is_held = factor.effects.iter().any(|it| matches!(it.kind, EffectKind::Ask(_)));
        let is_moving = factor.rate.is_some_and(|rate| rate != 0.0);
        Input { place, size, is_idle: is_nothing && !is_held && !is_moving }
    }
}

impl Factor {
    pub(super) fn unit(&self) -> Option<&str> {
        self.schema.as_ref().and_then(|schema| schema.unit.as_deref())
    }
}
