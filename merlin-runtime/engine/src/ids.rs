//! The indices of the engine's tables. Each has its own type, so none can stand in for another.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use slab::Slab;

/// An index into one sort of table.
pub(crate) trait Id: Copy + Eq {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $visibility:vis $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(u32);

        impl $name {
            /// The id of the item at this index.
            #[inline(always)]
            $visibility fn new(index: usize) -> Self {
                Self(index as u32)
            }

            /// The index of its item.
            #[inline(always)]
            $visibility fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Id for $name {
            #[inline(always)]
            fn new(index: usize) -> Self {
                Self::new(index)
            }

            #[inline(always)]
            fn index(self) -> usize {
                self.index()
            }
        }
    )*};
}

ids! {
    /// A task that has not ended. A later task may get the same id.
    pub TaskId;
    /// An open [`Group`](crate::Group). A later group may get the same id.
    pub GroupId;
    /// A daemon, by its place in the model.
    pub DaemonId;
    /// The place of an [`Entry`](crate::Entry) in its [`Schedule`](crate::Schedule).
    pub EntryId;
    /// A cell or a derived resource, once its handle is known to belong to this engine.
    pub NodeIndex;
    /// A topic, once its handle is known to belong to this engine.
    pub(crate) TopicIndex;
    /// A recorded resource, by its place in the catalog.
    pub(crate) ResourceId;
}

/// A list that only grows, and is indexed by one type of id.
pub(crate) struct Table<I, T>(Vec<T>, PhantomData<I>);

impl<I: Id, T> Table<I, T> {
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn push(&mut self, item: T) -> I {
        self.0.push(item);
        I::new(self.0.len() - 1)
    }

    pub(crate) fn get(&self, id: I) -> Option<&T> {
        self.0.get(id.index())
    }

    /// Adds default items until there is one with this id.
    #[inline]
    pub(crate) fn grow_to(&mut self, id: I) -> &mut T
    where
        T: Default,
    {
        if self.0.len() <= id.index() {
            self.0.resize_with(id.index() + 1, T::default);
        }
        &mut self[id]
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = I> + use<I, T> {
        (0..self.0.len()).map(I::new)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (I, &T)> {
        self.ids().zip(&self.0)
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &T> {
        self.0.iter()
    }

    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut()
    }
}

impl<I, T> FromIterator<T> for Table<I, T> {
    fn from_iter<Items: IntoIterator<Item = T>>(items: Items) -> Self {
        Self(Vec::from_iter(items), PhantomData)
    }
}

/// A table from which items are also removed, and whose ids are then used again.
pub(crate) struct Arena<I, T>(Slab<T>, PhantomData<I>);

impl<I: Id, T> Arena<I, T> {
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub(crate) fn insert(&mut self, item: T) -> I {
        I::new(self.0.insert(item))
    }

    #[inline(always)]
    pub(crate) fn remove(&mut self, id: I) -> T {
        self.0.remove(id.index())
    }

    #[inline(always)]
    pub(crate) fn get(&self, id: I) -> Option<&T> {
        self.0.get(id.index())
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (I, &T)> {
        self.0.iter().map(|(index, item)| (I::new(index), item))
    }

    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().map(|(_, item)| item)
    }

    pub(crate) fn drain(&mut self) -> impl Iterator<Item = T> {
        self.0.drain()
    }
}

impl<I: Id, T> FromIterator<(I, T)> for Arena<I, T> {
    fn from_iter<Items: IntoIterator<Item = (I, T)>>(items: Items) -> Self {
        Self(items.into_iter().map(|(id, item)| (id.index(), item)).collect(), PhantomData)
    }
}

macro_rules! indexed_by_id {
    ($($table:ident),*) => {$(
        impl<I, T> Default for $table<I, T> {
            fn default() -> Self {
                Self(Default::default(), PhantomData)
            }
        }

        impl<I: Id, T> Index<I> for $table<I, T> {
            type Output = T;

            #[inline(always)]
            fn index(&self, id: I) -> &T {
                &self.0[id.index()]
            }
        }

        impl<I: Id, T> IndexMut<I> for $table<I, T> {
            #[inline(always)]
            fn index_mut(&mut self, id: I) -> &mut T {
                &mut self.0[id.index()]
            }
        }
    )*};
}

indexed_by_id!(Table, Arena);
