//! Families of anonymous tasks, and rules that would look before the save.

use std::cell::Cell;

use merlin_core::prelude::*;
use merlin_core::value::Value;
use merlin_runtime::plan::{Directive, Plan};
use merlin_runtime::{SavedState, Simulation};

use super::{ROUNDING, assert_same, chain, whole};

thread_local! {
    static BEGINNINGS: Cell<u32> = const { Cell::new(0) };
}

struct Hive {
    cells: Counter<i64>,
}

#[mission_model]
impl Hive {
    fn new(model: &mut Builder) -> Self {
        Self { cells: model.counter("cells", 0) }
    }
}

/// Leaves a row of children, and a chain in which each is the parent of the next.
#[activity_type]
struct Breed;

#[effect_model]
impl Breed {
    async fn run(&self, _: &Hive) {
        BEGINNINGS.set(BEGINNINGS.get() + 1);
        for number in 1..=50 {
            defer_task(1.hours(), async move |hive: &Hive| hive.cells.add(number));
            delay((number % 2).seconds()).await;
        }
        descend(50);
    }
}

fn descend(generations: i64) {
    spawn_task(async move |hive: &Hive| {
        if generations > 1 {
            descend(generations - 1);
        }
        delay(2.hours() + generations.seconds()).await;
        hive.cells.add(generations);
    });
}

fn plan() -> Plan {
    let mut plan = Plan::new(Timestamp::UNIX_EPOCH, 3.hours());
    plan.directives.push(Directive::new(1, "Breed", Duration::ZERO));
    plan
}

#[test]
fn a_parent_is_replayed_once_for_its_row_of_children_and_once_for_its_chain() {
    let legs = chain::<Hive>(&[(plan(), Some(10.minutes())), (plan(), None)]);
    assert!(BEGINNINGS.get() <= 1 + 2, "{}", BEGINNINGS.get());
    assert_eq!(legs[1].value("cells", 3.hours()), Ok(2 * 1275));
    assert_same(whole::<Hive>(&plan()), &legs, ROUNDING);
}

/// Uses, long afterwards, what it drew and the time at which it did.
#[activity_type]
struct Remember;

#[effect_model]
impl Remember {
    async fn run(&self, _: &Hive) -> (u64, Duration, u64) {
        let (drawn, began) = (random::bits(), now());
        delay(1.hours()).await;
        (drawn, began, random::bits())
    }
}

#[test]
fn a_task_keeps_what_it_drew_before_the_save() {
    let mut plan = plan();
    plan.directives = vec![Directive::new(1, "Remember", 5.minutes())];
    let legs = chain::<Hive>(&[(plan.clone(), Some(10.minutes())), (plan.clone(), None)]);
    assert_same(whole::<Hive>(&plan), &legs, ROUNDING);
}

#[constraint]
fn counts_windows(hive: &Hive, run: &Run) -> bool {
    run.discrete(hive.cells).is(0).iter().count() <= 3
}

#[constraint]
fn looks_at_the_end(hive: &Hive, run: &Run) -> bool {
    run.discrete(hive.cells).at(3.hours()) != Some(&0)
}

#[constraint]
fn looks_at_the_start(hive: &Hive, run: &Run) -> bool {
    run.discrete(hive.cells).at(1.minutes()) != Some(&0)
}

#[constraint]
fn spans_the_save(hive: &Hive, run: &Run) -> Windows {
    run.discrete(hive.cells).during(0.hours()..1.hours()).is(0)
}

#[test]
fn a_rule_that_reads_fixed_times_before_the_save_is_judged() {
    let legs = chain::<Hive>(&[(plan(), Some(10.minutes())), (plan(), None)]);
    let (check, unbroken) = (legs[1].check(), whole::<Hive>(&plan()));
    assert_eq!(check.findings().len(), 4);
    for (own, right) in check.findings().iter().zip(unbroken.check().findings()) {
        assert_eq!((&own.error, own.fails()), (&None, right.fails()), "{}", own.name);
    }
}

/// Has arguments that JSON lacks or must escape.
#[activity_type]
struct Awkward {
    #[parameter(default = "a \"quote\",\n\u{1} and é")]
    text: String,
    #[parameter(default = vec![1e-7, -0.0, 0.00012, 1e21, 12345.678])]
    numbers: Vec<f64>,
    #[parameter(default = u128::MAX)]
    wide: u128,
}

#[effect_model]
impl Awkward {
    async fn run(&self, _: &Hive) -> String {
        delay(1.hours()).await;
        format!("{} {:?} {}", self.text, self.numbers, self.wide)
    }
}

#[test]
fn awkward_arguments_come_through_a_save_whole() {
    let mut plan = plan();
    plan.directives = vec![Directive::new(1, "Awkward", Duration::ZERO)];
    let legs = chain::<Hive>(&[(plan.clone(), Some(10.minutes())), (plan.clone(), None)]);
    assert_same(whole::<Hive>(&plan), &legs, ROUNDING);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state.json");
    Simulation::new::<Hive>(&plan).unwrap().save(&path).run().unwrap();
    let started = SavedState::read(&path).unwrap().started().next().unwrap();
    assert_eq!(started.arguments.to_string(), Value::of(&Awkward::default()).to_string());
}
