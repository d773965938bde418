use std::any::{Any, TypeId, type_name};
use std::fmt;

use super::checker::Checker;
use super::curve::Curve;
use super::pieces::Pieces;
use super::violation::Label;
use super::{Activities, Activity, DiscreteProfile, Interval, RealProfile};
use crate::activity::EffectModel;
use crate::model::Scope;
use crate::protocol::{Linear, NodeId, ResourceType};
use crate::resources::{Handle, IntoDiscrete, Quantity};
use crate::time::{Duration, Timestamp};
use crate::value::ValueMapper;

/// A simulation's results, as a [`constraint`](macro@crate::constraint) sees them.
///
/// Asking for a resource that is not recorded, or an activity that the mission does not offer,
/// panics. The constraint is then reported as not checked, and the plan does not pass.
pub struct Run<'a> {
    pub(super) checker: &'a Checker<'a>,
    pub(super) part: Scope,
}

impl<'a> Run<'a> {
    /// The time that was simulated, both ends included.
    pub fn scope(&self) -> Interval {
        self.checker.scope
    }

    /// The date at which time is zero.
    pub fn start(&self) -> Timestamp {
        self.part.start()
    }

    /// The profile of a resource that holds a quantity, whether it moves smoothly or in steps.
    ///
    /// For whole numbers, use [`discrete`](Self::discrete) and [`to_real`](DiscreteProfile::to_real).
    #[track_caller]
    pub fn real<Q: Quantity>(&self, resource: impl Handle<Value = Q>) -> RealProfile<Q> {
        let (label, lines) = self.pieces(resource.id(), |segments| {
            if let Some(lines) = segments.downcast_ref::<Vec<(Duration, Linear)>>() {
                return lines.clone();
            }
            let level = |value: Q| Linear { initial: value.to_number(), rate: 0.0 };
            typed::<Q>(segments).iter().map(|&(start, value)| (start, level(value))).collect()
        });
        RealProfile::of(Curve::new(label, lines))
    }

    /// The profile of a resource that changes in steps.
    #[track_caller]
    pub fn discrete<T: ValueMapper + PartialEq>(
        &self,
        resource: impl IntoDiscrete<Value = T> + Handle,
    ) -> DiscreteProfile<T> {
        let (label, steps) = self.pieces(resource.id(), |segments| typed(segments).to_vec());
        DiscreteProfile { label, steps }
    }

    /// The activities of type `A`, whether a directive or another activity started them.
    ///
    /// A subsystem's constraint sees only the subsystem's own, if it offers any of that type.
    #[track_caller]
    pub fn activities<A: EffectModel>(&self) -> Activities<'a, A> {
        let offered = self.part.nearest_directive_types(TypeId::of::<A>());
        assert!(!offered.is_empty(), "`{}` is not an activity of this mission", type_name::<A>());
        let spans = offered.iter().filter_map(|&offer| self.checker.spans.get(offer)).flatten();
        let mut list: Vec<_> = spans
            .map(|span| Activity {
                index: span.id,
                activity_type: span.activity_type,
                interval: span.interval(self.scope()),
                arguments: (span.arguments as &dyn Any)
                    .downcast_ref()
                    .expect("a span holds the type of its activity"),
            })
            .collect();
        list.sort_by_key(|activity| (activity.interval.from, activity.index));
        Activities { name: A::NAME, scope: self.scope(), list }
    }

    /// Each profile is converted once, however many constraints read it.
    #[track_caller]
    fn pieces<T: 'static>(
        &self,
        node: Option<NodeId>,
        convert: impl FnOnce(&dyn Any) -> Vec<(Duration, T)>,
    ) -> (Label, Pieces<T>) {
        let Some((&node, &(resource, segments))) =
            node.and_then(|node| self.checker.profiles.get_key_value(&node))
        else {
            panic!("this resource is not in the results; name it with `model.record`")
        };
        let mut converted = self.checker.converted.borrow_mut();
        let entry = converted.entry((node, TypeId::of::<T>())).or_insert_with(|| {
            let ResourceType { name, schema, .. } = resource;
            let pieces = Pieces::new(self.scope(), convert(segments));
            Box::new((Label::new(name, schema.unit.as_deref()), pieces))
        });
        entry.downcast_ref().cloned().expect("profiles are kept by their type")
    }
}

impl fmt::Debug for Run<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Run").field("scope", &self.scope()).finish_non_exhaustive()
    }
}

fn typed<T: 'static>(segments: &dyn Any) -> &[(Duration, T)] {
    segments.downcast_ref::<Vec<_>>().expect("a profile holds the type of its handle")
}
