//! The rules of rounds, spans and anchors, followed to the letter.

use std::any::Any;
use std::collections::BTreeMap;
use std::mem;
use std::panic::Location;

use merlin_core::protocol::{
    BoxTask, Child, Condition, MerlinPlugin, Model, ModelType, NodeId, Querier, Scheduler, Strand,
    TaskIdentity, TaskStatus, TopicId, Window,
};
use merlin_core::random::generator::mix;
use merlin_core::time::Duration;
use merlin_core::value::{AnyValue, Value};
use merlin_runtime::plan::{Anchor, Directive, Plan};

use super::world::{Part, State, World, copy};
use super::{Verdict, span_line};

/// By cell. Those that nothing touched are absent.
type Effects = BTreeMap<usize, Box<dyn Any>>;

enum Status {
    /// For this round, counted over the whole run, or the first one at this time.
    Due {
        time: Duration,
        round: u64,
    },
    Calling(usize),
    /// With the time that the condition last predicted, and when that prediction expires.
    Awaiting(Box<dyn Condition>, Duration, Duration),
    Returned(Box<dyn AnyValue>),
}

struct Task {
    body: Option<BoxTask>,
    status: Status,
    parent: Option<usize>,
    /// Its directive, start and arguments, if it is an activity.
    span: Option<(Option<i64>, Duration, Value)>,
    /// The time and the round in which it and all its descendants had returned.
    ended: Option<(Duration, u64)>,
    result: Option<Box<dyn AnyValue>>,
    identity: TaskIdentity,
    children: u64,
    tie: Tie,
    is_interrupted: bool,
}

/// How a child belongs to its parent.
#[derive(Clone, Copy, PartialEq)]
struct Tie {
    strand: Strand,
    /// Whether that strand waits for it.
    is_awaited: bool,
}

const LOOSE: Tie = Tie { strand: Strand::MAIN, is_awaited: false };

struct Driver<'a> {
    plan: &'a Plan,
    model_type: Box<dyn ModelType>,
    model: Model,
    world: World,
    tasks: Vec<Task>,
    events: Vec<String>,
    now: Duration,
    round: u64,
    failed: bool,
    /// The tasks that are interrupted when this round is over, with their descendants.
    doomed: Vec<usize>,
}

/// One step of one task.
struct Branch<'a> {
    world: &'a World,
    events: &'a mut Vec<String>,
    now: Duration,
    states: Vec<State>,
    effects: Effects,
    /// Each child, with the effects before it and the state that it sees.
    forks: Vec<(Effects, Child, Vec<State>)>,
    identity: TaskIdentity,
    /// One for each child that the task has ever started, those of this step last.
    kin: Vec<Kin>,
    result: Option<Box<dyn AnyValue>>,
    last_read: Option<Box<dyn AnyValue>>,
}

/// A child, as its parent's step sees it.
struct Kin {
    tie: Tie,
    /// What it returned, if it has ended.
    result: Option<Box<dyn AnyValue>>,
    is_doomed: bool,
}

pub(super) fn simulate<M: MerlinPlugin>(plan: &Plan) -> Verdict {
    let model_type = M::model_types().unwrap().remove(0);
    let configuration = model_type.configuration().instantiate(&plan.configuration).unwrap();
    let mut world = World::new();
    let model = model_type.instantiate(plan.start, &*configuration, &mut world).unwrap();
    let (tasks, events) = Default::default();
    let mut driver = Driver {
        plan,
        model_type,
        model,
        world,
        tasks,
        events,
        now: Duration::ZERO,
        round: 0,
        failed: false,
        doomed: Vec::new(),
    };
    for daemon in mem::take(&mut driver.world.daemons) {
        driver.begin(Child::Task(daemon(&driver.model)), None, None);
    }
    while driver.now <= plan.duration {
        while driver.run_round() {
            if driver.failed {
                return Verdict::Failed(driver.now);
            }
        }
        driver.now = driver.end_instant();
    }
    driver.verdict()
}

