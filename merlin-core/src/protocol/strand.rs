/// One line of work within a task: the task's own, or a branch of a race or a join in it.
///
/// A task takes turns with its strands by itself. A driver needs to know only which children each has
/// started. No two strands of a task that are alive at once are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Strand(
    /// A one, and then two bits for each level: whether it can be interrupted, and which branch it is.
    pub u64,
);

const BITS_PER_LEVEL: u32 = 2;
const INTERRUPTIBLE_BITS: u64 = 0xAAAA_AAAA_AAAA_AAAA;

impl Strand {
    /// The task's own.
    pub const MAIN: Self = Self(1);

    pub(crate) fn branch(self, is_second: bool, is_interruptible: bool) -> Self {
        assert!(
            self.0.leading_zeros() >= BITS_PER_LEVEL,
            "`until`, `timeout`, `race` and `join` nest at most 31 deep in one task"
        );
        Self(self.0 << BITS_PER_LEVEL | u64::from(is_interruptible) << 1 | u64::from(is_second))
    }

    /// The strand of which it is a branch.
    pub fn parent(self) -> Option<Self> {
        (self.0 >> BITS_PER_LEVEL > 0).then_some(Self(self.0 >> BITS_PER_LEVEL))
    }

    /// Whether it, or a strand that it lies within, can be interrupted.
    pub fn is_interruptible(self) -> bool {
        self.0 & INTERRUPTIBLE_BITS != 0
    }
}
