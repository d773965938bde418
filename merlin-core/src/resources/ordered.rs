//! Effects whose order matters, made concurrent in a defined order.

use crate::context;
use crate::protocol::{EffectTrait, TaskIdentity};
use crate::value::Encoder;

/// The running task.
#[track_caller]
pub(super) fn this_task() -> TaskIdentity {
    context::with(|running| running.scheduler.identity())
}

/// Steps that keep their order within a branch. Concurrent branches go by their first task.
#[derive(Clone)]
pub(super) struct Ordered<S> {
    branches: Vec<Branch<S>>,
}

type Branch<S> = (TaskIdentity, Vec<S>);

impl<S: Clone> Ordered<S> {
    /// The effect of one task's step.
    pub(super) fn step((task, step): &(TaskIdentity, S)) -> Self {
        Self { branches: vec![(*task, vec![step.clone()])] }
    }

    /// All steps, in order.
    pub(super) fn steps(self) -> impl Iterator<Item = S> {
        self.sorted().flat_map(|(_, steps)| steps)
    }

    fn sorted(mut self) -> impl Iterator<Item = Branch<S>> {
        self.branches.sort_by_key(|(task, _)| *task);
        self.branches.into_iter()
    }
}

/// One of the steps of an [`Ordered`] effect.
pub(super) trait Described: Clone + 'static {
    /// See [`EffectTrait::describe`].
    fn describe(&self, out: &mut dyn Encoder);
}

impl<S: Described> EffectTrait for Ordered<S> {
    fn empty() -> Self {
        Self { branches: Vec::new() }
    }

    fn sequentially(self, later: Self) -> Self {
        if self.branches.is_empty() || later.branches.is_empty() {
            return self.concurrently(later);
        }
        let joined = self.sorted().chain(later.sorted()).reduce(|mut whole, (_, steps)| {
            whole.1.extend(steps);
            whole
        });
        Self { branches: joined.into_iter().collect() }
    }

    fn concurrently(mut self, mut other: Self) -> Self {
        if other.branches.len() > self.branches.len() {
            std::mem::swap(&mut self, &mut other);
        }
        self.branches.append(&mut other.branches);
        self
    }

    fn describe(&self, out: &mut dyn Encoder) {
        let steps: Vec<_> = self.clone().steps().collect();
        if let [only] = &steps[..] {
            return only.describe(out);
        }
        out.begin_list();
        steps.iter().for_each(|step| step.describe(out));
        out.end_list();
    }
}
