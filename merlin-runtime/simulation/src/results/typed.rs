//! Asking for results by the model's own types.

use std::any::Any;

use merlin_core::activity::EffectModel;

use super::{Results, Span};

/// One run of the activity type `A`.
#[derive(Debug)]
#[non_exhaustive]
pub struct Activity<'a, A: EffectModel> {
    /// When it ran, and for what directive or parent.
    pub span: Span<'a>,
    /// The activity itself.
    pub arguments: &'a A,
    /// What its body returned, or `None` if it is unfinished or was interrupted.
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
}
