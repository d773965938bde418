//! The interpreter.

use merlin_core::prelude::*;

use crate::Probe;
use crate::cells::{Light, Write};

/// One instruction.
#[auto_value_mapper]
pub(crate) struct Step {
    // What to do.
    op: Op,
    // The cell, condition, program or label to do it with.
    target: i32,
    // An amount, a count or a time in seconds.
    value: f64,
}

/// The kinds of [`Step`].
#[auto_value_mapper(rename_all = "SCREAMING_SNAKE_CASE")]
pub(crate) enum Op {
    // Adds to a counter.
    Add,
    // Sets a register.
    Set,
    // Adds to a tank's volume.
    Fill,
    // Adds to a tank's rate.
    Flow,
    // Sets the time left on a fuse.
    Light,
    // Marks the journal.
    Mark,
    // Observes a counter.
    ReadCounter,
    // Observes a register.
    ReadRegister,
    // Observes a tank.
    ReadTank,
    // Observes a fuse.
    ReadFuse,
    // Observes the journal.
    ReadJournal,
    // Waits for a time.
    Delay,
    // Waits for a condition.
    Wait,
    // Spawns a program as an activity.
    Spawn,
    // Calls a program as an activity.
    Call,
    // Defers a program as an activity.
    Defer,
    // Spawns a program as an anonymous task.
    SpawnTask,
    // Calls a program as an anonymous task.
    CallTask,
    // Defers a program as an anonymous task.
    DeferTask,
    // Runs a program several times within this task.
    Repeat,
    // Fails.
    Fail,
}

/// What a task saw.
#[auto_value_mapper]
pub(crate) struct Observation {
    // When.
    at: Duration,
    // The resource's name.
    resource: String,
    // Its value, or 0 for the journal.
    value: f64,
    // The journal's text, or `conflicted` for a register whose flag is up.
    text: String,
}

/// What a [`Run`] returns.
#[auto_value_mapper]
pub(crate) struct Observations {
    // In the order made.
    observations: Vec<Observation>,
}

/// Runs a program.
#[activity_type]
pub(crate) struct Run {
    // Its place in the configuration's list.
    #[parameter]
    program: i32,
}

#[effect_model]
impl Run {
    async fn run(&self, probe: &Probe) -> Result<Observations, String> {
        Ok(Observations { observations: probe.run(self.program as usize).await? })
    }
}

/// Where a task is in a program, and how many more times it runs it.
struct Place<'a> {
    program: &'a [Step],
    next: usize,
    repeats: u64,
}

impl Probe {
    pub(crate) async fn run_unobserved(&self, program: usize) -> Result<(), String> {
        self.run(program).await.map(drop)
    }

    async fn run(&self, program: usize) -> Result<Vec<Observation>, String> {
        let mut observations = Vec::new();
        let mut outer = Vec::new();
        let mut place = Place { program: &self.programs[program], next: 0, repeats: 0 };
        loop {
            let Some(&Step { op, target, value }) = place.program.get(place.next) else {
                if place.repeats > 0 {
                    place = Place { next: 0, repeats: place.repeats - 1, ..place };
                } else if let Some(caller) = outer.pop() {
                    place = caller;
                } else {
                    return Ok(observations);
                }
                continue;
            };
            place.next += 1;

            let (index, cells) = (target as usize, &self.cells);
            let activity = Run { program: target };
            let task = async move |probe: &Probe| probe.run_unobserved(index).await;
            match op {
                Op::Add => cells.counters[index].add(value as i64),
                Op::Set => cells.registers[index].0.emit(Write::of(value as i64)),
                Op::Fill => cells.tanks[index].add(value),
                Op::Flow => cells.tanks[index].add_rate(value),
                Op::Light => cells.fuses[index].0.emit(Light(Some(value.seconds()))),
                Op::Mark => cells.journal.marks.emit(target),
                Op::ReadCounter
                | Op::ReadRegister
                | Op::ReadTank
                | Op::ReadFuse
                | Op::ReadJournal => {
                    observations.push(self.observe(op, index));
                }
                Op::Delay => delay(value.seconds()).await,
                Op::Wait => wait_until(self.conditions[index].clone()).await,
                Op::Spawn => spawn(activity),
                Op::Call => drop(call(activity).await),
                Op::Defer => defer(value.seconds(), activity),
                Op::SpawnTask => spawn_task(task),
                Op::CallTask => call_task(task).await,
                Op::DeferTask => defer_task(value.seconds(), task),
                Op::Repeat => {
                    if let Some(repeats) = (value as u64).checked_sub(1) {
                        let inner = Place { program: &self.programs[index], next: 0, repeats };
                        outer.push(std::mem::replace(&mut place, inner));
                    }
                }
                Op::Fail => return Err(format!("probe failure {target}")),
            }
        }
    }

    fn observe(&self, op: Op, index: usize) -> Observation {
        let cells = &self.cells;
        let (resource, value, text) = match op {
            Op::ReadCounter => {
                (format!("/counter/{index}"), cells.counters[index].get() as f64, String::new())
            }
            Op::ReadTank => (format!("/tank/{index}"), cells.tanks[index].get(), String::new()),
            Op::ReadFuse => {
                (format!("/fuse/{index}"), cells.fuses[index].1.get() as f64, String::new())
            }
            Op::ReadRegister => {
                let (value, conflicted) = cells.registers[index].0.read(|state| *state);
                (
                    format!("/register/{index}"),
                    value as f64,
                    if conflicted { "conflicted" } else { "" }.into(),
                )
            }
            _ => ("/journal".into(), 0.0, cells.journal.text.get()),
        };
        Observation { at: now(), resource, value, text }
    }
}
