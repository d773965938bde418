//! Aerie's `causalTime`: the path to an event in its round's series-parallel graph.

use super::json::JsonBuffer;
use super::sink::Record;

/// How many concurrent groups a path may pass through. Without a limit, the paths of a chain of
/// spawns would grow with the square of its length. Deeper events are listed in sequence, in an
/// order in which they could have happened.
const DEEPEST_GROUP: u32 = 128;

/// One of the graph's sequences.
struct Sequence {
    /// Its own path, as a range of `CausalPaths::prefixes`.
    prefix: std::ops::Range<usize>,
    depth: u32,
    len: u32,
}

#[derive(Clone, Copy, Default)]
struct Run {
    sequence: usize,
    /// How many runs follow it, concurrently.
    successors: u32,
    /// How many of those have begun.
    begun: u32,
}

#[derive(Default)]
pub(super) struct CausalPaths {
    runs: Vec<Run>,
    sequences: Vec<Sequence>,
    prefixes: Vec<u8>,
    run: usize,
}

impl CausalPaths {
    /// Takes the records after a `Round`, to learn where its graph forks.
    pub(super) fn begin_round(&mut self, records: &[Record<'_>]) {
        self.runs.clear();
        self.runs.push(Run::default());
        for record in records {
            match record {
                Record::Round { .. } => break,
                Record::Run { after } => {
                    self.runs[*after as usize].successors += 1;
                    self.runs.push(Run::default());
                }
                _ => {}
            }
        }
        self.sequences.clear();
        self.sequences.push(Sequence { prefix: 0..0, depth: 0, len: 0 });
        self.prefixes.clear();
        self.run = 0;
    }

    pub(super) fn begin_run(&mut self, after: u32) {
        self.run += 1;
        let before = &mut self.runs[after as usize];
        before.begun += 1;
        let Run { sequence, successors, begun } = *before;
        let Sequence { prefix, depth, len } = &self.sequences[sequence];
        if successors == 1 || *depth == DEEPEST_GROUP {
            self.runs[self.run].sequence = sequence;
            return;
        }
        // A group is always the last thing in its sequence, since branches do not join in a round.
        let start = self.prefixes.len();
        self.prefixes.extend_from_within(prefix.clone());
        self.prefixes.raw(".").int(len + 1).raw(".").int(begun);
        let branch = Sequence { prefix: start..self.prefixes.len(), depth: depth + 1, len: 0 };
        self.runs[self.run].sequence = self.sequences.len();
        self.sequences.push(branch);
    }

    /// Appends the path of the next event, without quotes.
    pub(super) fn write_next(&mut self, out: &mut Vec<u8>) {
        let sequence = &mut self.sequences[self.runs[self.run].sequence];
        sequence.len += 1;
        out.raw(&self.prefixes[sequence.prefix.clone()]).raw(".").int(sequence.len);
    }
}
