//! Knows an act of a saved history again, after the model has renamed what it names.

use merlin_core::protocol::in_some_spelling;

use super::Engine;
use super::history::{Act, Verb};

impl Engine {
    /// What `act_of` gives, or the `saved` act if that is the same under earlier names.
    pub(super) fn as_saved(
        &mut self,
        saved: Option<&Act>,
        act_of: impl Fn(&mut Self) -> Option<Act>,
    ) -> Option<Act> {
        let act = act_of(self)?;
        let Some(saved) = saved.filter(|saved| **saved != act && saved.verb == act.verb) else {
            return Some(act);
        };
        let subject = match (saved.verb, saved.subject.as_deref()) {
            (Verb::Spawn | Verb::Call, Some(name)) => {
                Some(self.model_type.directive_type(name).map_or(name, |(_, kind)| kind.name()))
            }
            (_, subject) => subject,
        };
        let is_same = subject == act.subject.as_deref()
            && in_some_spelling(|| act_of(self).is_some_and(|it| it.detail == saved.detail));
        Some(if is_same { saved.clone() } else { act })
    }
}
