//! The works, on Merlin.

use merlin_core::activity::ActivityType;
use merlin_core::prelude::*;
use merlin_core::value::Value;
use merlin_runtime::plan::{Directive, Plan};
use merlin_runtime::{Results, Simulation};
use missions::{Burst, Counters, Job, Tick};

use crate::peers::TASKS;
use crate::{Work, timed, work};

pub fn plan_of<A: ActivityType>(activities: impl Iterator<Item = (Duration, A)>) -> Plan {
    let mut plan = Plan::new(Timestamp::UNIX_EPOCH, 3000.days());
    for (id, (offset, activity)) in (1..).zip(activities) {
        let mut directive = Directive::new(id, A::NAME, offset);
        directive.arguments = Value::of(&activity);
        plan.directives.push(directive);
    }
    plan
}

fn simulate(plan: &Plan) -> (f64, Results) {
    timed(|| Simulation::new::<Counters>(plan).unwrap().run().unwrap())
}

pub fn tick_plan(steps: u32) -> Plan {
    plan_of((1..=TASKS).map(|seed| (Duration::ZERO, Tick { seed, steps })))
}

/// Each unit that a counter has risen or fallen by, at the time when it did.
fn changes(results: &Results) -> Work {
    let profiles = results.profiles().map(|profile| profile.typed::<i64>().unwrap());
    work(profiles.flat_map(|segments| {
        let before = [0].into_iter().chain(segments.iter().map(|(_, value)| *value));
        let steps = segments.iter().zip(before);
        steps.flat_map(|((time, value), before)| {
            std::iter::repeat_n(time.as_micros() as u64, value.abs_diff(before) as usize)
        })
    }))
}

fn measured(plan: &Plan) -> (f64, Work) {
    let (seconds, results) = simulate(plan);
    (seconds, changes(&results))
}

pub fn ticks(steps: u32) -> (f64, Work) {
    measured(&tick_plan(steps))
}

pub fn burst(tasks: u32) -> (f64, Work) {
    measured(&plan_of((0..tasks).map(|_| (1.seconds(), Burst))))
}

pub fn jobs(count: u32) -> (f64, Work) {
    measured(&plan_of(
        (0..i64::from(count))
            .map(|n| ((60 * n).seconds() + n.microseconds(), Job { size: 1 + n % 97 })),
    ))
}
