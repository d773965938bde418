//! From a slot and a start to directives in the plan.

use merlin_core::time::Duration;
use merlin_core::value::Value;
use merlin_simulation::plan::{Anchor, Directive};
use smallvec::SmallVec;

use super::agenda::Slot;
use super::{ALLOWANCE_PER_SLOT, Solver};
use crate::bench::Placement;
use crate::goal::{Demand, Timing};
use crate::needs::Want;
use crate::obstacle::{Obstacle, ObstacleKind};
use crate::stretch::{FAR, Stretch};
use crate::template::{Edge, Member, Origin, Template, examine};

pub(super) type Ids = SmallVec<[i64; 2]>;

/// How long after a placement's start its parts come.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Shape {
    /// The start and the end of the part to which the goal's times apply.
    pub(super) lead: Duration,
    pub(super) timed_end: Duration,
    pub(super) total: Duration,
}

impl Shape {
    fn of(template: &Template, lengths: impl Iterator<Item = Duration>) -> Self {
        let ((first, last), mut shape) = (template.timed_members(), Self::default());
        for (place, (member, length)) in template.members.iter().zip(lengths).enumerate() {
            if place == first {
                shape.lead = shape.total + member.pause;
            }
            shape.total = (shape.total + member.pause + length).min(FAR / 2);
            if place == last {
                shape.timed_end = shape.total;
            }
        }
        shape
    }

    /// The starts at which it has the timing.
    pub(super) fn starts(self, timing: Timing) -> Stretch {
        let within = timing.within.not_after(timing.within.to - self.total);
        timing.starts.shifted(-self.lead).and(timing.ends.shifted(-self.timed_end)).and(within)
    }

    pub(super) fn timed_part(self, start: Duration) -> Stretch {
        Stretch::new(start + self.lead, start + self.timed_end)
    }
}

/// What can be said of a slot's shape before it is simulated.
#[derive(Clone, Copy)]
pub(super) struct Estimate {
    pub(super) shape: Shape,
    /// Whether the activities declare it. Otherwise it is that of the last of their types.
    pub(super) is_exact: bool,
    /// The least that the first member takes.
    pub(super) head: Duration,
}

impl Solver {
    /// Fails if the model refuses arguments that no start would change.
    pub(super) fn estimate(&mut self, slot: &Slot<'_>) -> Result<Estimate, Obstacle> {
        self.record().allowance += ALLOWANCE_PER_SLOT;
        let mut declared = SmallVec::<[Option<Duration>; 2]>::new();
        for member in &slot.template.members {
            let is_settled = !slot.template.varies_with_start();
            let arguments = is_settled.then(|| self.arguments(slot, member, None)).transpose()?;
            let model = self.brief.frame.simulator.model_type();
            let length = arguments.map(|it| examine(model, &member.pattern.activity_type, &it));
            declared.push(length.transpose()?.flatten());
        }
        let stretches = slot.template.stretches();
        let lengths = slot.template.members.iter().zip(&declared).map(|(member, declared)| {
            let last =
                || self.lengths.get(&member.pattern.activity_type).copied().filter(|_| !stretches);
            declared.or_else(last).unwrap_or_default()
        });
        Ok(Estimate {
            shape: Shape::of(slot.template, lengths),
            is_exact: declared.iter().all(Option::is_some),
            head: declared[0].unwrap_or_default(),
        })
    }

    /// The shape that the last review saw, if all of the template had ended.
    pub(super) fn measure(&mut self, template: &Template) -> Option<Shape> {
        if self.observed.len() != template.members.len() {
            return None;
        }
        for (member, ran) in template.members.iter().zip(&self.observed) {
            match self.lengths.get_mut(&member.pattern.activity_type) {
                Some(length) => *length = ran.length(),
                None => _ = self.lengths.insert(member.pattern.activity_type.clone(), ran.length()),
            }
        }
        Some(Shape::of(template, self.observed.iter().map(|ran| ran.length())))
    }

