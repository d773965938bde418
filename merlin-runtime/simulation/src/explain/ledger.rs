//! Keeps the effects on one cell that still count.
//!
//! It goes by how effects describe themselves: `set` overrides all before it, and two `add`s of
//! opposite amounts cancel, as do a pool's `ask` and `give_back`. Any other effect counts for ever.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use merlin_core::value::Value;

use merlin_engine::Emitted;

/// How many effects that no longer count are remembered.
const MOST_PAST: usize = 4;

/// An addition's amount, who made it from the widest to the narrowest, and its serial number.
type Addition = [i128; 4];

#[derive(Default)]
pub(super) struct Ledger {
    /// By serial number.
    standing: BTreeMap<i128, Emitted>,
    additions: BTreeSet<Addition>,
    past: VecDeque<(i128, Emitted)>,
    entered: i128,
}

impl Ledger {
    pub(super) fn enter(&mut self, effect: Emitted) {
        self.entered += 1;
        if effect.change.get("set").is_some() {
            // Tasks that set the same value at the same time share the credit.
            let agrees = |last: &Emitted| last.time == effect.time && last.change == effect.change;
            if !self.standing.last_key_value().is_some_and(|(_, last)| agrees(last)) {
                self.additions.clear();
                while let Some((serial, overridden)) = self.standing.pop_first() {
                    self.retire(serial, overridden);
                }
            }
        } else if let Some([amount, opposite]) = amounts(&effect.change) {
            let root = effect.directive.map_or(i128::MIN, i128::from);
            let span = effect.span.map_or(-1, |span| span.0.into());
            if let Some(undone) = self.closest([opposite, root, span, 0]) {
                self.additions.remove(&undone);
                let undone = self.standing.remove_entry(&undone[3]).expect("an addition stands");
                self.retire(undone.0, undone.1);
                return self.retire(self.entered, effect);
            }
            self.additions.insert([amount, root, span, self.entered]);
        }
        self.standing.insert(self.entered, effect);
    }

    pub(super) fn standing(&self) -> impl Iterator<Item = &Emitted> {
        self.standing.values()
    }

    pub(super) fn past(&self) -> impl Iterator<Item = &Emitted> {
        self.past.iter().map(|(_, effect)| effect)
    }

    /// An addition of this amount by the same activity, or else the same directive, or else anyone.
    fn closest(&self, like: Addition) -> Option<Addition> {
        (1..=3).rev().find_map(|shared| {
            let mut lowest = like;
            lowest[shared..].fill(i128::MIN);
            self.additions
                .range(lowest..)
                .next()
                .filter(|found| found[..shared] == like[..shared])
                .copied()
        })
    }

    fn retire(&mut self, serial: i128, effect: Emitted) {
        let place = self.past.partition_point(|(other, _)| *other < serial);
        self.past.insert(place, (serial, effect));
        if self.past.len() > MOST_PAST {
            self.past.pop_front();
        }
    }
}

/// Keys for the amount that a change adds, and for its opposite.
fn amounts(change: &Value) -> Option<[i128; 2]> {
    match (change.get("add").or(change.get("give_back")), change.get("ask")) {
        (Some(&Value::Int(whole)), _) => Some([whole, whole.checked_neg()?]),
        (_, Some(&Value::Int(whole))) => Some([whole.checked_neg()?, whole]),
        (Some(&Value::Real(real)), _) => {
            Some([real, -real].map(|each| (each + 0.0).to_bits().into()))
        }
        _ => None,
    }
}
