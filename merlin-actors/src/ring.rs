//! The bounded channel behind each output.
//!
//! A ring is written once per sample and read in place by every reader. It keeps no counters: a
//! sample's position follows from its step, and the schedule keeps a writer from lapping a reader.

use std::any::Any;
use std::sync::{Arc, PoisonError, RwLock};

use crate::Signal;

/// A sample of any signal.
pub(crate) type AnySample = Arc<dyn Any + Send + Sync>;

/// Its length is a power of two. One of the two lists is empty, so that a lone thread locks nothing.
struct Ring<T> {
    slots: Vec<T>,
    locked: Vec<RwLock<T>>,
}

/// A ring with its payload's type erased.
pub trait AnyRing: Any + Send + Sync {
    /// Makes room for at least this many samples, keeping those it has.
    fn reserve(&mut self, samples: u64);
    /// Gives each slot a lock, for use by several threads.
    fn share(&mut self);
    /// Undoes [`AnyRing::share`].
    fn unshare(&mut self);
    /// The samples, as a `Vec`.
    fn samples(&self) -> &dyn Any;
    /// The samples, as a `Vec`.
    fn samples_mut(&mut self) -> &mut dyn Any;
    /// How many samples it has room for.
    fn capacity(&self) -> usize;
    /// A copy of a ring that is not shared.
    fn duplicate(&self) -> Box<dyn AnyRing>;
}

pub(crate) fn new<U: Signal>() -> Box<dyn AnyRing> {
    Box::new(Ring { slots: vec![U::Data::default()], locked: Vec::new() })
}

impl<T: Clone + Send + Sync + 'static> AnyRing for Ring<T> {
    fn reserve(&mut self, samples: u64) {
        // Both slots that a position may map to after doubling hold its sample.
        while (self.slots.len() as u64) < samples {
            self.slots.extend_from_within(..);
        }
    }

    fn share(&mut self) {
        self.locked.extend(self.slots.drain(..).map(RwLock::new));
    }

    fn unshare(&mut self) {
        let unlock = |slot: RwLock<T>| slot.into_inner().unwrap_or_else(PoisonError::into_inner);
        self.slots.extend(self.locked.drain(..).map(unlock));
    }

    fn samples(&self) -> &dyn Any {
        &self.slots
    }

    fn samples_mut(&mut self) -> &mut dyn Any {
        &mut self.slots
    }

    fn capacity(&self) -> usize {
        self.slots.len()
    }

    fn duplicate(&self) -> Box<dyn AnyRing> {
        Box::new(Self { slots: self.slots.clone(), locked: Vec::new() })
    }
}

const TYPED: &str = "a link joins two ports of one signal";

/// Where an input finds its samples.
#[derive(Debug)]
pub struct Tap {
    pub(crate) ring: usize,
    /// Sample `n` is at position `n * stride - lag`, or is `initial` if that is negative.
    pub(crate) stride: u64,
    pub(crate) lag: u64,
    pub(crate) initial: Option<AnySample>,
}

#[inline(always)]
fn index(position: u64, length: usize) -> usize {
    position as usize & length.wrapping_sub(1)
}

/// The rings of other actors, as one actor reads them.
pub trait Upstream<'a>: Copy {
    /// What holds one sample.
    type Slot<T: 'a>: 'a;

    /// The slots of one ring.
    fn slots<T: 'static>(self, ring: usize) -> &'a [Self::Slot<T>];

    /// Shows a slot's sample to `read`.
    fn visit<T>(slot: &Self::Slot<T>, read: impl FnOnce(&T));

    /// Returns a function that hands sample number `n` of an input to a client.
    #[inline(always)]
    fn open<C, T: 'static>(self, tap: &'a Tap, read: impl Fn(&mut C, &T)) -> impl Fn(&mut C, u64) {
        let (slots, stride, lag) = (self.slots::<T>(tap.ring), tap.stride, tap.lag);
        move |client, n| match (n * stride).checked_sub(lag) {
            Some(position) => {
                Self::visit(&slots[index(position, slots.len())], |sample| read(client, sample));
            }
            None => read(client, initial(tap)),
        }
    }
}

#[cold]
fn initial<T: 'static>(tap: &Tap) -> &T {
    tap.initial.as_deref().and_then(|sample| sample.downcast_ref()).expect(TYPED)
}

/// The rings of one actor's outputs, in order.
pub trait Downstream<'a> {
    /// The writing end of one of them.
    type End<T: Clone + 'static>: Store<T> + 'a;

    /// Takes the next ring.
    fn open<T: Clone + 'static>(&mut self) -> Self::End<T>;
}

/// The writing end of a ring.
pub trait Store<T> {
    /// Overwrites a slot, reusing its memory.
    fn store(&mut self, position: u64, sample: &T);
}

/// On a lone thread, the rings on either side of an actor's own.
#[derive(Clone, Copy)]
pub(crate) struct Around<'a> {
    pub before: &'a [Box<dyn AnyRing>],
    pub after: &'a [Box<dyn AnyRing>],
    pub first_after: usize,
}

#[inline(always)]
fn typed<T: 'static>(ring: &dyn AnyRing) -> &Ring<T> {
    (ring as &dyn Any).downcast_ref().expect(TYPED)
}

impl<'a> Upstream<'a> for Around<'a> {
    type Slot<T: 'a> = T;

    #[inline(always)]
    fn slots<T: 'static>(self, ring: usize) -> &'a [T] {
        let ring = self.before.get(ring).unwrap_or_else(|| &self.after[ring - self.first_after]);
        &typed(&**ring).slots
    }

    #[inline(always)]
    fn visit<T>(slot: &T, read: impl FnOnce(&T)) {
        read(slot);
    }
}

impl<'a> Downstream<'a> for std::slice::IterMut<'a, Box<dyn AnyRing>> {
    type End<T: Clone + 'static> = &'a mut [T];

    #[inline(always)]
    fn open<T: Clone + 'static>(&mut self) -> &'a mut [T] {
        let ring: &mut dyn Any = &mut **self.next().expect(TYPED);
        &mut ring.downcast_mut::<Ring<T>>().expect(TYPED).slots
    }
}

impl<T: Clone> Store<T> for &mut [T] {
    #[inline(always)]
    fn store(&mut self, position: u64, sample: &T) {
        self[index(position, self.len())].clone_from(sample);
    }
}

impl<'a> Upstream<'a> for &'a [Box<dyn AnyRing>] {
    type Slot<T: 'a> = RwLock<T>;

    fn slots<T: 'static>(self, ring: usize) -> &'a [RwLock<T>] {
        &typed(&*self[ring]).locked
    }

    fn visit<T>(slot: &RwLock<T>, read: impl FnOnce(&T)) {
        read(&slot.read().unwrap_or_else(PoisonError::into_inner));
    }
}

impl<'a> Downstream<'a> for std::slice::Iter<'a, Box<dyn AnyRing>> {
    type End<T: Clone + 'static> = &'a [RwLock<T>];

    fn open<T: Clone + 'static>(&mut self) -> &'a [RwLock<T>] {
        &typed(&**self.next().expect(TYPED)).locked
    }
}

impl<T: Clone> Store<T> for &[RwLock<T>] {
    fn store(&mut self, position: u64, sample: &T) {
        let slot = &self[index(position, self.len())];
        slot.write().unwrap_or_else(PoisonError::into_inner).clone_from(sample);
    }
}
