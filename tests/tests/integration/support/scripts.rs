//! A mission whose one activity follows a script of nested waits, holds and interruptions.

use std::pin::Pin;

use merlin_core::prelude::*;
use merlin_runtime::plan::{Directive, Plan};
use proptest::prelude::*;

pub(crate) struct Stage {
    load: Counter<i32>,
    done: Counter<i32>,
    tank: Accumulator,
    antenna: Pool,
    files: Queue<i32>,
}

#[mission_model]
impl Stage {
    fn new(model: &mut Builder) -> Self {
        Self {
            load: model.counter("load", 0),
            done: model.counter("done", 0),
            tank: model.accumulator("tank", 0.0),
            antenna: model.pool("antenna", 2),
            files: model.queue("files"),
        }
    }
}

#[auto_value_mapper]
pub(crate) enum Op {
    Delay,
    WaitForLoad,
    Fill,
    Push,
    Take,
    Then,
    Race,
    Join,
    Using,
    Hold,
    TryHold,
    Timeout,
    UntilLoad,
    Spawn,
    Call,
    CallTask,
    Defer,
    Repeat,
}

#[auto_value_mapper]
pub(crate) struct Step {
    op: Op,
    amount: i32,
    /// Two, unless it is a leaf.
    parts: Vec<Step>,
}

#[activity_type]
pub(crate) struct Perform {
    #[parameter]
    script: Step,
}

#[effect_model]
impl Perform {
    async fn run(&self, stage: &Stage) -> i32 {
        perform(&self.script, stage).await
    }
}

/// The output depends on how every part ended.
fn perform<'a>(step: &'a Step, stage: &'a Stage) -> Pin<Box<dyn Future<Output = i32> + 'a>> {
    let (amount, time) = (step.amount, i64::from(step.amount).seconds());
    let part = move |index: usize| perform(&step.parts[index], stage);
    let child = || Perform { script: step.parts[0].clone() };
    Box::pin(async move {
        let mut output = Some(amount);
        match step.op {
            Op::Delay => delay(time).await,
            Op::WaitForLoad => wait_until(stage.load.at_least(amount)).await,
            Op::Fill => stage.tank.add_over(8.0, time * 2).await,
            Op::Push => stage.files.push(amount),
            Op::Take => output = timeout(time, stage.files.take()).await,
            Op::Then => output = Some(part(0).await + part(1).await),
            Op::Race => output = Some(race(part(0), part(1)).await),
            Op::Join => output = Some(<[i32; 2]>::from(join(part(0), part(1)).await).iter().sum()),
            Op::Using => output = Some(stage.load.using(amount, part(0)).await),
            Op::Hold => output = timeout(time * 3, stage.antenna.using(1, part(0))).await,
            Op::TryHold => output = stage.antenna.using_within(time, 2, part(0)).await,
            Op::Timeout => output = timeout(time, part(0)).await,
            Op::UntilLoad => output = until(stage.load.at_least(amount), part(0)).await,
            Op::Spawn => spawn(child()),
            Op::Call => output = Some(call(child()).await),
            Op::CallTask => {
                let script = step.parts[0].clone();
                output = Some(call_task(async move |it: &Stage| perform(&script, it).await).await);
            }
            Op::Defer => defer(time, child()),
            Op::Repeat => {
                repeat(0, async |pass| {
                    part(0).await;
                    Some(pass + 1).filter(|pass| *pass < amount)
                })
                .await;
            }
        }
        stage.done.add(1);
        output.unwrap_or(-1)
    })
}

fn any_script() -> impl Strategy<Value = Step> {
    let ops: Vec<_> = variants::<Op>().collect();
    let (leaves, nodes) = ops.split_at(5);
    let (leaves, nodes) = ([leaves, &[Op::Delay]].concat(), nodes.to_vec());
    let leaf = (prop::sample::select(leaves), 0..4).prop_map(|(op, amount)| Step {
        op,
        amount,
        parts: vec![],
    });
    leaf.prop_recursive(6, 60, 2, move |inner| {
        (prop::sample::select(nodes.clone()), 0..4, prop::collection::vec(inner, 2))
            .prop_map(|(op, amount, parts)| Step { op, amount, parts })
    })
}

pub(crate) fn any_directive(id: i64) -> impl Strategy<Value = Directive> {
    (any_script(), 0..4_i64)
        .prop_map(move |(script, start)| Directive::of(id, &Perform { script }, start.seconds()))
}

/// A plan of twelve seconds, which never faults.
pub(crate) fn any_plan() -> impl Strategy<Value = Plan> {
    Vec::from_iter((1..=5).map(any_directive)).prop_map(|directives| {
        let mut plan = Plan::new("2031-03-04T00:00:00Z".parse().unwrap(), 12.seconds());
        plan.directives = directives;
        plan
    })
}
