//! Lets results begin in the middle of a run.

use merlin_core::time::Duration;
use rustc_hash::FxHashMap;

use super::groups::{Group, Root};
use super::{Engine, Snapshot, SpanValues};
use crate::ids::GroupId;
use crate::stream::{Record, SpanKey, Started};

impl Engine {
    /// Begins new results at `time`, before which every instant has been run.
    ///
    /// `blank` is a snapshot from before the first instant of this run. The open spans are numbered
    /// afresh, and `values` says what each holds by the key that it had.
    pub fn reopen(
        &mut self,
        time: Duration,
        blank: &Snapshot,
        values: impl Fn(SpanKey) -> SpanValues,
    ) {
        drop(self.recording.take_all());
        for (track, recorder) in self.recording.tracks.values_mut().zip(&blank.recorders) {
            track.recorder = recorder.fork();
        }
        self.opening = Some(time);

        let activities = self.groups.iter().filter(|(_, group)| group.activity.is_some());
        let mut open: Vec<_> = activities.filter_map(|(key, it)| Some((it.span?, key))).collect();
        open.sort_unstable();
        let renumbered: FxHashMap<_, _> = open.iter().map(|(span, _)| *span).zip(0..).collect();
        for group in self.groups.values_mut() {
            group.span = group.span.map(|span| SpanKey(renumbered[&span]));
        }
        self.recording.spans = open.len() as u64;
        for (span, group) in open {
            self.reopen_span(group, values(span));
        }
    }

    /// Puts a restored span in results that begin after it did. Parents must come first.
    pub fn reopen_span(&mut self, key: GroupId, values: SpanValues) {
        let Group { parent, root, span: Some(span), activity: Some(activity), .. } =
            self.groups[key]
        else {
            return;
        };
        let directive = match (parent, root) {
            (None, Root::Directive(entry)) => self.schedule[entry].id_in_plan(),
            _ => None,
        };
        self.recording.note(|| {
            Record::Started(Started {
                span,
                parent: parent.and_then(|parent| self.groups[parent].span),
                directive,
                directive_type: activity.directive_type,
                start: activity.start,
                arguments: values.arguments.clone_any(),
            })
        });
        if let Some(attributes) = &values.attributes {
            self.recording.note(|| Record::Returned { span, attributes: attributes.clone_any() });
        }
        self.histories().spans.insert(key, values);
    }
}
