//! Keeps the effects on one cell that still count, in memory that does not grow with their number.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::panic::Location;

use merlin_core::protocol::EffectKind;
use merlin_core::time::Duration;
use merlin_core::value::Value;
use merlin_engine::stream::SpanKey;
use merlin_engine::{DaemonId, Emitted};

/// How many effects that no longer count are remembered.
const MOST_PAST: usize = 4;

/// How many effects of one origin are kept singly. The limit is by origin, so that a busy line cannot
/// crowd out a load that another has held for long.
const MOST_SINGLE: usize = 256;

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

/// A line of the model, and who runs it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Origin {
    pub(super) source: &'static Location<'static>,
    pub(super) daemon: Option<DaemonId>,
    /// The place in the catalog of the innermost activity's type.
    pub(super) activity: Option<u32>,
}

impl Origin {
    fn of(&Emitted { source, daemon, ref activities, .. }: &Emitted) -> Self {
        Self { source, daemon, activity: activities.first().copied() }
    }
}

/// The old effects of one origin.
pub(super) struct Summed {
    pub(super) count: usize,
    pub(super) total: Total,
    pub(super) until: Duration,
    /// The amount of each, if all have the same. Then one of them can still be undone.
    each: Option<Amount>,
}

/// What some effects add in all.
#[derive(Clone, Copy)]
pub(super) enum Total {
    Whole(i128),
    Real(f64),
    /// Not all of them are additions.
    Unknown,
}

impl Total {
    pub(super) fn of(kind: EffectKind) -> Self {
        match kind {
            EffectKind::AddWhole(whole) => Self::Whole(whole),
            EffectKind::AddReal(real) => Self::Real(real),
            _ => Self::Unknown,
        }
    }

    pub(super) fn plus(self, other: Self) -> Self {
        match (self, other) {
            (Self::Whole(one), Self::Whole(other)) => {
                one.checked_add(other).map_or(Self::Unknown, Self::Whole)
            }
            (Self::Real(one), Self::Real(other)) => Self::Real(one + other),
            _ => Self::Unknown,
        }
    }

    pub(super) fn value(self) -> Option<Value> {
        match self {
            Self::Whole(whole) => Some(Value::Int(whole)),
            Self::Real(real) => Some(Value::Real(real)),
            Self::Unknown => None,
        }
    }
}

#[derive(Default)]
pub(super) struct Ledger {
    by_origin: BTreeMap<Origin, BTreeSet<Serial>>,
    summed: BTreeMap<Origin, Summed>,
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
                self.by_origin.clear();
                self.summed.clear();
                while let Some((serial, overridden)) = self.standing.pop_first() {
                    self.retire(serial, overridden);
                }
            }
        } else if let Some([amount, opposite]) = amount_and_opposite(effect.kind) {
            let closest = self.closest(opposite, &effect);
            let is_own = closest.is_some_and(|found| found.directive == effect.directive);
            if !is_own && self.undo_summed(opposite, effect.kind) {
                return self.retire(serial, effect);
            }
            if let Some(undone) = closest {
                let earlier = self.remove(undone.serial);
                self.retire(undone.serial, earlier);
                return self.retire(serial, effect);
            }
            let Emitted { directive, span, .. } = effect;
            self.additions.insert(Addition { amount, directive, span, serial });
        }
        let singles = self.by_origin.entry(Origin::of(&effect)).or_default();
        singles.insert(serial);
        self.standing.insert(serial, effect);
        if let Some(&oldest) = singles.first().filter(|_| singles.len() > MOST_SINGLE) {
            self.sum_up(oldest);
        }
    }

    pub(super) fn summed(&self) -> impl Iterator<Item = (&Origin, &Summed)> {
        self.summed.iter()
    }

    fn remove(&mut self, serial: Serial) -> Emitted {
        let effect = self.standing.remove(&serial).expect("the effect stands");
        self.by_origin.entry(Origin::of(&effect)).or_default().remove(&serial);
        if let Some([amount, _]) = amount_and_opposite(effect.kind) {
            let Emitted { directive, span, .. } = effect;
            self.additions.remove(&Addition { amount, directive, span, serial });
        }
        effect
    }

    fn sum_up(&mut self, serial: Serial) {
        let effect = self.remove(serial);
        let each = amount_and_opposite(effect.kind).map(|[amount, _]| amount);
        let (total, until) = (Total::of(effect.kind), effect.time);
        let with_this = |sum: &mut Summed| {
            let each = each.filter(|_| each == sum.each);
            *sum = Summed { count: sum.count + 1, total: sum.total.plus(total), until, each };
        };
        let alone = Summed { count: 1, total, until, each };
        self.summed.entry(Origin::of(&effect)).and_modify(with_this).or_insert(alone);
    }

    /// Takes one addition of this amount out of a sum, and says whether there was one.
    fn undo_summed(&mut self, amount: Amount, undoing: EffectKind) -> bool {
        let found = self.summed.iter_mut().find(|(_, sum)| sum.each == Some(amount));
        let Some((&origin, sum)) = found else { return false };
        (sum.count, sum.total) = (sum.count - 1, sum.total.plus(Total::of(undoing)));
        if sum.count == 0 {
            self.summed.remove(&origin);
        }
        true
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
