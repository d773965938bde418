//! The rules of rounds, spans and conditions, and runs at scale.

use merlin_core::prelude::*;
use merlin_core::value::Value;
use merlin_runtime::plan::{Anchor, Plan};
use merlin_runtime::{Results, Simulation};
use probe::Probe;
use proptest::prelude::*;

use crate::support::probe_plans::{Step, condition, listing, plan, random_plan, run, seeded};

fn simulate(plan: &Plan) -> Results {
    Simulation::new::<Probe>(plan).unwrap().run().unwrap()
}

fn last(results: &Results, resource: &str) -> Value {
    results.profile(resource).unwrap().at(*results.window().end()).unwrap()
}

/// The journal after the last program has run from time zero.
fn journal(programs: &[Vec<Step>]) -> String {
    let mut plan = plan(1.seconds(), programs, &[], &[]);
    plan.directives.push(run(1, Duration::ZERO, programs.len() - 1));
    last(&simulate(&plan), "/journal").as_str().unwrap().into()
}

fn mark(label: usize) -> Step {
    ("MARK", label, 0.0)
}

#[test]
fn spawns_fork_the_parent() {
    let parent = vec![mark(1), ("SPAWN", 0, 0.0), mark(3), ("SPAWN_TASK", 1, 0.0), mark(5)];
    assert_eq!(journal(&[vec![mark(2)], vec![mark(4)], parent]), "1 (2|3 (4|5))");
}

#[test]
fn a_caller_resumes_a_round_after_the_last_descendant() {
    let grandchild = vec![("DELAY", 0, 0.0), mark(2)];
    let child = vec![mark(1), ("SPAWN_TASK", 0, 0.0)];
    assert_eq!(journal(&[grandchild, child, vec![("CALL", 1, 0.0), mark(3)]]), "1 2 3");
}

#[test]
fn a_compound_condition_on_moving_values_wakes_at_the_right_microsecond() {
    // One tank is in range from 1/3 s to 2/3 s, and the other from 0.6 s on.
    let conditions = [
        condition("TANK", 0, 0, 1.0, 2.0),
        condition("TANK", 1, 0, 3.0, 1e9),
        condition("AND", 0, 1, 0.0, 0.0),
        condition("NOT", 0, 0, 0.0, 0.0),
        condition("AND", 1, 3, 0.0, 0.0),
        condition("TANK", 1, 0, -1e9, 0.5),
        condition("AND", 0, 5, 0.0, 0.0),
    ];
    let programs = [
        vec![("FLOW", 0, 3.0), ("FLOW", 1, 5.0)],
        vec![("WAIT", 2, 0.0)],
        vec![("WAIT", 4, 0.0)],
        vec![("WAIT", 6, 0.0)],
    ];
    let mut plan = plan(1.days(), &programs, &conditions, &[0]);
    plan.directives = (1..4).map(|program| run(program as i64, Duration::ZERO, program)).collect();
    let ends: Vec<_> =
        simulate(&plan).spans().map(|span| span.end().map(Duration::as_micros)).collect();
    assert_eq!(ends, [Some(600_000), Some(666_667), None]);
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn the_order_of_directives_changes_nothing(plan in random_plan()) {
        let mut reversed = plan.clone();
        reversed.directives.reverse();
        let listed = |plan| listing(&Simulation::new::<Probe>(plan).unwrap().run_partial().unwrap());
        prop_assert_eq!(listed(&plan), listed(&reversed));
    }
}

#[test]
fn a_million_simultaneous_tasks() {
    let task = vec![("ADD", 0, 1.0), ("DELAY", 0, 1.0), ("ADD", 0, 1.0)];
    let programs = [task, vec![("SPAWN_TASK", 0, 0.0)], vec![("REPEAT", 1, 1e6)]];
    let results = simulate(&plan(2.seconds(), &programs, &[], &[2]));
    assert_eq!(last(&results, "/counter/0"), Value::Int(2_000_000));
}

#[test]
fn an_anchor_chain_of_a_hundred_thousand() {
    let mut plan = plan(1.days(), &[vec![("ADD", 0, 1.0), ("DELAY", 0, 0.5)]], &[], &[]);
    plan.directives = (1..=100_000).rev().map(|id| run(id, Duration::ZERO, 0)).collect();
    for directive in plan.directives.iter_mut().filter(|directive| directive.id > 1) {
        directive.anchor =
            if directive.id > 50_000 { Anchor::StartOf } else { Anchor::EndOf }(directive.id - 1);
    }
    let results = simulate(&plan);
    assert_eq!(last(&results, "/counter/0"), Value::Int(100_000));
    assert_eq!(results.spans().last().unwrap().end(), Some(25_000.seconds()));
}

struct Chains {
    links: Counter<u32>,
    deepest: Real,
}

#[mission_model]
impl Chains {
    fn new(model: &mut Builder) -> Self {
        let links = model.counter("links", 0);
        let root = model.accumulator("root", 0.0);
        model.background("fill", async move || root.add_rate(1.0));
        Self { links, deepest: (0..100_000).fold(*root, |sum, _| sum + 1.0) }
    }
}

#[activity_type]
struct Link {
    #[parameter]
    left: u32,
    #[parameter]
    ends: bool,
}

#[effect_model]
impl Link {
    async fn run(&self, chains: &Chains) -> f64 {
        if self.left > 0 {
            spawn(Self { left: self.left - 1, ends: self.ends });
            chains.links.add(1);
            return 0.0;
        }
        delay(if self.ends { 1.seconds() } else { 1.days() }).await;
        chains.deepest.get()
    }
}

fn chain(left: u32, ends: bool) -> Results {
    let mut plan = Plan::new(Timestamp::UNIX_EPOCH, 1.minutes());
    plan.directives.push(merlin_runtime::plan::Directive::new(1, "Link", Duration::ZERO));
    plan.directives[0].arguments = Value::of(&Link { left, ends });
    Simulation::new::<Chains>(&plan).unwrap().run().unwrap()
}

#[test]
fn a_spawn_chain_a_million_deep_ends_with_its_last_link() {
    let results = chain(1_000_000, true);
    assert_eq!(last(&results, "links"), Value::Int(1_000_000));
    assert_eq!(results.spans().next().unwrap().end(), Some(1.seconds()));
    assert_eq!(
        results.spans().last().unwrap().attributes().map(Value::of),
        Some(Value::Real(100_001.0))
    );
}

#[test]
fn a_deep_chain_that_never_ends_is_torn_down() {
    assert!(chain(100_000, false).spans().all(|span| span.end().is_none()));
}
