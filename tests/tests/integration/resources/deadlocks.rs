//! Waits for pools that nothing can end, and pools whose size changes at a resume.

use std::collections::{BTreeMap, VecDeque};

use merlin_core::value::Value;
use merlin_runtime::plan::Directive;
use merlin_runtime::{Fault, FaultKind, Resimulation};
use proptest::prelude::*;

use super::*;

#[configuration]
struct Sizes {
    #[parameter(default = [1, 1, 3])]
    capacities: [u32; 3],
}

struct Yard {
    pools: Vec<Pool>,
}

#[mission_model]
impl Yard {
    fn new(model: &mut Builder, sizes: &Sizes) -> Self {
        let named = ["a", "b", "c"].into_iter().zip(sizes.capacities);
        Self { pools: named.map(|(name, capacity)| model.pool(name, capacity)).collect() }
    }
}

const A: usize = 0;
const B: usize = 1;
const C: usize = 2;

/// Each stage encloses those after it.
#[auto_value_mapper]
#[derive(Copy)]
enum Stage {
    Use { pool: usize, units: u32 },
    Pause { seconds: i64 },
    Call,
    CallTask,
    Spawn,
}

use Stage::{Call, CallTask, Pause, Spawn, Use};

fn one(pool: usize) -> Stage {
    Use { pool, units: 1 }
}

fn pause(seconds: i64) -> Stage {
    Pause { seconds }
}

#[activity_type]
struct Errand {
    #[parameter]
    stages: Vec<Stage>,
}

#[effect_model]
impl Errand {
    async fn run(&self, yard: &Yard) {
        perform(yard, &self.stages).await;
    }
}

async fn perform(yard: &Yard, stages: &[Stage]) {
    let Some((stage, rest)) = stages.split_first() else { return };
    let stages = rest.to_vec();
    match *stage {
        Use { pool, units } => yard.pools[pool].using(units, Box::pin(perform(yard, rest))).await,
        Pause { seconds } => {
            delay(seconds.seconds()).await;
            Box::pin(perform(yard, rest)).await;
        }
        Call => call(Errand { stages }).await,
        CallTask => call_task(async move |yard: &Yard| perform(yard, &stages).await).await,
        Spawn => spawn(Errand { stages }),
    }
}

/// An errand's stages, and the second at which it starts.
type Planned = (i64, Vec<Stage>);

fn directive(id: i64, (second, stages): &Planned) -> Directive {
    let mut directive = Directive::new(id, "Errand", second.seconds());
    directive.arguments = Value::of(&Errand { stages: stages.clone() });
    directive
}

fn plan(errands: &[Planned]) -> Plan {
    let mut plan = Plan::new(Timestamp::UNIX_EPOCH, 1.hours());
    plan.directives.extend((1..).zip(errands).map(|(id, errand)| directive(id, errand)));
    plan
}

fn simulation(errands: &[Planned]) -> Simulation {
    Simulation::new::<Yard>(&plan(errands)).unwrap()
}

#[track_caller]
fn deadlock(results: &Results) -> Fault {
    let fault = results.fault().expect("the run halts").clone();
    assert_eq!(fault.kind, FaultKind::Deadlock, "{fault}");
    fault
}

fn directives(fault: &Fault) -> Vec<i64> {
    fault.culprits.iter().filter_map(|culprit| culprit.directive).collect()
}

#[test]
fn a_called_child_that_asks_for_its_callers_lock_is_a_deadlock() {
    for between in [vec![Call], vec![CallTask], vec![Call, Spawn, Spawn, CallTask]] {
        let stages = [vec![one(A)], between, vec![pause(7), one(A)]].concat();
        let fault = deadlock(&simulation(&[(0, stages)]).run_partial().unwrap());
        assert_eq!((fault.time, fault.resource.as_deref()), (7.seconds(), Some("a")));
        assert!(
            fault.message.contains("its caller (directive 1: Errand) holds 1 of `a`"),
            "{fault}"
        );
        assert!(fault.culprits[0].source.as_ref().unwrap().file.ends_with("deadlocks.rs"));
    }
}

fn crossed() -> Vec<Planned> {
    vec![
        (0, vec![one(A), pause(10), one(B)]),
        (0, vec![one(B), Call, pause(20), one(A)]),
        (1, vec![one(B)]),
        (2, vec![one(A)]),
        (3, vec![one(A)]),
    ]
}

