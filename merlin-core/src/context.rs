//! How actions and handles find the running task without being passed it.
//!
//! The functions on the hot path are not generic, so they are compiled once and reach the
//! thread-local directly.

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::panic::Location;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use pin_project_lite::pin_project;
use scoped_tls_hkt::{ReborrowMut, scoped_thread_local};
use smallvec::SmallVec;

use crate::activity::{Failure, Outcome};
use crate::building;
use crate::protocol::{
    BoxTask, Claim, ForeignFuture, NodeId, Scheduler, Strand, Task, TaskStatus, TopicId, trail,
};
use crate::scope::Scope;
use crate::time::Duration;
use crate::value::AnyValue;

pub(crate) struct Running<'a> {
    pub(crate) scheduler: &'a mut dyn Scheduler,
    pub(crate) own: &'a Own,
}

/// What a task keeps beside its future.
pub(crate) struct Own {
    pub(crate) scope: Scope,
    pub(crate) place: Cell<Place>,
    /// Most tasks never use a pool, and pay only for a pointer.
    claims: OnceCell<Box<RefCell<Claims>>>,
}

/// Which part of a task is running.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub(crate) strand: Strand,
    /// Whether other work of the task goes on beside it.
    pub(crate) has_siblings: bool,
}

type Claims = SmallVec<[Claim; 2]>;

impl Own {
    fn claims(&self, list: &mut dyn FnMut(&Claim)) {
        if let Some(claims) = self.claims.get() {
            claims.borrow().iter().for_each(list);
        }
    }
}

impl<'a> ReborrowMut<'a> for Running<'_> {
    type Result = Running<'a>;

    #[inline]
    fn reborrow_mut(&'a mut self) -> Running<'a> {
        Running { scheduler: self.scheduler, own: self.own }
    }
}

scoped_thread_local!(static mut RUNNING: for<'a> Running<'a>);

/// What the task on this thread is doing. It stands apart from [`Running`] because a plain
/// thread-local is much quicker to reach, and most steps need no more.
#[derive(Clone, Copy)]
enum Phase {
    Outside,
    Running,
    Delayed(Duration),
    /// For what `WAITING` says.
    Waiting,
    /// For any of the things that its strands wait for.
    Forked,
}

thread_local! {
    /// Above zero while a task is dropped before its end, when the effects of its guards must go nowhere.
    static DISCARDING: Cell<u32> = const { Cell::new(0) };
    static PHASE: Cell<Phase> = const { Cell::new(Phase::Outside) };
    static WAITING: Cell<Option<TaskStatus>> = const { Cell::new(None) };
}

/// Puts a phase back when it is dropped.
struct Outer(Phase);

impl Drop for Outer {
    #[inline]
    fn drop(&mut self) {
        PHASE.set(self.0);
    }
}

pub(crate) fn is_running() -> bool {
    RUNNING.is_set()
}

