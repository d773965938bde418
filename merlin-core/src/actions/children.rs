use std::any::{TypeId, type_name};
use std::fmt;
use std::marker::PhantomData;
use std::panic::Location;
use std::pin::Pin;
use std::task::{Context, Poll};

use super::waiting::{delay, not_negative, suspend_once};
use crate::activity::{EffectModel, Outcome};
use crate::context;
use crate::protocol::trail::{self, Line};
use crate::protocol::{Child, TaskStatus};
use crate::scope::Scope;
use crate::time::Duration;
use crate::value::restoring::answered;
use crate::value::{AnyValue, ValueMapper};

/// Starts an activity and goes on without waiting for it.
///
/// The child sees this task's effects so far; from then on the two are concurrent. The present
/// activity lasts until the child has ended.
#[track_caller]
pub fn spawn(activity: impl ActivityActions) {
    activity.spawn();
}

/// Starts an activity, waits until it and all its descendants have ended, and yields its computed
/// attributes.
#[track_caller]
pub fn call<A: ActivityActions>(activity: A) -> Call<A::Output> {
    activity.call()
}

/// [Spawns](spawn) an activity once `after` has passed, and goes on at once.
#[track_caller]
pub fn defer(after: Duration, activity: impl ActivityActions) {
    activity.defer(after);
}

/// Like [`spawn`], for an anonymous task, which has no span of its own.
///
/// The task is an async closure that receives the mission or one of its subsystems, as in
/// `spawn_task(async move |mission: &Mission| ..)`.
#[track_caller]
pub fn spawn_task<M: 'static, R: Outcome>(body: impl AsyncFnOnce(&M) -> R + 'static) {
    start(anonymous(body));
}

/// Like [`call`], for an anonymous task.
#[track_caller]
pub fn call_task<M: 'static, R: Outcome>(
    body: impl AsyncFnOnce(&M) -> R + 'static,
) -> Call<R::Output> {
    Call::new(anonymous(body))
}

/// Like [`defer`], for an anonymous task.
#[track_caller]
pub fn defer_task<M: 'static, R: Outcome>(
    after: Duration,
    body: impl AsyncFnOnce(&M) -> R + 'static,
) {
    start_after(after, anonymous(body));
}

/// The ways to start an activity, which `#[effect_model]` gives to its type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an activity with an effect model",
    label = "this cannot be started",
    note = "an activity is a struct with `#[activity_type]` and an `impl` block with `#[effect_model]`",
    note = "to start a closure, use `spawn_task`, `call_task` or `defer_task`"
)]
pub trait ActivityActions: Sized {
    /// Its computed attributes.
    type Output: ValueMapper;

    /// The activity as a child of the running task.
    #[doc(hidden)]
    #[track_caller]
    fn into_child(self) -> Child;

    /// See [`spawn`].
    #[track_caller]
    fn spawn(self) {
        start(self.into_child());
    }

    /// See [`call`].
    #[track_caller]
    fn call(self) -> Call<Self::Output> {
        Call::new(self.into_child())
    }

    /// See [`defer`].
    #[track_caller]
    fn defer(self, after: Duration) {
        start_after(after, self.into_child());
    }

    /// Says which subsystem the activity acts on, where the mission has several of that type:
    /// `spawn(Warm.on(&mission.left))`.
    #[track_caller]
    fn on(self, subsystem: &Self::Model) -> On<Self>
    where
        Self: EffectModel,
    {
        On { part: present_scope().part_at(subsystem, type_name::<Self::Model>()), activity: self }
    }
}

#[diagnostic::do_not_recommend]
impl<A: EffectModel> ActivityActions for A {
    type Output = A::Output;

    fn into_child(self) -> Child {
        let scope = nearest::<A::Model>();
        activity(&scope, scope.part(), TypeId::of::<A>(), Box::new(self))
    }
}

/// An activity with the subsystem that it acts on. Made by [`ActivityActions::on`].
#[derive(Debug)]
#[must_use = "the activity does not start unless you spawn, call or defer it"]
pub struct On<A> {
    activity: A,
    part: usize,
}

impl<A: EffectModel> ActivityActions for On<A> {
    type Output = A::Output;

    fn into_child(self) -> Child {
        activity(&present_scope(), self.part, TypeId::of::<A>(), Box::new(self.activity))
    }
}

#[track_caller]
fn present_scope() -> Scope {
    context::with(|running| running.own.scope.clone())
}

#[track_caller]
fn nearest<M: 'static>() -> Scope {
    present_scope().nearest(TypeId::of::<M>(), type_name::<M>())
}

#[track_caller]
fn activity(scope: &Scope, part: usize, activity: TypeId, arguments: Box<dyn AnyValue>) -> Child {
    Child::Activity { directive_type: scope.directive_type(part, activity), arguments }
}

#[track_caller]
fn anonymous<M: 'static, R: Outcome>(body: impl AsyncFnOnce(&M) -> R + 'static) -> Child {
    Child::Task(nearest::<M>().task(body))
}

#[track_caller]
fn start(child: Child) {
    context::with(|running| match running.own.place.get().strand {
        strand if strand.is_interruptible() => running.scheduler.spawn_in(strand, child, false),
        _ => running.scheduler.spawn(child),
    });
}

#[track_caller]
fn start_after(after: Duration, child: Child) {
    let after = not_negative(after);
    start(Child::Task(context::task(present_scope(), async move {
        delay(after).await;
        start(child);
        context::ended(())
    })));
}

/// Spawns a task that needs no model.
#[track_caller]
pub(crate) fn spawn_future<R: Outcome>(work: impl Future<Output = R> + 'static) {
    start(Child::Task(context::task(present_scope(), async move { context::ended(work.await) })));
}

/// Waits for the next round by calling a task that does nothing, and leaves its result untaken.
pub(crate) async fn call_nothing() {
    let nothing = context::task(present_scope(), async { context::ended(()) });
    let mut call = Some(TaskStatus::Calling(Child::Task(nothing)));
    std::future::poll_fn(|_| suspend_once(call.take())).await;
}

/// The future that [`call`] and [`call_task`] return.
#[must_use = "the child does not start unless you `.await` this; to start it without waiting, spawn it"]
pub struct Call<T> {
    child: Option<Child>,
    line: Line,
    output: PhantomData<fn() -> T>,
}

impl<T> Call<T> {
    #[track_caller]
    fn new(child: Child) -> Self {
        Self { child: Some(child), line: Location::caller(), output: PhantomData }
    }
}

impl<T> fmt::Debug for Call<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Call").finish_non_exhaustive()
    }
}

fn returned() -> Box<dyn AnyValue> {
    context::with(|running| running.scheduler.returned())
}

impl<T: ValueMapper> Future for Call<T> {
    type Output = T;

    fn poll(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<T> {
        trail::pass(self.line);
        suspend_once(self.child.take().map(TaskStatus::Calling)).map(|()| answered(returned()))
    }
}
