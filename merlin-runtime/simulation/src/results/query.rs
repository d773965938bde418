//! Asking results for profiles and windows, by name or by the model's own handles.

use merlin_core::constraints::{DiscreteProfile, Interval, RealProfile, Run};
use merlin_core::model::MissionModel;
use merlin_core::protocol::{ProfileKind, Segments};
use merlin_core::resources::Quantity;
use merlin_core::time::Duration;
use merlin_core::value::{DecodeError, Shape, Value, ValueMapper};
use merlin_engine::panics;

use super::{Profile, Results, View};
use crate::wording::unknown;

/// Why a question to [`Results`] has no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ValueError {
    /// The model records no such resource. The message suggests one.
    #[error("{0}")]
    UnknownResource(String),
    /// The results do not cover this time.
    #[error("the results hold no value at {0}")]
    OutsideWindow(Duration),
    /// The value is not of the type asked for.
    #[error(transparent)]
    Decode(#[from] DecodeError),
    /// The query took a value or a total from these times, for which it lacks data.
    #[error("the query lacks data for {0:?}")]
    LacksData(Vec<Interval>),
    /// The query could not be run, or panicked. The message says why.
    #[error("{0}")]
    Failed(String),
}

impl Results {
    /// The value of a resource once all that happens at `time` has.
    ///
    /// A real resource is an `f64`, and one that measures time is a `Duration` too.
    pub fn value<T: ValueMapper>(&self, resource: &str, time: Duration) -> Result<T, ValueError> {
        let profile = self.profile_named(resource)?;
        let mut value = profile.at(time).ok_or(ValueError::OutsideWindow(time))?;
        if let Value::Real(seconds) = value
            && T::schema().shape == Shape::Duration
            && profile.stored().is_some_and(Segments::holds_durations)
        {
            value = Value::of(&Duration::from_number(seconds));
        }
        Ok(T::decode(&value).map_err(|error| error.in_field(resource))?)
    }

    /// The profile of a resource that holds numbers, whether it moves smoothly or in steps.
    ///
    /// True is 1, a duration counts in seconds, and an absent value is unknown.
    pub fn real(&self, resource: &str) -> Result<RealProfile, ValueError> {
        let profile = self.profile_named(resource)?;
        let found = profile.resource();
        let is_number = matches!(
            found.schema.shape,
            Shape::Real | Shape::Int | Shape::Duration | Shape::Boolean
        );
        if found.kind == ProfileKind::Discrete && !is_number {
            return Err(DecodeError::new("it is not a number").in_field(resource).into());
        }
        Ok(RealProfile::recorded(found, self.segments_of(profile)?, self.window().into()))
    }

    /// The profile of a resource that changes in steps. Any such resource can be had as a [`Value`].
    pub fn discrete<T: ValueMapper + PartialEq>(
        &self,
        resource: &str,
    ) -> Result<DiscreteProfile<T>, ValueError> {
        let profile = self.profile_named(resource)?;
        if profile.resource().kind == ProfileKind::Real {
            return Err(DecodeError::new("it moves smoothly; use `real`")
                .in_field(resource)
                .into());
        }
        let segments = self.segments_of(profile)?;
        DiscreteProfile::recorded(profile.resource(), segments, self.window().into())
            .map_err(|error| error.in_field(resource).into())
    }

    /// Runs a function that takes what a constraint does: the mission or one of its subsystems, and
    /// the results in the model's own types.
    pub fn query<M: MissionModel, T>(
        &self,
        query: impl FnOnce(&M, &Run<'_>) -> T,
    ) -> Result<T, ValueError> {
        let answer =
            self.with_checker(View::Own, |checker, _| panics::catch(|| checker.query(query)));
        answer
            .map_err(ValueError::Failed)?
            .map_err(|panic| ValueError::Failed(panic.to_string()))?
            .map_err(ValueError::LacksData)
    }

    fn profile_named(&self, name: &str) -> Result<Profile<'_>, ValueError> {
        let names = self.header.catalog.resources.iter().map(|each| each.name.as_str());
        self.profile(name)
            .ok_or_else(|| ValueError::UnknownResource(unknown("resource", name, names)))
    }

    fn segments_of<'a>(&self, profile: Profile<'a>) -> Result<&'a dyn Segments, ValueError> {
        profile.stored().ok_or(ValueError::OutsideWindow(*self.window().start()))
    }
}
