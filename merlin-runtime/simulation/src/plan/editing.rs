//! Editing a plan in the model's own types.

use merlin_core::activity::ActivityType;
use merlin_core::parameters::Parameters;
use merlin_core::time::Duration;
use merlin_core::value::{DecodeError, Value};

use super::{Anchor, Directive, Plan};

/// Spares [`Plan::add`] a search through the directives that it has seen before.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct HighestId {
    among_first: usize,
    /// The id of the last of those. If it has changed, so has the list.
    last: Option<i64>,
    id: i64,
}

/// It is no part of what the plan says.
impl PartialEq for HighestId {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Plan {
    /// Sets the whole configuration.
    pub fn configure(&mut self, configuration: &impl Parameters) {
        self.configuration = Value::of(configuration);
    }

    /// Adds a directive at an offset from the start of the plan, with an id above all the others.
    ///
    /// A plan holds only parameters, so the activity's other fields start from their defaults.
    pub fn add<A: ActivityType>(&mut self, offset: Duration, activity: A) -> Added<'_> {
        let id = self.next_id();
        self.directives.push(Directive::of(id, &activity, offset));
        self.highest_id = HighestId { among_first: self.directives.len(), last: Some(id), id };
        Added(self.directives.last_mut().expect("it was just added"))
    }

    /// An id above those of all the directives, and at least 1.
    pub fn next_id(&self) -> i64 {
        let HighestId { among_first, last, id } = self.highest_id;
        let (highest, unseen) = match self.directives.split_at_checked(among_first) {
            Some((seen, unseen)) if seen.last().map(|it| it.id) == last => (id, unseen),
            _ => (0, &self.directives[..]),
        };
        unseen.iter().fold(highest, |highest, it| highest.max(it.id)).saturating_add(1)
    }

    /// The directive with this id.
    pub fn directive(&self, id: i64) -> Option<&Directive> {
        self.directives.iter().find(|directive| directive.id == id)
    }

    /// The directive with this id, to change it.
    pub fn directive_mut(&mut self, id: i64) -> Option<&mut Directive> {
        self.highest_id = HighestId::default();
        self.directives.iter_mut().find(|directive| directive.id == id)
    }

    /// Takes out the directive with this id. Anchors to it must be changed before the plan can run.
    pub fn remove(&mut self, id: i64) -> Option<Directive> {
        let index = self.directives.iter().position(|directive| directive.id == id)?;
        Some(self.directives.remove(index))
    }
}

impl Directive {
    /// A directive for this activity, at an offset from the start of the plan.
    pub fn of<A: ActivityType>(id: i64, activity: &A, offset: Duration) -> Self {
        Self { arguments: Value::of(activity), ..Self::new(id, A::NAME, offset) }
    }

    /// Its arguments as an `A`, with defaults filled in. The type's name may have a prefix.
    pub fn activity<A: ActivityType>(&self) -> Result<A, DecodeError> {
        let is_named = |name: &&str| self.activity_type.ends_with(name);
        if !is_named(&A::NAME) && !A::EARLIER_NAMES.iter().any(is_named) {
            let (id, found) = (self.id, self.activity_type.escape_debug());
            return Err(DecodeError::new(format!(
                "directive {id} is a `{found}`, not a `{}`",
                A::NAME
            )));
        }
        A::from_arguments(&self.arguments)
    }

    /// Changes its arguments as an `A`.
    pub fn edit<A: ActivityType>(&mut self, edit: impl FnOnce(&mut A)) -> Result<(), DecodeError> {
        let mut activity = self.activity()?;
        edit(&mut activity);
        self.arguments = Value::of(&activity);
        Ok(())
    }
}

/// The directive that [`Plan::add`] has just added.
#[derive(Debug)]
pub struct Added<'a>(&'a mut Directive);

impl Added<'_> {
    /// Counts its offset from this anchor.
    pub fn anchored(self, anchor: Anchor) -> Self {
        self.0.anchor = anchor;
        self
    }

    /// Gives it to the subsystem that the mission declares with `as "Prefix"`.
    pub fn prefixed(self, prefix: &str) -> Self {
        self.0.activity_type.insert_str(0, prefix);
        self.0.name.insert_str(0, prefix);
        self
    }

    /// Its id, for other directives' anchors.
    pub fn id(self) -> i64 {
        self.0.id
    }
}