impl Driver<'_> {
    fn begin(&mut self, child: Child, parent: Option<usize>, directive: Option<i64>) -> usize {
        let (body, span) = match child {
            Child::Task(body) => (body, None),
            Child::Activity { directive_type, arguments } => (
                self.model_type.directive_types()[directive_type].task(&self.model, &*arguments),
                Some((directive, self.now, Value::of(&*arguments))),
            ),
        };
        let status = Status::Due { time: self.now, round: self.round };
        let identity = match parent.map(|parent| &mut self.tasks[parent]) {
            Some(Task { identity, children, .. }) => {
                *children += 1;
                TaskIdentity { path: mix(identity.path, *children), ..*identity }
            }
            None => {
                TaskIdentity { directive, path: mix(0, directive.unwrap_or(-1).cast_unsigned()) }
            }
        };
        self.tasks.push(Task {
            body: Some(body),
            status,
            parent,
            span,
            ended: None,
            result: None,
            identity,
            children: 0,
            tie: LOOSE,
            is_interrupted: false,
        });
        self.tasks.len() - 1
    }

    fn task_of(&self, id: i64) -> Option<&Task> {
        self.tasks.iter().find(|task| task.span.as_ref().is_some_and(|span| span.0 == Some(id)))
    }

    /// The time and the earliest round at which a directive starts, as far as is known.
    fn start_of(&self, directive: &Directive, offset: Duration) -> Option<(Duration, u64)> {
        let offset = offset + directive.offset;
        match directive.anchor {
            Anchor::PlanStart => Some((offset, 1)),
            Anchor::PlanEnd => Some((self.plan.duration + offset, 1)),
            Anchor::StartOf(id) => {
                self.start_of(self.plan.directives.iter().find(|other| other.id == id)?, offset)
            }
            Anchor::EndOf(id) => {
                let (time, round) = self.task_of(id)?.ended?;
                Some((time + offset, if offset == Duration::ZERO { round + 2 } else { 0 }))
            }
        }
    }

    fn unstarted(&self) -> impl Iterator<Item = (usize, Duration, u64)> {
        let unstarted = self
            .plan
            .directives
            .iter()
            .enumerate()
            .filter(|(_, each)| self.task_of(each.id).is_none());
        unstarted.filter_map(|(index, each)| {
            self.start_of(each, Duration::ZERO).map(|(time, round)| (index, time, round))
        })
    }

    /// Says whether the instant had another round.
    fn run_round(&mut self) -> bool {
        let starting: Vec<_> = self.unstarted().filter(|(_, time, _)| *time == self.now).collect();
        let present = self.round;
        for &(index, ..) in starting.iter().filter(|(.., round)| *round <= present) {
            let directive = &self.plan.directives[index];
            let types = self.model_type.directive_types();
            let directive_type =
                types.iter().position(|kind| kind.name() == directive.activity_type).unwrap();
            let arguments =
                types[directive_type].input().instantiate(&directive.arguments).unwrap();
            self.begin(Child::Activity { directive_type, arguments }, None, Some(directive.id));
        }
        let due: Vec<_> = (0..self.tasks.len()).filter(|&task| self.is_due(task)).collect();
        if due.is_empty() && starting.is_empty() && self.round > 0 {
            return false;
        }

        let mut merged = Effects::new();
        // In the opposite order to the engine's, which must make no difference.
        for &task in due.iter().rev() {
            let effects = self.step(task, copy(&self.world.states));
            merged = combine(&self.world, merged, effects, true);
        }
        let mut states = mem::take(&mut self.world.states);
        for (cell, effect) in merged {
            self.world.apply(cell, &mut states[cell], effect, self.now);
        }
        self.world.states = states;

        // Children come after their parents.
        for task in (0..self.tasks.len()).rev() {
            let childless =
                self.tasks.iter().all(|other| other.parent != Some(task) || other.ended.is_some());
            if childless && matches!(self.tasks[task].status, Status::Returned(_)) {
                self.tasks[task].ended.get_or_insert((self.now, self.round));
            }
            self.predict(task);
        }
        self.round += 1;
        while let Some(task) = self.doomed.pop() {
            self.doomed.extend(self.children_of(task));
            self.interrupt(task);
        }
        true
    }

    fn children_of(&self, task: usize) -> Vec<usize> {
        (0..self.tasks.len()).filter(|child| self.tasks[*child].parent == Some(task)).collect()
    }

    fn interrupt(&mut self, task: usize) {
        let task = &mut self.tasks[task];
        if task.ended.is_none() && !mem::replace(&mut task.is_interrupted, true) {
            task.body = task.body.take().map(|body| body.interrupted());
            task.status = Status::Due { time: self.now, round: self.round };
        }
    }

    fn predict(&mut self, task: usize) {
        if let Status::Awaiting(condition, wake, expiry) = &mut self.tasks[task].status {
            let mut reader = self.world.reader(&self.world.states, self.now);
            let window = Window { from: self.now, until: self.plan.duration };
            *wake = condition.next(&mut reader, true, window).unwrap_or(Duration::MAX);
            *expiry = reader.expiry;
        }
    }

    fn is_due(&mut self, task: usize) -> bool {
        if matches!(self.tasks[task].status, Status::Awaiting(_, _, expiry) if expiry == self.now) {
            self.predict(task);
        }
        match self.tasks[task].status {
            Status::Due { time, round } => time == self.now && round <= self.round,
            Status::Awaiting(_, wake, _) => {
                let answers = |child: &Task| child.tie.is_awaited && child.ended.is_some();
                wake == self.now
                    || self.children_of(task).iter().any(|it| answers(&self.tasks[*it]))
            }
            Status::Calling(child) => {
                if let Status::Returned(result) = &self.tasks[child].status {
                    self.tasks[task].result = Some(result.clone_any());
                }
                self.tasks[child].ended.is_some()
            }
            Status::Returned(_) => false,
        }
    }

    /// Gives `a; (X | b; (Y | c))` for a task that does `a; spawn X; b; spawn Y; c`.
    fn step(&mut self, task: usize, states: Vec<State>) -> Effects {
        let mut children = self.children_of(task);
        let kin = children.iter().map(|&child| match &self.tasks[child] {
            Task { tie, status: Status::Returned(result), ended: Some(_), .. } => {
                Kin { tie: *tie, result: Some(result.clone_any()), is_doomed: false }
            }
            Task { tie, .. } => Kin { tie: *tie, result: None, is_doomed: false },
        });
        let (kin, identity) = (kin.collect(), self.tasks[task].identity);
        let (world, events, now, result) =
            (&self.world, &mut self.events, self.now, self.tasks[task].result.take());
        let mut branch = Branch {
            world,
            events,
            now,
            states,
            effects: Effects::new(),
            forks: vec![],
            identity,
            kin,
            result,
            last_read: None,
        };
        let status = self.tasks[task].body.as_mut().unwrap().as_mut().step(&mut branch);
        let calls = matches!(status, TaskStatus::Calling(_));
        self.tasks[task].status = match status {
            TaskStatus::Completed(output) => Status::Returned(output),
            TaskStatus::Delayed(delay) => Status::Due { time: now + delay, round: self.round + 1 },
            TaskStatus::Awaiting(condition) => {
                Status::Awaiting(condition, Duration::MAX, Duration::MAX)
            }
            TaskStatus::Calling(child) => {
                branch.spawn(child);
                Status::Calling(task)
            }
            TaskStatus::Failed(_) => {
                self.failed = true;
                Status::Returned(Box::new(()))
            }
        };

        let Branch { effects: mut rest, forks, kin, .. } = branch;
        let mut begun = Vec::new();
        for (before, child, states) in forks {
            children.push(self.begin(child, Some(task), None));
            begun.push((before, children[children.len() - 1], states));
        }
        for (&child, kin) in children.iter().zip(kin) {
            self.tasks[child].tie = kin.tie;
            self.doomed.extend(kin.is_doomed.then_some(child));
        }
        if calls {
            self.tasks[task].status = Status::Calling(children[children.len() - 1]);
        }
        for (before, child, states) in begun.into_iter().rev() {
            let concurrent = self.step(child, states);
            rest =
                combine(&self.world, before, combine(&self.world, concurrent, rest, true), false);
        }
        rest
    }

    /// Samples everything, and gives the next instant at which anything may happen.
    fn end_instant(&mut self) -> Duration {
        let mut resources = mem::take(&mut self.world.resources);
        let mut reader = self.world.reader(&self.world.states, self.now);
        for (node, recorder) in &mut resources {
            recorder.sample(self.now, reader.get(*node)).unwrap();
        }
        for (index, part) in self.world.parts.iter().enumerate() {
            reader.get(NodeId::new(self.world.run, index));
            if let Part::Derived { has_memory: true, derivation } = part {
                derivation.borrow_mut().settle();
            }
        }
        let expiry = reader.expiry;
        self.world.resources = resources;
        let wakes = self.tasks.iter().filter_map(|task| match task.status {
            Status::Due { time, .. } | Status::Awaiting(_, time, _) => Some(time),
            _ => None,
        });
        wakes.chain(self.unstarted().map(|(_, time, _)| time)).fold(expiry, Duration::min)
    }

    fn span_line(&self, task: usize) -> Option<String> {
        let Task { parent, span, status, ended, is_interrupted, .. } = &self.tasks[task];
        let outer = parent.and_then(|parent| self.span_line(parent));
        let Some((directive, start, arguments)) = span else { return outer };
        let ending = match (ended, status) {
            (Some((end, _)), Status::Returned(output)) => {
                Some((*end, (!is_interrupted).then(|| Value::of(&**output))))
            }
            _ => None,
        };
        Some(span_line(outer, *directive, *start, arguments, ending))
    }

    fn verdict(mut self) -> Verdict {
        let profiles = self.world.resources.iter_mut().map(|(_, recorder)| {
            recorder.close(self.plan.duration).unwrap();
            let mut segments = recorder.take();
            if let Some(mut chords) = segments.chords() {
                let mut lines = Vec::new();
                chords.feed(&*segments, &mut lines);
                chords.close(self.plan.duration, &mut lines);
                segments = Box::new(lines);
            }
            (0..segments.len())
                .map(|index| segments.segment(index))
                .map(|(start, value)| (start, Value::of(value)))
                .collect()
        });
        let profiles = profiles.collect();
        let activities = (0..self.tasks.len()).filter(|&task| self.tasks[task].span.is_some());
        let mut spans: Vec<_> = activities.filter_map(|task| self.span_line(task)).collect();
        spans.sort();
        self.events.sort();
        Verdict::Finished { profiles, spans, events: self.events }
    }
}