#[inline]
#[track_caller]
pub(crate) fn with<R>(action: impl FnOnce(Running<'_>) -> R) -> R {
    if !is_running() {
        outside_a_task();
    }
    RUNNING.with(action)
}

#[cold]
#[track_caller]
fn outside_a_task() -> ! {
    assert!(
        !building::is_building(),
        "a model cannot act while it is being built; do this in a daemon"
    );
    panic!(
        "this works only in a running task of the simulation that built the model; \
         a derived resource or a condition can read nothing but its inputs, \
         and a constraint reads a resource with `run.real(x)` or `run.discrete(x)`"
    )
}

#[track_caller]
pub(crate) fn emit(topic: TopicId, event: &dyn Any, source: &'static Location<'static>) {
    // A guard that acts while a fault unwinds could only cause another.
    if std::thread::panicking() {
        return;
    }
    if !matches!(PHASE.get(), Phase::Outside) {
        trail::pass(source);
        RUNNING.with(|running| running.scheduler.emit(topic, event, source));
    } else if DISCARDING.get() == 0 {
        outside_a_task();
    }
}

#[track_caller]
pub(crate) fn read(node: NodeId, look: &mut dyn FnMut(&dyn AnyValue)) {
    if is_running() {
        trail::pass(Location::caller());
        RUNNING.with(|running| look(running.scheduler.get(node)));
    } else if building::is_building() {
        building::with(|building| look(building.initializer.get(node)));
    } else {
        outside_a_task();
    }
}

/// Changes the running task's [claims](Task::claims). A guard that is being discarded changes nothing.
pub(crate) fn with_claims(change: impl FnOnce(&mut Claims)) {
    if is_running() && !std::thread::panicking() {
        with(|running| change(&mut running.own.claims.get_or_init(Box::default).borrow_mut()));
    }
}

#[track_caller]
pub(crate) fn place() -> Place {
    with(|running| running.own.place.get())
}

/// Tells the driver that the task is about to return `Pending` for a delay.
#[inline]
pub(crate) fn delay(duration: Duration) {
    pause(Phase::Delayed(duration));
}

/// The same, for any other wait.
#[inline]
pub(crate) fn suspend(status: TaskStatus) {
    pause(Phase::Waiting);
    WAITING.set(Some(status));
}

/// The same, for a fork within a strand, whose waits the outermost fork passes on.
pub(crate) fn suspend_forked() {
    pause(Phase::Forked);
}

/// Takes back what a strand has just paused for, so that the task can go on with another. There is
/// nothing if the strand is itself in a fork.
pub(crate) fn take_pause() -> Option<TaskStatus> {
    match PHASE.replace(Phase::Running) {
        Phase::Delayed(duration) => Some(TaskStatus::Delayed(duration)),
        Phase::Waiting => WAITING.take(),
        Phase::Forked => None,
        Phase::Running | Phase::Outside => panic!("{ForeignFuture}"),
    }
}

#[inline]
fn pause(phase: Phase) {
    match PHASE.get() {
        Phase::Running => PHASE.set(phase),
        other => cannot_pause(other),
    }
}

#[cold]
fn cannot_pause(phase: Phase) -> ! {
    assert!(
        matches!(phase, Phase::Outside),
        "a task waits for one thing at a time; use `join` to do two at once, or `race` to wait for either"
    );
    outside_a_task()
}

pin_project! {
    /// Fields drop in order, so the two markers enclose the dropping of the body. A `Drop` impl
    /// would do the same, but be compiled again for every activity.
    struct FutureTask<F> {
        before: BeginDiscarding,
        #[pin]
        body: F,
        after: EndDiscarding,
        own: Own,
    }
}

struct BeginDiscarding;
struct EndDiscarding;

impl Drop for BeginDiscarding {
    fn drop(&mut self) {
        DISCARDING.set(DISCARDING.get() + 1);
    }
}

impl Drop for EndDiscarding {
    fn drop(&mut self) {
        DISCARDING.set(DISCARDING.get() - 1);
    }
}

/// A task that runs `body` on behalf of one part of the model.
pub(crate) fn task(scope: Scope, body: impl Future<Output = TaskStatus> + 'static) -> BoxTask {
    let place = Place { strand: Strand::MAIN, has_siblings: false }.into();
    let own = Own { scope, place, claims: OnceCell::new() };
    Box::pin(FutureTask { before: BeginDiscarding, body, after: EndDiscarding, own })
}

impl Scope {
    /// A task that runs `body` on this part, which is an `M`.
    pub(crate) fn task<M: 'static, R: Outcome>(
        self,
        body: impl AsyncFnOnce(&M) -> R + 'static,
    ) -> BoxTask {
        task(self.clone(), async move { ended(body(self.typed()).await) })
    }
}

pub(crate) fn ended(outcome: impl Outcome) -> TaskStatus {
    match outcome.into_result() {
        Ok(output) => TaskStatus::Completed(Box::new(output)),
        Err(failure) => TaskStatus::Failed(failure),
    }
}

impl<F: Future<Output = TaskStatus> + 'static> Task for FutureTask<F> {
    fn step(self: Pin<&mut Self>, scheduler: &mut dyn Scheduler) -> TaskStatus {
        let this = self.project();
        poll(this.body, this.own, scheduler)
    }

    fn interrupted(self: Pin<Box<Self>>) -> BoxTask {
        dropping(self.own.scope.clone(), self)
    }

    fn claims(&self, list: &mut dyn FnMut(&Claim)) {
        self.own.claims(list);
    }
}

/// Drops a task while another runs, so that the effects of its guards count.
fn dropping(scope: Scope, unfinished: BoxTask) -> BoxTask {
    task(scope, async move {
        drop(unfinished);
        ended(())
    })
}

fn poll(
    body: Pin<&mut dyn Future<Output = TaskStatus>>,
    own: &Own,
    scheduler: &mut dyn Scheduler,
) -> TaskStatus {
    trail::forget();
    let _outer = Outer(PHASE.replace(Phase::Running));
    let polled = RUNNING
        .set(Running { scheduler, own }, || body.poll(&mut Context::from_waker(Waker::noop())));
    match (polled, PHASE.get()) {
        (Poll::Pending, Phase::Delayed(duration)) => TaskStatus::Delayed(duration),
        (Poll::Pending, Phase::Waiting) => WAITING.take().expect("a waiting task has said why"),
        (Poll::Ready(status), Phase::Running) => status,
        (polled, _) => out_of_step(polled),
    }
}

#[cold]
fn out_of_step(polled: Poll<TaskStatus>) -> TaskStatus {
    WAITING.take();
    TaskStatus::Failed(match polled {
        Poll::Ready(_) => Failure::from("the task began to wait, and then ended without waiting"),
        Poll::Pending => Failure::from(ForeignFuture),
    })
}

pub(crate) fn pass(mark: &mut Option<usize>, state: &dyn AnyValue) -> Option<Box<dyn AnyValue>> {
    // Forgetting the earlier passes would also forget what the siblings did meanwhile.
    with(|running| match running.own.place.get().has_siblings {
        true => None,
        false => running.scheduler.pass(mark, state),
    })
}