    /// Adds a slot's directives, without simulating them. If one is refused, some may be left.
    pub(super) fn compose(
        &mut self,
        slot: &Slot<'_>,
        timing: Timing,
        start: Duration,
    ) -> Result<Ids, Obstacle> {
        let needed = match slot.lacking > Duration::ZERO {
            true => slot.lacking.min(timing.within.to - start),
            false => (timing.ends.from - start).max(Duration::ZERO),
        };
        // All are read first, so that the last member can restore what the first has changed.
        let members = slot.template.members.iter();
        let arguments = members.map(|member| self.arguments(slot, member, Some((start, needed))));
        let arguments = arguments.collect::<Result<SmallVec<[_; 2]>, _>>()?;
        let mut ids = Ids::new();
        for (place, (member, arguments)) in slot.template.members.iter().zip(arguments).enumerate()
        {
            let activity_type = &member.pattern.activity_type;
            if slot.template.varies_with_start() {
                examine(self.brief.frame.simulator.model_type(), activity_type, &arguments)?;
            }
            let (anchor, offset) = match ids.last() {
                Some(previous) => (Anchor::EndOf(*previous), member.pause),
                None => self.anchor(slot, start),
            };
            let mut directive = Directive::new(0, activity_type, offset);
            (directive.anchor, directive.arguments) = (anchor, arguments);
            let is_single = matches!(slot.need.want.as_deref(), Some(Want::One { .. }));
            let placement = Placement {
                leaf: self.brief.leaves[slot.leaf].owner,
                ends: allowed_ends(slot, timing, start, place),
                expected_start: (place == 0 && anchor != Anchor::PlanStart).then_some(start),
                need: is_single.then(|| slot.need.key()),
            };
            ids.push(self.bench.add(directive, placement)?);
        }
        Ok(ids)
    }

    /// Only a directive can be an anchor, and nothing can come before the end that it counts from.
    fn anchor(&self, slot: &Slot<'_>, start: Duration) -> (Anchor, Duration) {
        let edge = if let Demand::Each { anchor, .. } = slot.goal.demand { anchor } else { None };
        match edge.zip(slot.cause.and_then(|cause| cause.directive)) {
            Some((Edge::End, (id, ran))) if start >= ran.to => (Anchor::EndOf(id), start - ran.to),
            Some((_, (id, ran))) => (Anchor::StartOf(id), start - ran.from),
            None => (Anchor::PlanStart, start - self.brief.frame.plan_start),
        }
    }

    /// `placing` is the start, and the length that is needed from there.
    fn arguments(
        &mut self,
        slot: &Slot<'_>,
        member: &Member,
        placing: Option<(Duration, Duration)>,
    ) -> Result<Value, Obstacle> {
        let mut arguments = member.pattern.arguments.clone();
        for derived in &member.derived {
            let value = match &derived.origin {
                Origin::NeededLength => placing.map(|(_, needed)| Value::of(&needed)),
                Origin::Resource(name, edge) => {
                    let at_source = edge.zip(slot.cause).map(|(edge, cause)| cause.edge(edge));
                    let time = at_source.or(placing.map(|(start, _)| start)).unwrap_or_default();
                    let read = self
                        .look(Stretch::at(time), |scene, _| scene.results.profile(name)?.at(time));
                    read.map_err(|trouble| trouble.obstacle)?
                }
                origin => slot.cause.and_then(|cause| cause.value(origin)),
            };
            let lack = || {
                ObstacleKind::Validation
                    .because(format!("there is no value for `{}`", derived.parameter))
            };
            arguments
                .push((derived.parameter.clone(), derived.scale.apply(value.ok_or_else(lack)?)));
        }
        Ok(Value::Struct(arguments))
    }
}

/// When the member at this place must end for the whole to have its timing.
fn allowed_ends(slot: &Slot<'_>, timing: Timing, start: Duration, place: usize) -> Stretch {
    let (first, last) = slot.template.timed_members();
    let ends = Stretch::ALWAYS.not_after(timing.within.to);
    if place + 1 == first {
        ends.and(timing.starts.shifted(-slot.template.members[first].pause))
    } else if place == last && slot.least > Duration::ZERO {
        ends.and(timing.ends).not_before(start + slot.least)
    } else if place == last {
        ends.and(timing.ends)
    } else {
        ends
    }
}
