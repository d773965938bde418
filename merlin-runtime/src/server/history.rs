//! The steps that can be undone and redone.

use std::collections::VecDeque;

use super::delta::Delta;

/// An optimizer makes edits without end, and undoes none.
const MOST_STEPS: usize = 1_000;

#[derive(Clone)]
pub(super) struct Step {
    pub(super) label: String,
    pub(super) delta: Delta,
}

#[derive(Clone, Copy)]
pub(super) enum Direction {
    Undo,
    Redo,
}

#[derive(Default)]
pub(super) struct UndoHistory {
    /// The steps that have been made, and then those that have been undone.
    steps: VecDeque<Step>,
    made: usize,
    /// The gesture that the last step belongs to, while it may go on.
    gesture: Option<String>,
}

impl UndoHistory {
    pub(super) fn record(&mut self, step: Step, gesture: Option<String>) {
        if step.delta.is_empty() {
            return;
        }
        self.steps.truncate(self.made);
        let goes_on = gesture.is_some() && gesture == self.gesture;
        match self.steps.back_mut().filter(|_| goes_on) {
            Some(last) => last.delta.extend(step.delta),
            None => self.steps.push_back(step),
        }
        // A drag that is back where it began leaves nothing to undo.
        let is_void = self.steps.pop_back_if(|last| last.delta.is_empty()).is_some();
        self.gesture = gesture.filter(|_| !is_void);
        if self.steps.len() > MOST_STEPS {
            self.steps.pop_front();
        }
        self.made = self.steps.len();
    }

    /// The step that would be undone or redone.
    pub(super) fn next(&self, direction: Direction) -> Option<&Step> {
        match direction {
            Direction::Undo => self.steps.get(self.made.checked_sub(1)?),
            Direction::Redo => self.steps.get(self.made),
        }
    }

    /// Notes that the [next](Self::next) step has been undone or redone.
    pub(super) fn pass(&mut self, direction: Direction) {
        self.gesture = None;
        match direction {
            Direction::Undo => self.made -= 1,
            Direction::Redo => self.made += 1,
        }
    }
}
