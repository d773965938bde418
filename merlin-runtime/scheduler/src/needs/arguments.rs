//! Whether the arguments that were worked out for an activity are still right.

use merlin_core::time::Duration;
use merlin_core::value::Value;

use super::Scene;
use super::each::Cause;
use super::occurrences::Occurrence;
use crate::brief::Leaf;
use crate::goal::Demand;
use crate::pattern::agrees;
use crate::stretch::TICK;
use crate::template::{Derived, Origin, Template};

impl Scene<'_> {
    /// The start of the first placement of a recurrence or an amount whose arguments are no longer
    /// what the resources say. Other goals have a need for each placement, which shows that.
    pub(crate) fn first_stale(self, leaf: &Leaf) -> Option<Duration> {
        let is_repeated = matches!(leaf.goal.demand, Demand::Every { .. } | Demand::Amount { .. });
        let template =
            leaf.goal.templates.first().filter(|it| is_repeated && it.reads_resources())?;
        let is_own = |it: &Occurrence<'_>| {
            it.ids().any(|id| self.placed.get(&id).is_some_and(|it| it.leaf == leaf.owner))
        };
        let mut all = self.occurrences(template, None).into_iter();
        all.find(|it| is_own(it) && !has_arguments(self, it, template, None))
            .map(|it| it.members[0].start)
    }
}

/// Whether an occurrence has the arguments that the template would work out for it.
pub(super) fn has_arguments(
    scene: Scene<'_>,
    occurrence: &Occurrence<'_>,
    template: &Template,
    cause: Option<&Cause>,
) -> bool {
    let start = occurrence.members[0].start;
    template.members.iter().zip(&occurrence.members).all(|(member, sighting)| {
        member.derived.iter().all(|derived| {
            let arguments = Value::of(sighting.arguments);
            let Some(found) = arguments.get(&derived.parameter) else { return false };
            match &derived.origin {
                Origin::NeededLength => true,
                Origin::Resource(name, edge) => {
                    let time = edge.zip(cause).map_or(start, |(edge, cause)| cause.edge(edge));
                    // What it read after its own start may be its own doing.
                    time > start || is_reading(scene, derived, name, time, start, found)
                }
                origin => cause
                    .and_then(|cause| cause.value(origin))
                    .is_some_and(|it| agrees(&derived.scale.apply(it), found)),
            }
        })
    })
}

/// Whether an argument is what a resource held at a time. If that is the activity's own `start`,
/// the results show only the value after the activity has acted.
fn is_reading(
    scene: Scene<'_>,
    derived: &Derived,
    resource: &str,
    time: Duration,
    start: Duration,
    found: &Value,
) -> bool {
    let at = |time| scene.value(resource, time).map(|value| derived.scale.apply(value));
    let Some(value) = at(time).filter(|value| !agrees(value, found)) else { return true };
    if time != start {
        return false;
    }
    let Some(before) = at(time - TICK) else { return true };
    let is_shared = || {
        let touching =
            scene.results.spans().filter(|it| it.start() == time || it.end() == Some(time));
        touching.count() > 1
    };
    !agrees(&before, &value) && (agrees(&before, found) || is_shared())
}
