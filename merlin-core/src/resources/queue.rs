//! Items that wait their turn.

use std::collections::VecDeque;
use std::marker::PhantomData;
use std::panic::Location;

use super::ordered::{Described, Ordered, this_task};
use super::quantity::described_as;
use super::{Discrete, Handle, Pool};
use crate::actions::wait_until;
use crate::activity::Failure;
use crate::builder::Builder;
use crate::context;
use crate::node::Topic;
use crate::protocol::{CellType, TaskIdentity, Undo};
use crate::time::Duration;
use crate::value::{Encoder, ValueMapper};

/// Items in the order of their arrival, such as commands or files. It reads as a [`Discrete`]: its length.
///
/// Tasks that push in the same round, and tasks that wait to take, go in the order of a [`Pool`].
pub struct Queue<T: ValueMapper> {
    length: Discrete<usize>,
    items: Discrete<VecDeque<T>>,
    /// Apart from the rest, because a saved task keeps a copy of all that it has read.
    front: Discrete<Option<T>>,
    /// Lets one task take at a time, so no two get the same item.
    turn: Pool,
    topic: Topic<(TaskIdentity, Option<T>)>,
}

handle!(Queue<T: ValueMapper>, length: Discrete<usize>);

impl Builder {
    /// Adds an empty [`Queue`]. Its length is recorded under `name`.
    #[track_caller]
    pub fn queue<T: ValueMapper>(&mut self, name: impl AsRef<str>) -> Queue<T> {
        let (topic, name) = (self.topic(), name.as_ref());
        let items =
            self.follow(topic, Ordered::step, name, QueueCell(PhantomData), VecDeque::new());
        let length = Discrete::derived(move |query| items.query(query).len()).recorded(name);
        Queue {
            length,
            items: items.into(),
            front: Discrete::derived(move |query| items.query(query).front().cloned()),
            turn: self.pool(format!("{name}#turn"), 1).unrecorded(),
            topic,
        }
    }
}

impl<T: ValueMapper> Queue<T> {
    /// The items, oldest first.
    pub fn items(self) -> Discrete<VecDeque<T>> {
        self.items
    }

    /// Adds an item at the back.
    #[track_caller]
    pub fn push(self, item: T) {
        self.topic.emit((this_task(), Some(item)));
    }

    /// Waits until there is an item for this task, and takes it from the front.
    #[track_caller]
    pub fn take(self) -> impl Future<Output = T> {
        let source = Location::caller();
        self.turn.using(1, async move {
            wait_until(self.length.at_least(1)).await;
            let item = self.front.get().expect("only the task whose turn it is takes");
            context::emit(self.topic.id(), &(this_task(), None::<T>), source);
            item
        })
    }
}

impl<T: ValueMapper> Described for Option<T> {
    fn describe(&self, out: &mut dyn Encoder) {
        match self {
            Some(item) => described_as("push", item, out),
            None => described_as("take", &1, out),
        }
    }
}

struct QueueCell<T>(PhantomData<fn() -> T>);

impl<T: ValueMapper> CellType for QueueCell<T> {
    type State = VecDeque<T>;
    /// Each step pushes an item, or else drops the front one.
    type Effect = Ordered<Option<T>>;

    fn apply(
        &self,
        items: &mut VecDeque<T>,
        effect: Self::Effect,
        _: Duration,
    ) -> Result<(), Failure> {
        for step in effect.steps() {
            match step {
                Some(item) => items.push_back(item),
                None => _ = items.pop_front(),
            }
        }
        Ok(())
    }

    fn apply_undoably(
        &self,
        items: &mut VecDeque<T>,
        effect: &Self::Effect,
        _: Duration,
    ) -> Option<Result<Undo<VecDeque<T>>, Failure>> {
        let (length, mut taken) = (items.len(), Vec::new());
        for step in effect.clone().steps() {
            match step {
                Some(item) => items.push_back(item),
                None => taken.extend(items.pop_front()),
            }
        }
        Some(Ok(Box::new(move |items| {
            for item in taken.into_iter().rev() {
                items.push_front(item);
            }
            items.truncate(length);
        })))
    }
}
