//! What the running task may ask of the engine.

use std::any::Any;
use std::panic::Location;

use merlin_core::protocol::{Child, NodeId, Querier, Scheduler, Strand, TaskIdentity, TopicId};
use merlin_core::time::Duration;
use merlin_core::value::AnyValue;

use super::Engine;
use super::blame::{Halt, MOST_NAMED, Writer};
use super::groups::Root;
use super::tasks::TaskState;
use crate::ids::{NodeIndex, TaskId, TopicIndex};
use crate::stream::Record;

impl Engine {
    pub(super) fn task(&mut self) -> &mut TaskState {
        let task = self.running_task();
        &mut self.tasks[task]
    }

    #[inline]
    fn running_task(&self) -> TaskId {
        self.running.expect("only a running task has the scheduler")
    }

    #[inline(always)]
    fn affect(&mut self, cell: NodeIndex, event: &dyn Any, source: &'static Location<'static>) {
        match self.graph.emit(cell, event, self.branches.depth()) {
            Ok(false) => {}
            Ok(true) => self.note_writer(cell, source),
            Err(failure) => Halt::refused(cell, failure, source),
        }
    }

    #[inline(always)]
    fn note_writer(&mut self, cell: NodeIndex, source: &'static Location<'static>) {
        self.branches.touch(cell);
        let writers = &mut self.graph.nodes[cell].writers;
        if usize::from(*writers) < MOST_NAMED {
            *writers += 1;
            self.name_writer(cell, source);
        }
    }

    #[inline(never)]
    fn name_writer(&mut self, cell: NodeIndex, source: &'static Location<'static>) {
        let group = self.task().group;
        self.writers.push(Writer { cell, group, source });
    }

    #[inline(never)]
    fn broadcast(
        &mut self,
        topic: TopicIndex,
        event: &dyn Any,
        source: &'static Location<'static>,
    ) {
        if self.observer.is_some() {
            self.observe(topic, event, source);
        }
        for index in 0..self.topics[topic].cells.len() {
            self.affect(self.topics[topic].cells[index], event, source);
        }
        self.publish(topic, event);
    }

    fn publish(&mut self, topic: TopicIndex, event: &dyn Any) {
        let group = self.task().group;
        let span = self.groups[group].span;
        for &(topic, as_value) in &self.topics[topic].published {
            // A run that leaves events out must fail where one that keeps them does.
            let value = as_value(event);
            self.recording.weigh(value, "a published event");
            if self.settings.events {
                self.work += 1;
                self.recording.event(
                    self.graph.now,
                    Record::Published { topic, span, value: value.clone_any() },
                );
            }
        }
    }
}

impl Querier for Engine {
    fn now(&mut self) -> Duration {
        self.graph.now
    }

    fn get(&mut self, node: NodeId) -> &dyn AnyValue {
        self.graph.value(self.graph.index_of(node))
    }
}

impl Scheduler for Engine {
    fn emit(&mut self, topic: TopicId, event: &dyn Any, source: &'static Location<'static>) {
        let index = TopicIndex::new(topic.index(self.graph.run));
        match self.topics[index].sole_cell {
            Some(cell) if self.observer.is_none() => self.affect(cell, event, source),
            _ => self.broadcast(index, event, source),
        }
    }

    fn spawn(&mut self, child: Child) {
        let task = self.running_task();
        self.spawn_child(task, self.tasks[task].group, child, None);
        self.branches.open();
    }

    fn spawn_in(&mut self, strand: Strand, child: Child, is_call: bool) {
        self.spawn_in_strand(self.running_task(), strand, child, is_call);
        self.branches.open();
    }

    fn has_returned(&mut self, strand: Strand) -> bool {
        self.take_strand_result(self.running_task(), strand)
    }

    fn end_strand(&mut self, strand: Strand, is_interrupted: bool) -> bool {
        self.close_strand(self.running_task(), strand, is_interrupted)
    }

    fn returned(&mut self) -> Box<dyn AnyValue> {
        self.task().returned.take().expect("a task asks for a result only after a call")
    }

    fn ask(
        &mut self,
        _: Option<NodeId>,
        question: &dyn Fn(&mut dyn Querier) -> Box<dyn AnyValue>,
    ) -> Box<dyn AnyValue> {
        question(self)
    }

    fn identity(&mut self) -> TaskIdentity {
        let &mut TaskState { group, stream, .. } = self.task();
        let directive = match self.groups[group].root {
            Root::Directive(entry) => Some(self.schedule[entry].id),
            Root::Daemon(_) => None,
        };
        TaskIdentity { directive, path: stream.path }
    }

    fn random(&mut self) -> u64 {
        let seed = self.settings.seed;
        self.task().stream.draw(seed)
    }

    fn pass(&mut self, _: &mut Option<usize>, _: &dyn AnyValue) -> Option<Box<dyn AnyValue>> {
        None
    }
}