#[test]
fn a_cycle_across_pools_names_its_tasks_and_pools_when_it_closes() {
    let fault = deadlock(&simulation(&crossed()[..2]).run_partial().unwrap());
    assert_eq!((fault.time, directives(&fault)), (20.seconds(), vec![1, 2]));
    assert_eq!(
        fault.message,
        "a deadlock, which nothing can end: \
         directive 1: Errand waits for `b`, where it asks for 1 of a pool of 1, and holds 1 of `a`; \
         directive 2: Errand > Errand waits for `a`, where it asks for 1 of a pool of 1, \
         and its caller (directive 2: Errand) holds 1 of `b`"
    );
}

#[test]
fn a_holder_behind_a_request_that_needs_its_units_is_a_deadlock() {
    let errands = [(0, vec![one(C), pause(5), one(C)]), (1, vec![Use { pool: C, units: 3 }])];
    let fault = deadlock(&simulation(&errands).run_partial().unwrap());
    assert_eq!((fault.time, directives(&fault)), (5.seconds(), vec![1, 2]));
}

#[test]
fn a_wait_that_another_holder_can_end_is_no_deadlock() {
    let twice = vec![one(C), pause(1), Call, one(C)];
    for errands in [
        vec![(0, twice.clone()), (0, twice), (0, vec![one(C), pause(7200)])],
        vec![(0, vec![one(A), Spawn, one(A)])],
        vec![(0, vec![one(A), Call, pause(7200)]), (1, vec![one(B), one(A)]), (2, vec![one(B)])],
    ] {
        assert_eq!(simulation(&errands).run_partial().unwrap().fault(), None);
    }
}

#[test]
fn a_deadlock_is_found_after_a_resume_and_in_a_resimulation() {
    let errands = crossed();
    let whole = deadlock(&simulation(&errands).run_partial().unwrap());
    let folder = tempfile::tempdir().unwrap();
    let state = folder.path().join("state");
    for second in [5, 15, 20] {
        // The first run must not reach the last instant's fault.
        let until = second.seconds() - 1.microseconds();
        simulation(&errands).until(until).save(&state).run().unwrap();
        assert_eq!(deadlock(&simulation(&errands).resume(&state).run_partial().unwrap()), whole);
    }

    // The busy errand fills the time between the two waits with checkpoints.
    let busy = (0, [vec![pause(12)], [pause(1), Spawn].repeat(7)].concat());
    let crowd = [&errands[..], &vec![busy; 200]].concat();
    let mut session = Resimulation::new::<Yard>(plan(&crowd)).unwrap();
    for id in [1000, 1001] {
        assert_eq!(deadlock(session.partial_results().unwrap()), whole);
        session.add(directive(id, &(19, vec![]))).unwrap();
    }
    session.remove(2).unwrap();
    assert!(session.results().is_ok());
}

/// Saves at 10 s, and goes on with a plan in which `c` has another capacity.
fn resized(errands: &[Planned], capacity: u32, later: &[Planned]) -> Results {
    let folder = tempfile::tempdir().unwrap();
    let state = folder.path().join("state");
    let mut first = plan(errands);
    first.duration = 10.seconds();
    Simulation::new::<Yard>(&first).unwrap().save(&state).run().unwrap();
    let mut next = plan(later);
    next.start += jiff::SignedDuration::from_secs(10);
    next.configuration = Value::of(&Sizes { capacities: [1, 1, capacity] });
    Simulation::new::<Yard>(&next).unwrap().resume(&state).run_partial().unwrap()
}

#[test]
fn a_pool_that_shrinks_admits_nobody_until_there_is_room() {
    let later = [(1, vec![one(C), pause(5)])];
    let all = [(0, vec![Use { pool: C, units: 3 }, pause(40)])];
    let each = [20, 30, 40].map(|seconds| (0, vec![one(C), pause(seconds)]));
    let nested = [(0, vec![one(C), one(C), one(C), pause(40)])];
    for errands in [&all[..], &each, &nested] {
        assert_eq!(steps::<u32>(&resized(errands, 1, &later), "c"), [(10.0, 0), (45.0, 1)]);
    }
}

#[test]
fn a_pool_that_grows_admits_those_who_wait() {
    let errands = [20, 30].map(|seconds| (0, vec![Use { pool: C, units: 2 }, pause(seconds)]));
    assert_eq!(steps::<u32>(&resized(&errands, 5, &[]), "c"), [(10.0, 1), (20.0, 3), (40.0, 5)]);
}

