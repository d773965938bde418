//! Stands between a task and the engine, and adds all that passes to the task's history.

use std::any::Any;
use std::panic::Location;

use merlin_core::protocol::{
    BoxTask, Child, NodeId, Querier, Scheduler, Strand, TaskIdentity, TaskStatus, TopicId,
};
use merlin_core::time::Duration;
use merlin_core::value::{AnyValue, ValueMapper};

use super::Engine;
use super::history::{Act, History, SpanValues, Verb, identity_value};
use crate::ids::{DaemonId, GroupId, TaskId, TopicIndex};

struct Logging<'a> {
    engine: &'a mut Engine,
    task: TaskId,
}

impl Engine {
    #[inline(never)]
    pub(super) fn step_logged(&mut self, task: TaskId, body: &mut BoxTask) -> TaskStatus {
        let status = body.as_mut().step(&mut Logging { engine: self, task });
        let histories = self.histories();
        match histories.pause(&status) {
            Some(act) => histories.of(task).push(act, None),
            None => histories.of(task).clear(),
        }
        status
    }

    pub(super) fn log_daemon(&mut self, task: TaskId, daemon: DaemonId) {
        let act =
            Act { subject: Some(self.daemons[daemon].name.as_str().into()), ..Verb::Daemon.into() };
        self.histories().of(task).push(act, None);
    }

    pub(super) fn log_activity(
        &mut self,
        task: TaskId,
        directive_type: u32,
        arguments: &dyn AnyValue,
    ) {
        let group = self.tasks[task].group;
        let histories = self.histories();
        let act = Act {
            subject: Some(histories.type_names[directive_type as usize].clone()),
            ..Verb::Activity.into()
        };
        histories.of(task).push(act, Some(arguments.clone_any()));
        if histories.is_for_file() {
            histories
                .spans
                .insert(group, SpanValues { arguments: arguments.clone_any(), attributes: None });
        }
    }

    pub(super) fn log_attributes(&mut self, group: GroupId, attributes: &dyn AnyValue) {
        if let Some(span) = self.histories().spans.get_mut(&group) {
            span.attributes = Some(attributes.clone_any());
        }
    }

    /// A closure can be had again only from its parent, so it inherits the parent's history.
    pub(super) fn log_anonymous(&mut self, task: TaskId, mut inherited: History) {
        inherited.push(Verb::Child.into(), None);
        self.histories().of(task).go_on_from(inherited);
    }
}

impl Logging<'_> {
    fn log(&mut self, act: Act, answer: Option<Box<dyn AnyValue>>) {
        self.engine.histories().of(self.task).push(act, answer);
    }

    fn answered<T: ValueMapper>(&mut self, verb: Verb, answer: T) -> T {
        self.log(verb.into(), Some(answer.clone_any()));
        answer
    }
}

impl Querier for Logging<'_> {
    fn now(&mut self) -> Duration {
        let now = self.engine.graph.now;
        self.answered(Verb::Now, now)
    }

    fn get(&mut self, node: NodeId) -> &dyn AnyValue {
        let (answer, index) = (self.engine.get(node).clone_any(), self.engine.graph.index_of(node));
        let act = self.engine.histories().read(index);
        self.log(act, Some(answer));
        self.engine.get(node)
    }
}

impl Scheduler for Logging<'_> {
    fn emit(&mut self, topic: TopicId, event: &dyn Any, source: &'static Location<'static>) {
        if let Some(act) =
            self.engine.emitting(TopicIndex::new(topic.index(self.engine.graph.run)), event)
        {
            self.log(act, None);
        }
        self.engine.emit(topic, event, source);
    }

    fn spawn(&mut self, child: Child) {
        let act = self.engine.histories().start(Verb::Spawn, &child);
        self.log(act, None);
        self.engine.spawn(child);
    }

    fn spawn_in(&mut self, strand: Strand, child: Child, is_call: bool) {
        let act =
            self.engine.histories().start(if is_call { Verb::Call } else { Verb::Spawn }, &child);
        self.log(act, None);
        self.engine.spawn_in(strand, child, is_call);
    }

    fn has_returned(&mut self, strand: Strand) -> bool {
        let answer = self.engine.has_returned(strand);
        self.answered(Verb::Returned, answer)
    }

    fn end_strand(&mut self, strand: Strand, is_interrupted: bool) -> bool {
        let answer = self.engine.end_strand(strand, is_interrupted);
        self.answered(Verb::Returned, answer)
    }

    fn returned(&mut self) -> Box<dyn AnyValue> {
        let answer = Scheduler::returned(self.engine);
        self.log(Verb::Returned.into(), Some(answer.clone_any()));
        answer
    }

    fn ask(
        &mut self,
        subject: Option<NodeId>,
        question: &dyn Fn(&mut dyn Querier) -> Box<dyn AnyValue>,
    ) -> Box<dyn AnyValue> {
        let answer = question(self.engine);
        let act = self.engine.asking(subject);
        self.log(act, Some(answer.clone_any()));
        answer
    }

    fn identity(&mut self) -> TaskIdentity {
        let identity = self.engine.identity();
        self.answered(Verb::Identity, identity_value(identity));
        identity
    }

    fn random(&mut self) -> u64 {
        let number = self.engine.random();
        self.answered(Verb::Random, number)
    }

    fn pass(
        &mut self,
        mark: &mut Option<usize>,
        state: &dyn AnyValue,
    ) -> Option<Box<dyn AnyValue>> {
        let history = self.engine.histories().of(self.task);
        let mark = *mark.get_or_insert_with(|| {
            let before = history.share();
            history.loops.push(before);
            history.loops.len() - 1
        });
        history.loops.truncate(mark + 1);
        history.go_on_from(history.loops[mark].clone());
        history.push(Verb::Pass.into(), Some(state.clone_any()));
        None
    }
}
