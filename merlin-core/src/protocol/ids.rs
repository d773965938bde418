use std::sync::atomic::{AtomicU32, Ordering};

/// Tells one instance of a model from all others in the process, so that a stray handle is caught.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RunId(u32);

impl RunId {
    /// An id that no other instance has.
    pub fn unique() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

#[cold]
fn stray_handle() -> ! {
    panic!(
        "this handle belongs to another simulation; a handle works only in the one that built it"
    )
}

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name {
            run: RunId,
            index: u32,
        }

        impl $name {
            /// The id of the item at `index` in one of the driver's tables.
            pub fn new(run: RunId, index: usize) -> Self {
                Self { run, index: index.try_into().expect("a model has fewer than 2^32 parts") }
            }

            /// The index given to [`new`](Self::new).
            ///
            /// # Panics
            /// If the id was made for another run.
            #[inline]
            pub fn index(self, run: RunId) -> usize {
                if self.run != run {
                    stray_handle();
                }
                self.index as usize
            }
        }
    };
}

id! {
    /// Names a cell or a derived resource.
    NodeId
}

id! {
    /// Names a stream of events.
    TopicId
}
