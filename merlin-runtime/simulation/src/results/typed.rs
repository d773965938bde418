//! Asking for results by the model's own types.

use std::any::Any;

use merlin_core::activity::EffectModel;
use merlin_core::time::Duration;
use merlin_core::value::{DecodeError, ValueMapper};

use super::{Results, Span};
use crate::wording::unknown;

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
    pub fn value<T: ValueMapper>(&self, resource: &str, time: Duration) -> Result<T, ValueError> {
        let names = self.header.catalog.resources.iter().map(|each| each.name.as_str());
        let missing = || ValueError::UnknownResource(unknown("resource", resource, names));
        let profile = self.profile(resource).ok_or_else(missing)?;
        let value = profile.at(time).ok_or(ValueError::OutsideWindow(time))?;
        Ok(T::decode(&value).map_err(|error| error.in_field(resource))?)
    }
}

/// Why [`Results::value`] has no answer.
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
}
