//! Rebuilds a task by running it through its history, with its effects suppressed.

use std::any::Any;
use std::cmp::Reverse;
use std::panic::{self, Location};
use std::rc::Rc;

use merlin_core::protocol::{
    BoxTask, Child, Condition, NodeId, Querier, Scheduler, Strand, TaskIdentity, TaskStatus,
    TopicId,
};
use merlin_core::time::Duration;
use merlin_core::value::{AnyValue, Value, ValueMapper};
use rustc_hash::FxHashMap;

use super::Engine;
use super::history::{Act, History, Link, Verb};
use crate::ids::TopicIndex;
use crate::panics;

/// A task as it was when its history ended.
pub(super) struct Rebuilt {
    pub(super) body: BoxTask,
    pub(super) condition: Option<Box<dyn Condition>>,
    pub(super) loops: Vec<History>,
}

/// Anonymous tasks that have not begun, by the link of their spawn. Replaying a parent makes all
/// its children, so its other children need not replay it again.
type Nursery = FxHashMap<*const Link, Option<BoxTask>>;

struct Replay<'a> {
    engine: &'a mut Engine,
    nursery: &'a mut Nursery,
    /// What is still to come, next last.
    links: Vec<&'a Link>,
    loops: Vec<History>,
    /// Set when the step is cut short: to the child that the history goes on with, or to what went
    /// wrong. Guards that run as the step unwinds are then humoured and ignored.
    cut: Option<Result<BoxTask, String>>,
}

/// The spawn that made the task whose history begins at this link, if an anonymous one's does.
fn spawn_of(link: &Link) -> Option<*const Link> {
    link.earlier.0.as_ref().filter(|_| link.act.verb == Verb::Child).map(Rc::as_ptr)
}

/// The order in which to rebuild, and the spawns that the histories pass through. Parents come
/// before children, and of siblings the one whose history passes the most spawns comes first.
fn survey(histories: &[&History]) -> (Vec<usize>, Nursery) {
    let (mut measured, mut nursery) = (FxHashMap::default(), Nursery::default());
    let mut order: Vec<_> = (0..histories.len()).collect();
    order.sort_by_cached_key(|&index| {
        let (mut unseen, mut known) = (Vec::new(), None);
        for link in histories[index].links() {
            known = measured.get(&Rc::as_ptr(link)).copied();
            if known.is_some() {
                break;
            }
            unseen.push(link);
        }
        let (mut ancestors, mut length) = known.unwrap_or((0, 0));
        for link in unseen.into_iter().rev() {
            length += 1;
            if let Some(spawn) = spawn_of(link) {
                ancestors += 1;
                nursery.insert(spawn, None);
            }
            if Rc::strong_count(link) > 1 {
                measured.insert(Rc::as_ptr(link), (ancestors, length));
            }
        }
        (ancestors, Reverse(length))
    });
    (order, nursery)
}

impl Engine {
    /// Each task, or how its code has changed.
    pub(super) fn rebuild_all(&mut self, histories: &[&History]) -> Vec<Result<Rebuilt, String>> {
        let (order, mut nursery) = survey(histories);
        let mut rebuilt: Vec<_> =
            order.into_iter().map(|at| (at, self.rebuild(histories[at], &mut nursery))).collect();
        nursery.into_values().flatten().for_each(super::tasks::discard);
        rebuilt.sort_unstable_by_key(|(index, _)| *index);
        rebuilt.into_iter().map(|(_, task)| task).collect()
    }

    fn rebuild(&mut self, history: &History, nursery: &mut Nursery) -> Result<Rebuilt, String> {
        let (mut links, mut unbegun) = (Vec::new(), None);
        for link in history.links() {
            unbegun = spawn_of(link).and_then(|spawn| nursery.get_mut(&spawn)?.take());
            if unbegun.is_some() {
                break;
            }
            links.push(&**link);
        }
        let mut body = match unbegun {
            Some(body) => body,
            None => {
                let origin = links.pop().ok_or("it has no history")?;
                panics::catch(|| self.root_task(origin)).map_err(|panic| panic.to_string())??
            }
        };
        let mut replay = Replay { engine: self, nursery, links, loops: Vec::new(), cut: None };
        loop {
            let stepped = panics::catch(|| {
                let status = body.as_mut().step(&mut replay);
                replay.paused(status)
            });
            match (replay.cut.take(), stepped) {
                (Some(child), _) => {
                    body = child?;
                    replay.loops.clear();
                }
                (None, Err(panic)) => return Err(format!("it now panics: {panic}")),
                (None, Ok(condition)) if replay.links.is_empty() => {
                    return Ok(Rebuilt { body, condition, loops: replay.loops });
                }
                (None, Ok(_)) => {}
            }
        }
    }

    fn root_task(&self, origin: &Link) -> Result<BoxTask, String> {
        let name = origin.act.subject.as_deref().unwrap_or_default();
        match (origin.act.verb, &origin.answer) {
            (Verb::Daemon, _) => {
                let daemon = self.daemons.values().find(|daemon| daemon.name == name);
                Ok((daemon.ok_or_else(|| format!("the model has no daemon `{name}`"))?.factory)(
                    &self.model,
                ))
            }
            (Verb::Activity, Some(arguments)) => {
                let found = self.model_type.directive_type(name);
                let (_, kind) =
                    found.ok_or_else(|| format!("the model has no activity type `{name}`"))?;
                Ok(kind.task(&self.model, &**arguments))
            }
            _ => Err("its history has no beginning".into()),
        }
    }
}

