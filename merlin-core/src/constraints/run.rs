use std::any::{Any, TypeId, type_name};
use std::cell::RefCell;
use std::fmt;

use rustc_hash::FxHashMap;

use super::{Activities, Activity, DiscreteProfile, Interval, RealProfile};
use crate::activity::EffectModel;
use crate::protocol::{History, NodeId, ResourceType, Segments, SpanRecord};
use crate::resources::{Handle, IntoDiscrete, Quantity};
use crate::scope::Scope;
use crate::time::Timestamp;
use crate::value::ValueMapper;

/// The profiles that have been made, by their nodes and their types.
pub(super) type Profiles = RefCell<FxHashMap<(NodeId, TypeId), Box<dyn Any>>>;

/// A simulation's results, as a [`constraint`](macro@crate::constraint) or a query sees them.
///
/// Asking for a resource that is not recorded, or an activity that the mission does not offer,
/// panics. The constraint is then reported as not checked, and the plan does not pass.
pub struct Run<'a> {
    pub(super) history: &'a dyn History,
    pub(super) profiles: &'a Profiles,
    pub(super) part: Scope,
}

impl<'a> Run<'a> {
    /// The time that was simulated, both ends included.
    pub fn scope(&self) -> Interval {
        self.history.window().into()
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
        self.profile(resource.id(), |resource, segments| {
            RealProfile::<Q>::of_type(resource, segments, self.scope())
        })
    }

    /// The profile of a resource that changes in steps.
    #[track_caller]
    pub fn discrete<T: ValueMapper + PartialEq>(
        &self,
        resource: impl IntoDiscrete<Value = T> + Handle,
    ) -> DiscreteProfile<T> {
        self.profile(resource.id(), |resource, segments| {
            DiscreteProfile::recorded(resource, segments, self.scope())
                .expect("a profile holds the type of its handle")
        })
    }

    /// The activities of type `A`, whether a directive or another activity started them.
    ///
    /// A subsystem's constraint sees only the subsystem's own, if it offers any of that type.
    #[track_caller]
    pub fn activities<A: EffectModel>(&self) -> Activities<'a, A> {
        let offered = self.part.nearest_directive_types(TypeId::of::<A>());
        assert!(!offered.is_empty(), "`{}` is not an activity of this mission", type_name::<A>());
        let scope = self.scope();
        let spans = offered.iter().flat_map(|&offer| self.history.spans(Some(offer)));
        let mut list: Vec<_> = spans
            .map(|span| Activity {
                index: span.index,
                activity_type: span.activity_type,
                interval: running(&span, scope),
                arguments: (span.arguments as &dyn Any)
                    .downcast_ref()
                    .expect("a span holds the type of its activity"),
            })
            .collect();
        list.sort_by_key(|activity| (activity.interval.from, activity.index));
        Activities { name: A::NAME, scope, list }
    }

    /// Each profile is made once, however many constraints read it.
    #[track_caller]
    fn profile<P: Clone + 'static>(
        &self,
        node: Option<NodeId>,
        make: impl FnOnce(&ResourceType, &dyn Segments) -> P,
    ) -> P {
        let recorded = node.and_then(|node| self.history.profile(node));
        let (Some(node), Some((resource, segments))) = (node, recorded) else {
            panic!("this resource is not in the results; name it with `model.record`")
        };
        let mut profiles = self.profiles.borrow_mut();
        let entry = profiles.entry((node, TypeId::of::<P>()));
        let profile = entry.or_insert_with(|| Box::new(make(resource, segments)));
        profile.downcast_ref().cloned().expect("profiles are kept by their type")
    }
}

impl fmt::Debug for Run<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Run").field("scope", &self.scope()).finish_non_exhaustive()
    }
}

/// When a span ran, in results that cover `scope`.
pub(super) fn running(span: &SpanRecord<'_>, scope: Interval) -> Interval {
    match span.end {
        Some(end) if end > span.start => (span.start..end).into(),
        Some(end) => Interval::instant(end),
        None => (span.start..=scope.end()).into(),
    }
}
