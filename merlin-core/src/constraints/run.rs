use std::any::{Any, TypeId, type_name};
use std::cell::RefCell;
use std::fmt;

use rustc_hash::FxHashMap;

use super::needs::Margins;
use super::{Activities, Activity, DiscreteProfile, Interval, RealProfile, context};
use crate::activity::EffectModel;
use crate::protocol::{History, NodeId, ResourceType, Segments, SpanRecord};
use crate::resources::{Handle, IntoDiscrete, Quantity};
use crate::scope::Scope;
use crate::time::{Duration, Timestamp};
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
    pub(super) world: Interval,
    /// The last instant of the history that counts.
    pub(super) end: Duration,
}

impl<'a> Run<'a> {
    /// The time that was simulated, both ends included. For a constraint, that includes the runs
    /// that this one has resumed.
    pub fn scope(&self) -> Interval {
        self.world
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
            RealProfile::<Q>::of_type(resource, segments, self.covered_by(segments))
        })
    }

    /// The profile of a resource that changes in steps.
    #[track_caller]
    pub fn discrete<T: ValueMapper + PartialEq>(
        &self,
        resource: impl IntoDiscrete<Value = T> + Handle,
    ) -> DiscreteProfile<T> {
        self.profile(resource.id(), |resource, segments| {
            DiscreteProfile::recorded(resource, segments, self.covered_by(segments))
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
        context::reads(|reads| reads.directive_types.extend(&offered));
        let known_from = offered.iter().map(|&offer| self.history.spans_known_from(offer)).max();
        let known = (known_from.expect("there is an offer")..=self.end).into();
        let spans = offered.iter().flat_map(|&offer| self.history.spans(Some(offer)));
        let mut list: Vec<_> = (spans.filter(|span| span.start <= self.end))
            .map(|span| SpanRecord { end: span.end.filter(|end| *end <= self.end), ..span })
            .map(|span| Activity {
                index: span.index,
                activity_type: span.activity_type,
                interval: running(&span, self.end),
                is_cut_short: span.end.is_none() && self.end < self.world.end(),
                arguments: (span.arguments as &dyn Any)
                    .downcast_ref()
                    .expect("a span holds the type of its activity"),
            })
            .collect();
        list.sort_by_key(|activity| (activity.interval.from, activity.index));
        Activities { name: A::NAME, world: self.world, known, margins: Margins::default(), list }
    }

    fn covered_by(&self, segments: &dyn Segments) -> Interval {
        (segments.segment(0).0..=self.end).into()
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
        context::reads(|reads| {
            if !reads.nodes.contains(&node) {
                reads.nodes.push(node);
            }
        });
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

/// When a span ran, in results that reach to `last`.
pub(super) fn running(span: &SpanRecord<'_>, last: Duration) -> Interval {
    match span.end {
        Some(end) if end > span.start => (span.start..end).into(),
        Some(end) => Interval::instant(end),
        None => (span.start..=last).into(),
    }
}
