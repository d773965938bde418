//! Works out an integral's course from one change, or one meeting with a bound, to the next.

use std::sync::Arc;

use crate::auto_value_mapper;
use crate::node::Node;
use crate::protocol::{Expiring, Querier, Resource};
use crate::resources::crossing::Relation;
use crate::resources::discrete::sooner;
use crate::resources::exact_sum::ExactSum;
use crate::resources::quantity::Total;
use crate::resources::truth::after;
use crate::resources::{Amount, Polynomial, Real};
use crate::time::Duration;

pub(super) const LOW: usize = 0;
pub(super) const HIGH: usize = 1;

/// No model needs more, while an integral that is fed back into itself gains one with each pass.
const HIGHEST_DEGREE: usize = 32;

/// Bounds are worked out with rounding. A difference below this share of the largest size that the
/// volume or a bound has had is taken for that.
const ROUNDING: f64 = 1e-12;

#[auto_value_mapper]
struct Inputs {
    rate: Polynomial,
    bounds: [Option<Polynomial>; 2],
    added: ExactSum,
}

/// A stretch of time in which the inputs hold their courses and no bound is reached or left.
#[auto_value_mapper]
pub(super) struct Leg {
    inputs: Inputs,
    start: Duration,
    end: Option<Duration>,
    pub(super) course: Polynomial,
    /// The bound at which the volume rests, and the rate at which it is pressed against it.
    pressed: Option<(usize, Polynomial)>,
    /// What each bound had turned away by the start.
    losses: [f64; 2],
    /// See [`ROUNDING`].
    scale: f64,
}

impl Leg {
    pub(super) fn excess(&self, side: usize) -> Polynomial {
        match &self.pressed {
            Some((at, excess)) if *at == side => excess.clone(),
            _ => Polynomial::constant(0.0),
        }
    }

    pub(super) fn loss(&self, side: usize) -> Polynomial {
        self.excess(side).integral(self.start, self.losses[side])
    }
}

pub(super) struct Integrator<Q: Amount> {
    pub(super) name: String,
    pub(super) initial: f64,
    pub(super) rate: Real<Q::Rate>,
    pub(super) bounds: [Option<Real<Q>>; 2],
    pub(super) added: Node<ExactSum>,
}

impl<Q: Amount> Resource for Integrator<Q> {
    /// Shared, because most evaluations only find that the leg goes on.
    type Dynamics = Arc<Leg>;

    fn dynamics(&self, query: &mut dyn Querier, last: Option<&Arc<Leg>>) -> Expiring<Arc<Leg>> {
        let (now, rate) = (query.now(), self.rate.query(query));
        let mut bound = |side: usize| Some(self.bounds[side]?.query(query));
        let bounds = [bound(LOW), bound(HIGH)];
        let added = self.added.query(query);
        let goes_on = |Leg { inputs, end, .. }: &Leg| {
            end.is_none_or(|end| now < end)
                && (&inputs.rate, &inputs.added, &inputs.bounds) == (&rate, added, &bounds)
        };
        let leg = match last {
            Some(last) if goes_on(last) => last.clone(),
            _ => {
                let inputs = Inputs { rate, bounds, added: added.clone() };
                Arc::new(next_leg(&self.name, self.initial, last.map(Arc::as_ref), inputs, now))
            }
        };
        Expiring { expiry: leg.end, value: leg }
    }
}

/// The level of a bound, unless it stands for no limit, as `f64::MAX` does: it is too large for one
/// unit, or a second of its own motion, to change it. Its size says nothing about rounding.
fn limit(bound: &Polynomial, now: Duration) -> Option<f64> {
    let level = bound.at(now);
    (level + 1.0 != level || level + bound.derivative().at(now) != level).then_some(level)
}

fn next_leg(name: &str, initial: f64, last: Option<&Leg>, inputs: Inputs, now: Duration) -> Leg {
    let (mut value, mut losses, mut added) = (initial, [0.0; 2], inputs.added.clone());
    if let Some(last) = last {
        (value, losses) = (last.course.at(now), last.losses);
        if let Some((side, _)) = last.pressed {
            losses[side] = last.loss(side).at(now);
        }
        added.include(&last.inputs.added.clone().negated());
    }
    let added = added.value();
    value += added;

    let Inputs { rate, bounds, .. } = &inputs;
    let level = |side: usize, absent| bounds[side].as_ref().map_or(absent, |bound| bound.at(now));
    let [low, high] = [level(LOW, f64::NEG_INFINITY), level(HIGH, f64::INFINITY)];
    let limits = bounds.iter().flatten().filter_map(|bound| limit(bound, now));
    let sizes = limits.chain([value.max(low).min(high)]).filter(|it| it.is_finite());
    let scale = sizes.fold(last.map_or(0.0, |last| last.scale), |most, it| most.max(it.abs()));
    let slack = ROUNDING * scale;
    assert!(low <= high + slack, "the bounds of `{name}` have crossed: {low} is not below {high}");
    let raised = bounds[HIGH].as_ref().filter(|_| high < low);
    let raised = raised.map(|bound| bound.derivative().integral(now, low));
    let levels @ [low, high] = [low, high.max(low)];
    // A bound that changes course without a jump keeps what rests on it. A large bound makes the
    // slack large, so the gap must also be too small for this volume to show.
    if let Some((side, excess)) = last.and_then(|last| last.pressed.as_ref()) {
        let unseen =
            ROUNDING * value.abs() + excess.at(now).abs() * Duration::MICROSECOND.as_secs_f64();
        if added == 0.0 && (value - levels[*side]).abs() <= slack.min(unseen) {
            value = levels[*side];
        }
    }
    assert!(rate.at(now).is_finite(), "the rate of `{name}` is {}", rate.at(now));
    assert!(
        rate.degree() < HIGHEST_DEGREE,
        "the rate of `{name}` is of degree {HIGHEST_DEGREE} or more; if it depends on the integral itself, \
         break the loop with `sampled` or `delayed`"
    );
    losses[LOW] += (low - value).max(0.0);
    losses[HIGH] += (value - high).max(0.0);
    value = value.clamp(low, high);

    let mut course = rate.integral(now, value);
    let (mut end, mut pressed) = (None, None);
    for (side, reaches) in [(HIGH, Relation::AtLeast), (LOW, Relation::AtMost)] {
        let raised = raised.as_ref().filter(|_| side == HIGH);
        let Some(bound) = raised.or(bounds[side].as_ref()) else { continue };
        // One polynomial decides both whether the volume rests and when it arrives, so the two never
        // disagree by a rounding and chatter.
        let closing = rate - &bound.derivative();
        if value == levels[side] && reaches.holds(&closing.at(now), &0.0) {
            end = reaches.being(false).first(
                (&closing, &Polynomial::constant(0.0)),
                now,
                Duration::MAX,
            );
            pressed = Some((side, if side == HIGH { closing } else { -&closing }));
            course = bound.clone();
            break;
        }
        let gap = closing.integral(now, value - levels[side]);
        end = sooner(end, reaches.arrival((&course, bound), &gap, after(now), Duration::MAX));
    }
    if let [Some(low), Some(high)] = bounds
        && low.degree() + high.degree() > 0
    {
        let high = high + &Polynomial::constant(slack);
        end = sooner(end, Relation::Above.first((low, &high), after(now), Duration::MAX));
    }
    Leg { inputs, start: now, end, course, pressed, losses, scale }
}
