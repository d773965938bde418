//! Asking for results by the model's own types.

use std::any::Any;

use merlin_core::activity::EffectModel;
use merlin_core::time::Duration;
use merlin_core::value::{DecodeError, ValueMapper, did_you_mean};

use super::{Results, Span};

/// One run of the activity type `A`.
#[derive(Debug)]
#[non_exhaustive]
pub struct Activity<'a, A: EffectModel> {
    /// When it ran, and for what directive or parent.
    pub span: Span<'a>,
    /// The activity itself.
    pub arguments: &'a A,
    /// What its body returned, or `None` if it is unfinished.
    pub attributes: Option<&'a A::Output>,
}

impl Results {
    /// Each activity of type `A` that started, in the order in which they did.
    pub fn activities<A: EffectModel>(&self) -> impl DoubleEndedIterator<Item = Activity<'_, A>> {
        self.spans().filter_map(|span| {
            let arguments = (span.arguments() as &dyn Any).downcast_ref()?;
            let attributes = span.attributes().and_then(|it| (it as &dyn Any).downcast_ref());
            Some(Activity { span, arguments, attributes })
        })
    }

    /// The value of a resource once all that happens at `time` has. A real resource is an `f64`.
    ///
    /// The error says so if there is no such resource, the time is outside the results, or the
    /// value is not a `T`.
    pub fn value<T: ValueMapper>(&self, resource: &str, time: Duration) -> Result<T, DecodeError> {
        let Some(profile) = self.profile(resource) else {
            let names = self.profiles().map(|profile| profile.resource().name.as_str());
            let hint =
                did_you_mean(resource, names).map(|name| format!("; did you mean `{name}`?"));
            let hint = hint.unwrap_or_default();
            return Err(DecodeError::new(format!("there is no resource `{resource}`{hint}")));
        };
        let outside = || DecodeError::new(format!("the results hold no value at {time}"));
        T::decode(&profile.at(time).ok_or_else(outside)?).map_err(|error| error.in_field(resource))
    }
}
