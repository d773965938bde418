//! Asking for results by the model's own types.

use std::any::Any;

use merlin_core::activity::EffectModel;

use super::{Results, Span};

/// The span of one activity of type `A`, with its arguments and attributes in their own types.
#[derive(Debug)]
#[non_exhaustive]
pub struct TypedSpan<'a, A: EffectModel> {
    /// When it ran, and for what directive or parent.
    pub span: Span<'a>,
    /// The activity itself.
    pub arguments: &'a A,
    /// What its body returned, or `None` if it is unfinished or was interrupted.
    pub attributes: Option<&'a A::Output>,
}

impl Results {
    /// Each activity of type `A` that started, in the order in which they did.
    pub fn activities<A: EffectModel>(&self) -> impl DoubleEndedIterator<Item = TypedSpan<'_, A>> {
        self.spans().filter_map(|span| {
            let arguments = (span.arguments() as &dyn Any).downcast_ref()?;
            let attributes = span.attributes().and_then(|it| (it as &dyn Any).downcast_ref());
            Some(TypedSpan { span, arguments, attributes })
        })
    }
}
