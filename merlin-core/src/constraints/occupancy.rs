use super::Interval;
use super::interval::Cut;

/// Which activity runs when, indexed so that finding those in a window takes logarithmic time.
///
/// The entries are sorted by start and read as a balanced tree: the middle of each range is its
/// root, and knows the latest end in that range.
#[derive(Debug)]
pub(super) struct Occupancy {
    entries: Vec<(Interval, usize)>,
    latest: Vec<Cut>,
}

impl Occupancy {
    pub(super) fn new(entries: impl Iterator<Item = (Interval, usize)>) -> Self {
        let mut entries: Vec<_> = entries.filter(|(interval, _)| !interval.is_empty()).collect();
        entries.sort_by_key(|(interval, _)| interval.from);
        let mut latest: Vec<Cut> = entries.iter().map(|(interval, _)| interval.to).collect();
        fold_latest(&mut latest);
        Self { entries, latest }
    }

    /// The entries that start before `window` ends and end after it starts, latest start first.
    pub(super) fn overlapping(&self, window: Interval) -> impl Iterator<Item = (Interval, usize)> {
        // Each item is a subtree's range, or a root whose right subtree has been visited.
        let mut pending = smallvec::SmallVec::<[(usize, usize); 32]>::new();
        let mut range = (0, self.entries.len());
        std::iter::from_fn(move || {
            loop {
                let (low, high) = range;
                let root = low + (high - low) / 2;
                if low < high && self.latest[root] > window.from {
                    if self.entries[root].0.from < window.to {
                        pending.push((low, root));
                        range = (root + 1, high);
                    } else {
                        range = (low, root);
                    }
                    continue;
                }
                range = pending.pop()?;
                let entry = self.entries[range.1];
                if entry.0.to > window.from {
                    return Some(entry);
                }
            }
        })
    }
}

/// Turns each entry's end into the latest end of its subtree.
fn fold_latest(ends: &mut [Cut]) -> Option<Cut> {
    let (left, rest) = ends.split_at_mut(ends.len() / 2);
    let (root, right) = rest.split_first_mut()?;
    *root = [fold_latest(left), fold_latest(right)].into_iter().flatten().fold(*root, Cut::max);
    Some(*root)
}