#[test]
fn a_pool_that_shrinks_below_a_waiting_request_is_a_deadlock() {
    let errands = [20, 30].map(|seconds| (0, vec![Use { pool: C, units: 2 }, pause(seconds)]));
    let fault = deadlock(&resized(&errands, 1, &[]));
    assert_eq!(fault.time, 10.seconds());
    assert!(fault.message.contains("asks for 2 of a pool of 1"), "{fault}");
}

/// An errand of the plain model below: it takes each in turn, and pauses after each.
type Route = Vec<(usize, u32, i64)>;

/// Pools in which a task is only a place on its route.
#[derive(Clone)]
struct Plain<'a> {
    routes: &'a [Route],
    free: [u32; 3],
    lines: [VecDeque<usize>; 3],
    /// How many requests of each route have been granted.
    granted: Vec<usize>,
}

impl Plain<'_> {
    /// Grants what fits, and gives the tasks that it has served.
    fn serve(&mut self) -> Vec<usize> {
        let mut served = Vec::new();
        for pool in [A, B, C] {
            while let Some(&task) = self.lines[pool].front() {
                let units = self.routes[task][self.granted[task]].1;
                let Some(left) = self.free[pool].checked_sub(units) else { break };
                self.free[pool] = left;
                self.granted[task] += 1;
                served.extend(self.lines[pool].pop_front());
            }
        }
        served
    }

    fn give_back(&mut self, task: usize) {
        for (pool, units, _) in &self.routes[task][..std::mem::take(&mut self.granted[task])] {
            self.free[*pool] += units;
        }
    }

    /// Whether someone would still wait if all who can went home.
    fn ends_stuck(mut self) -> bool {
        loop {
            for task in 0..self.routes.len() {
                if self.lines.iter().all(|line| !line.contains(&task)) {
                    self.give_back(task);
                }
            }
            if self.serve().is_empty() {
                return self.lines.iter().any(|line| !line.is_empty());
            }
        }
    }
}

/// The second at which a deadlock forms. There is no answer if two tasks act at once, since this
/// model knows no rounds.
fn first_deadlock(routes: &[Route]) -> Option<Option<i64>> {
    let granted = vec![0; routes.len()];
    let mut plain = Plain { routes, free: [1, 1, 3], lines: Default::default(), granted };
    let mut agenda: BTreeMap<_, _> = (0..routes.len()).map(|task| (task as i64, task)).collect();
    while let Some((second, task)) = agenda.pop_first() {
        match routes[task].get(plain.granted[task]) {
            Some((pool, ..)) => plain.lines[*pool].push_back(task),
            None => plain.give_back(task),
        }
        for served in plain.serve() {
            let pause = routes[served][plain.granted[served] - 1].2;
            if agenda.insert(second + pause, served).is_some() {
                return None;
            }
        }
        if plain.clone().ends_stuck() {
            return Some(Some(second));
        }
    }
    Some(None)
}

fn route() -> impl Strategy<Value = Route> {
    let request =
        prop::sample::select(vec![(A, 1), (B, 1), (C, 1), (C, 1), (C, 1), (C, 2), (A, 0)]);
    let leg = (request, 1..200_i64).prop_map(|((pool, units), pause)| (pool, units, pause));
    prop::collection::vec(leg, 1..3)
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_deadlock_is_found_just_when_a_plain_model_finds_it(
        routes in prop::collection::vec(route(), 2..7),
        call in prop::sample::select(vec![vec![], vec![Call], vec![CallTask, Spawn]]),
    ) {
        let expected = first_deadlock(&routes);
        prop_assume!(expected.is_some());
        let stages = |route: &Route| -> Vec<Stage> {
            let leg = |&(pool, units, seconds): &_| [&[Use { pool, units }, pause(seconds)], &call[..]].concat();
            route.iter().flat_map(leg).collect()
        };
        let errands: Vec<_> = (0..).zip(routes.iter().map(stages)).collect();
        let results = simulation(&errands).run_partial().unwrap();
        let found = results.fault().map(|fault| (fault.kind, fault.time));
        prop_assert_eq!(found, expected.flatten().map(|second| (FaultKind::Deadlock, second.seconds())));
    }
}