impl<'a> Replay<'a> {
    fn cut_short(&mut self, outcome: Result<BoxTask, String>) -> ! {
        self.cut = Some(outcome);
        panic::resume_unwind(Box::new(()))
    }

    /// The next link, which must be of this act. There is none once the step has been cut short.
    fn expect(&mut self, act: Act) -> Option<&'a Link> {
        if self.cut.is_some() {
            return None;
        }
        let change = match self.links.pop() {
            Some(link) if link.act == act => return Some(link),
            Some(link) if act.to_string() == link.act.to_string() => {
                format!("it still {act}, but with other values")
            }
            Some(link) => format!("it now {act} where the saved run's {}", link.act),
            None => format!("it now {act} where the saved run's had stopped"),
        };
        self.cut_short(Err(change))
    }

    /// An act that holds names, as the history has it if only those have changed.
    fn as_saved(&mut self, act_of: impl Fn(&mut Engine) -> Option<Act>) -> Option<Act> {
        self.engine.as_saved(self.links.last().map(|link| &link.act), act_of)
    }

    fn answer(&mut self, act: Act) -> Option<&'a dyn AnyValue> {
        Some(self.expect(act)?.answer.as_deref().unwrap_or(&Value::Null))
    }

    fn typed_answer<T: ValueMapper + Default>(&mut self, verb: Verb) -> T {
        let Some(answer) = self.answer(verb.into()) else { return T::default() };
        let typed = (answer as &dyn Any)
            .downcast_ref()
            .cloned()
            .map_or_else(|| T::decode(&Value::of(answer)), Ok);
        typed.unwrap_or_else(|error| self.cut_short(Err(error.to_string())))
    }

    /// Goes on as this child if the history does, and otherwise keeps it if another history will.
    fn started(&mut self, child: Child, spawn: Option<&Link>) {
        let (Child::Task(child), Some(spawn)) = (child, spawn) else { return };
        if self.links.pop_if(|link| link.act.verb == Verb::Child).is_some() {
            self.cut_short(Ok(child));
        } else if let Some(cradle) = self.nursery.get_mut(&std::ptr::from_ref(spawn)) {
            *cradle = Some(child);
        }
    }

    fn paused(&mut self, status: TaskStatus) -> Option<Box<dyn Condition>> {
        let Some(act) = self.as_saved(|engine| engine.histories().pause(&status)) else {
            let ending = match status {
                TaskStatus::Failed(failure) => format!("fails ({failure})"),
                _ => "ends".into(),
            };
            let saved = self.links.last().map_or("went on".into(), |link| link.act.to_string());
            self.cut_short(Err(format!("it now {ending} where the saved run's {saved}")))
        };
        let link = self.expect(act);
        match status {
            TaskStatus::Awaiting(condition) => return Some(condition),
            TaskStatus::Calling(child) => self.started(child, link),
            _ => {}
        }
        None
    }
}

impl Querier for Replay<'_> {
    fn now(&mut self) -> Duration {
        self.typed_answer(Verb::Now)
    }

    fn get(&mut self, node: NodeId) -> &dyn AnyValue {
        let index = self.engine.graph.index_of(node);
        let act = self.engine.histories().read(index);
        self.answer(act).unwrap_or_else(|| self.engine.get(node))
    }
}

impl Scheduler for Replay<'_> {
    fn emit(&mut self, topic: TopicId, event: &dyn Any, _: &'static Location<'static>) {
        let topic = TopicIndex::new(topic.index(self.engine.graph.run));
        if let Some(act) = self.as_saved(|engine| engine.emitting(topic, event)) {
            self.expect(act);
        }
    }

    fn spawn(&mut self, child: Child) {
        self.spawn_in(Strand::MAIN, child, false);
    }

    fn spawn_in(&mut self, _: Strand, child: Child, is_call: bool) {
        let verb = if is_call { Verb::Call } else { Verb::Spawn };
        let act = self.as_saved(|engine| Some(engine.histories().start(verb, &child)));
        let link = act.and_then(|act| self.expect(act));
        self.started(child, link);
    }

    fn has_returned(&mut self, _: Strand) -> bool {
        self.typed_answer(Verb::Returned)
    }

    fn end_strand(&mut self, _: Strand, _: bool) -> bool {
        self.typed_answer(Verb::Returned)
    }

    fn returned(&mut self) -> Box<dyn AnyValue> {
        self.answer(Verb::Returned.into()).unwrap_or(&()).clone_any()
    }

    fn ask(
        &mut self,
        subject: Option<NodeId>,
        question: &dyn Fn(&mut dyn Querier) -> Box<dyn AnyValue>,
    ) -> Box<dyn AnyValue> {
        let act = self.engine.asking(subject);
        match self.answer(act) {
            Some(answer) => answer.clone_any(),
            None => question(self.engine),
        }
    }

    fn identity(&mut self) -> TaskIdentity {
        let (directive, path) = self.typed_answer(Verb::Identity);
        TaskIdentity { directive, path }
    }

    fn random(&mut self) -> u64 {
        self.typed_answer(Verb::Random)
    }

    fn pass(&mut self, mark: &mut Option<usize>, _: &dyn AnyValue) -> Option<Box<dyn AnyValue>> {
        let link = self.expect(Verb::Pass.into())?;
        *mark = Some(self.loops.len());
        self.loops.push(link.earlier.clone());
        link.answer.as_deref().map(AnyValue::clone_any)
    }
}
