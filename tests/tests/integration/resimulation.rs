//! Results that follow edits to a plan.

use std::cell::Cell;

use merlin_core::prelude::*;
use merlin_runtime::plan::{Anchor, Directive, Plan};
use merlin_runtime::{Resimulation, Simulation};
use probe::Probe;
use proptest::prelude::*;

use crate::support::probe_plans::{
    listing, plan, random_directive, random_plan, run, seeded, value,
};

/// Adds a daemon that only takes steps, so that checkpoints fall all through the plan.
fn with_checkpoints(mut plan: Plan) -> Plan {
    let mut configuration = serde_json::to_value(&plan.configuration).unwrap();
    let programs = configuration["programs"].as_array_mut().unwrap();
    let tick = programs.len();
    programs.push(serde_json::json!([{ "op": "DELAY", "target": 0, "value": 1.0 / 512.0 }]));
    programs.push(serde_json::json!([{ "op": "REPEAT", "target": tick, "value": 5000 }]));
    configuration["daemons"].as_array_mut().unwrap().push((tick + 1).into());
    plan.configuration = value(configuration);
    plan
}

#[derive(Clone, Debug)]
enum Edit {
    Put(Directive),
    Remove(i64),
    Replace(Directive, i64),
}

fn edit() -> impl Strategy<Value = Edit> {
    let directive = || (1..9_i64).prop_flat_map(random_directive);
    prop_oneof![
        4 => directive().prop_map(Edit::Put),
        2 => (1..9_i64).prop_map(Edit::Remove),
        1 => (directive(), 1..9_i64).prop_map(|(new, gone)| Edit::Replace(new, gone)),
    ]
}

fn apply(session: &mut Resimulation, edit: Edit) {
    let before = session.plan().clone();
    let is_refused = match edit {
        Edit::Put(new) if before.directives.iter().any(|old| old.id == new.id) => {
            session.change(new.id, |old| *old = new).is_err()
        }
        Edit::Put(new) => session.add(new).is_err(),
        Edit::Remove(id) => session.remove(id).is_err(),
        Edit::Replace(new, gone) => {
            let mut plan = before.clone();
            plan.directives.retain(|old| old.id != gone && old.id != new.id);
            plan.directives.insert(0, new);
            session.replace(plan).is_err()
        }
    };
    assert!(!is_refused || *session.plan() == before);
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_sequence_of_edits_equals_a_fresh_run(
        plan in random_plan(),
        unanchored in any::<bool>(),
        budget in prop::sample::select(vec![0, 1 << 30]),
        batches in prop::collection::vec(prop::collection::vec(edit(), 1..3), 1..5),
    ) {
        let mut plan = with_checkpoints(plan);
        plan.directives.iter_mut().filter(|_| unanchored).for_each(|directive| directive.anchor = Anchor::PlanStart);
        let mut session = Resimulation::new::<Probe>(plan).unwrap().memory_budget(budget);
        for batch in [Vec::new()].into_iter().chain(batches) {
            batch.into_iter().for_each(|edit| apply(&mut session, edit));
            let fresh = Simulation::new::<Probe>(session.plan()).unwrap().run_partial().unwrap();
            prop_assert_eq!(listing(session.partial_results().unwrap()), listing(&fresh));
        }
    }
}

#[test]
fn an_edit_that_breaks_the_plan_is_refused() {
    let mut plan = plan(1.minutes(), &[vec![]], &[], &[]);
    plan.directives = vec![run(1, 1.seconds(), 0), run(2, 1.seconds(), 0)];
    plan.directives[1].anchor = Anchor::EndOf(1);
    let mut session = Resimulation::new::<Probe>(plan.clone()).unwrap();
    assert!(session.remove(1).is_err());
    assert!(session.remove(3).is_err());
    assert!(session.add(run(2, Duration::ZERO, 0)).is_err());
    assert!(session.change(1, |first| first.anchor = Anchor::StartOf(2)).is_err());
    assert!(session.change(1, |first| first.id = 7).is_err());
    let unknown = session.change(1, |first| first.activity_type = "Runn".into()).unwrap_err();
    assert!(unknown.to_string().contains("did you mean `Run`"));
    assert_eq!(*session.plan(), plan);
}

thread_local! {
    static BODIES_RUN: Cell<usize> = const { Cell::new(0) };
}

struct Tally {
    total: Counter<i64>,
}

#[mission_model]
impl Tally {
    fn new(model: &mut Builder) -> Self {
        Self { total: model.counter("total", 0) }
    }
}

#[activity_type]
struct Count;

#[effect_model]
impl Count {
    fn run(&self, tally: &Tally) {
        BODIES_RUN.set(BODIES_RUN.get() + 1);
        tally.total.add(1);
    }
}

#[test]
fn a_late_edit_runs_only_the_end_of_the_plan_again() {
    let mut plan = Plan::new(Timestamp::UNIX_EPOCH, 1.days());
    plan.directives = (0..10_000).map(|id| Directive::new(id, "Count", id.seconds())).collect();
    let mut session = Resimulation::new::<Tally>(plan).unwrap();
    session.results().unwrap();
    BODIES_RUN.set(0);
    session.remove(9_900).unwrap();
    assert_eq!(session.results().unwrap().spans().len(), 9_999);
    assert!((99..400).contains(&BODIES_RUN.get()), "{} ran", BODIES_RUN.get());
}
