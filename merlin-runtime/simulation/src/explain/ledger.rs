//! Keeps the effects on one cell that still count.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use merlin_core::protocol::EffectKind;
use merlin_engine::Emitted;
use merlin_engine::stream::SpanKey;

/// How many effects that no longer count are remembered.
const MOST_PAST: usize = 4;

/// Numbers a cell's effects from 1, in the order made.
type Serial = u64;

/// An amount that can be compared exactly.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Amount {
    Whole(i128),
    /// The bits of a real number.
    Real(u64),
}

/// An addition that still counts. Its fields run from the widest to the narrowest, so that those of
/// one amount, one directive or one activity lie together in a sorted set.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Addition {
    amount: Amount,
    directive: Option<i64>,
    span: Option<SpanKey>,
    serial: Serial,
}

#[derive(Default)]
pub(super) struct Ledger {
    standing: BTreeMap<Serial, Emitted>,
    additions: BTreeSet<Addition>,
    past: VecDeque<(Serial, Emitted)>,
    entered: Serial,
}

impl Ledger {
    pub(super) fn enter(&mut self, effect: Emitted) {
        self.entered += 1;
        let serial = self.entered;
        if effect.kind == EffectKind::Set {
            // Tasks that set the same value at the same time share the credit.
            let agrees = |last: &Emitted| last.time == effect.time && last.change == effect.change;
            if !self.standing.last_key_value().is_some_and(|(_, last)| agrees(last)) {
                self.additions.clear();
                while let Some((serial, overridden)) = self.standing.pop_first() {
                    self.retire(serial, overridden);
                }
            }
        } else if let Some([amount, opposite]) = amount_and_opposite(effect.kind) {
            if let Some(undone) = self.closest(opposite, &effect) {
                self.additions.remove(&undone);
                let earlier = self.standing.remove(&undone.serial).expect("an addition stands");
                self.retire(undone.serial, earlier);
                return self.retire(serial, effect);
            }
            let Emitted { directive, span, .. } = effect;
            self.additions.insert(Addition { amount, directive, span, serial });
        }
        self.standing.insert(serial, effect);
    }

    pub(super) fn standing(&self) -> impl Iterator<Item = &Emitted> {
        self.standing.values()
    }

    pub(super) fn past(&self) -> impl Iterator<Item = &Emitted> {
        self.past.iter().map(|(_, effect)| effect)
    }

    /// An addition of this amount by the same activity, or else the same directive, or else anyone.
    fn closest(
        &self,
        amount: Amount,
        &Emitted { directive, span, .. }: &Emitted,
    ) -> Option<Addition> {
        let first_from = |directive, span| {
            let lowest = Addition { amount, directive, span, serial: 0 };
            self.additions.range(lowest..).next().copied().filter(|found| found.amount == amount)
        };
        first_from(directive, span)
            .filter(|found| (found.directive, found.span) == (directive, span))
            .or_else(|| first_from(directive, None).filter(|found| found.directive == directive))
            .or_else(|| first_from(None, None))
    }

    fn retire(&mut self, serial: Serial, effect: Emitted) {
        let place = self.past.partition_point(|(other, _)| *other < serial);
        self.past.insert(place, (serial, effect));
        if self.past.len() > MOST_PAST {
            self.past.pop_front();
        }
    }
}

fn amount_and_opposite(kind: EffectKind) -> Option<[Amount; 2]> {
    let whole = match kind {
        EffectKind::AddWhole(whole) => whole,
        EffectKind::Ask(units) => -i128::from(units),
        EffectKind::GiveBack(units) => units.into(),
        // Adding zero gives both zeros the same bits.
        EffectKind::AddReal(real) => {
            return Some([real, -real].map(|each| Amount::Real((each + 0.0).to_bits())));
        }
        _ => return None,
    };
    Some([whole, whole.checked_neg()?].map(Amount::Whole))
}