fn combine(world: &World, mut first: Effects, second: Effects, concurrently: bool) -> Effects {
    for (cell, later) in second {
        let algebra = world.slot(cell).algebra();
        let earlier = first.remove(&cell).unwrap_or_else(|| algebra.empty());
        first.insert(
            cell,
            if concurrently {
                algebra.concurrently(earlier, later)
            } else {
                algebra.sequentially(earlier, later)
            },
        );
    }
    first
}

impl Querier for Branch<'_> {
    fn now(&mut self) -> Duration {
        self.now
    }

    fn get(&mut self, node: NodeId) -> &dyn AnyValue {
        let value = self.world.reader(&self.states, self.now).get(node).clone_any();
        &**self.last_read.insert(value)
    }
}

impl Scheduler for Branch<'_> {
    fn emit(&mut self, topic: TopicId, event: &dyn Any, _: &'static Location<'static>) {
        let topic = topic.index(self.world.run);
        for (cell, part) in self.world.parts.iter().enumerate() {
            if matches!(part, Part::Cell { topic: followed, .. } if *followed == topic) {
                let effect = || self.world.slot(cell).algebra().project(event);
                self.world.apply(cell, &mut self.states[cell], effect(), self.now);
                self.effects = combine(
                    self.world,
                    mem::take(&mut self.effects),
                    [(cell, effect())].into(),
                    false,
                );
            }
        }
        for publication in &self.world.topics[topic] {
            self.events.push(format!(
                "{} {}: {}",
                self.now,
                publication.name,
                Value::of((publication.value)(event))
            ));
        }
    }

    fn spawn(&mut self, child: Child) {
        self.spawn_in(Strand::MAIN, child, false);
    }

    fn spawn_in(&mut self, strand: Strand, child: Child, is_awaited: bool) {
        self.forks.push((mem::take(&mut self.effects), child, copy(&self.states)));
        self.kin.push(Kin { tie: Tie { strand, is_awaited }, result: None, is_doomed: false });
    }

    fn has_returned(&mut self, strand: Strand) -> bool {
        let called = self.kin.iter_mut().find(|kin| kin.tie == Tie { strand, is_awaited: true });
        let called = called.unwrap();
        self.result = called.result.take();
        called.tie.is_awaited = self.result.is_none();
        self.result.is_some()
    }

    fn end_strand(&mut self, strand: Strand, is_interrupted: bool) -> bool {
        let mut has_any = false;
        for kin in &mut self.kin {
            if std::iter::successors(Some(kin.tie.strand), |it| it.parent()).any(|it| it == strand)
            {
                kin.tie = Tie { strand: strand.parent().unwrap(), is_awaited: false };
                (kin.is_doomed, has_any) = (kin.is_doomed || is_interrupted, true);
            }
        }
        has_any
    }

    fn returned(&mut self) -> Box<dyn AnyValue> {
        self.result.take().unwrap()
    }

    fn ask(
        &mut self,
        _: Option<NodeId>,
        question: &dyn Fn(&mut dyn Querier) -> Box<dyn AnyValue>,
    ) -> Box<dyn AnyValue> {
        question(self)
    }

    fn identity(&mut self) -> TaskIdentity {
        self.identity
    }

    fn random(&mut self) -> u64 {
        panic!("the models that it runs draw no random numbers")
    }

    fn pass(&mut self, _: &mut Option<usize>, _: &dyn AnyValue) -> Option<Box<dyn AnyValue>> {
        None
    }
}
