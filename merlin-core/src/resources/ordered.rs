//! Effects whose order matters, made concurrent in a defined order.

use std::collections::VecDeque;

use smallvec::SmallVec;

use crate::context;
use crate::protocol::{EffectKind, EffectTrait, Strand, TaskIdentity};
use crate::random::generator::mix;
use crate::value::Encoder;

/// The running task. Each of its strands counts as a task of its own.
#[track_caller]
pub(super) fn this_task() -> TaskIdentity {
    context::with(|running| {
        let task = running.scheduler.identity();
        match running.own.place.get().strand {
            Strand::MAIN => task,
            // A task's children are numbered from 1, so this path is none of theirs.
            strand => TaskIdentity { path: mix(mix(task.path, 0), strand.0), ..task },
        }
    })
}

/// Steps that keep their order within a branch. Concurrent branches go by their first task.
#[derive(Clone)]
pub(super) struct Ordered<S> {
    branches: SmallVec<[Branch<S>; 1]>,
}

#[derive(Clone)]
struct Branch<S> {
    first_task: TaskIdentity,
    steps: VecDeque<S>,
}

impl<S> Branch<S> {
    /// Moves the shorter of the two, so that a long chain of spawns does not cost its square.
    fn followed_by(mut self, mut later: Self) -> Self {
        if self.steps.len() >= later.steps.len() {
            self.steps.append(&mut later.steps);
            return self;
        }
        while let Some(step) = self.steps.pop_back() {
            later.steps.push_front(step);
        }
        Self { steps: later.steps, ..self }
    }
}

impl<S: Clone> Ordered<S> {
    /// The effect of one task's step.
    pub(super) fn step((task, step): &(TaskIdentity, S)) -> Self {
        Self { branches: [Branch { first_task: *task, steps: [step.clone()].into() }].into() }
    }

    /// All steps, in order.
    pub(super) fn steps(self) -> impl Iterator<Item = S> {
        self.sorted().flat_map(|branch| branch.steps)
    }

    fn sorted(mut self) -> impl Iterator<Item = Branch<S>> {
        self.branches.sort_by_key(|branch| branch.first_task);
        self.branches.into_iter()
    }
}

/// One of the steps of an [`Ordered`] effect.
pub(super) trait Described: Clone + 'static {
    /// See [`EffectTrait::describe`].
    fn describe(&self, out: &mut dyn Encoder);

    /// See [`EffectTrait::kind`].
    fn kind(&self) -> EffectKind {
        EffectKind::Other
    }
}

impl<S: Described> EffectTrait for Ordered<S> {
    fn empty() -> Self {
        Self { branches: SmallVec::new() }
    }

    fn sequentially(self, later: Self) -> Self {
        if self.branches.is_empty() || later.branches.is_empty() {
            return self.concurrently(later);
        }
        let joined = self.sorted().chain(later.sorted()).reduce(Branch::followed_by);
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

    fn kind(&self) -> EffectKind {
        match &Vec::from_iter(self.clone().steps())[..] {
            [only] => only.kind(),
            _ => EffectKind::Other,
        }
    }
}
