//! Plans that go on from a corrected state compare as if an activity had made the correction.

use merlin_core::prelude::*;
use merlin_runtime::diff::Diff;
use merlin_runtime::plan::{Directive, Plan};
use merlin_runtime::{Results, RunOptions, Simulator};
use proptest::prelude::*;

use crate::support::final_state;
use crate::support::probe_plans::seeded;

struct Depot {
    fuel: Accumulator,
    pumps: Counter<i64>,
}

#[mission_model]
impl Depot {
    fn new(model: &mut Builder) -> Self {
        let (fuel, pumps) = (model.accumulator("fuel", 30.0), model.counter("pumps", 0));
        Self { fuel, pumps }
    }
}

/// Draws for ten seconds, unless the fuel runs out first.
#[activity_type]
struct Draw;

#[effect_model]
impl Draw {
    async fn run(&self, depot: &Depot) {
        let drawing = depot.fuel.flowing(-1.0, delay(10.seconds()));
        depot.pumps.using(1, until(depot.fuel.at_most(0.0), drawing)).await;
    }
}

#[activity_type]
struct Refuel {
    #[parameter]
    amount: f64,
}

#[effect_model]
impl Refuel {
    fn run(&self, depot: &Depot) {
        depot.fuel.add(self.amount);
    }
}

#[constraint]
fn reserve(depot: &Depot, run: &Run) -> Windows {
    run.real(depot.fuel).at_least(8.0)
}

#[constraint]
fn rarely_low(depot: &Depot, run: &Run) -> Windows {
    run.real(depot.fuel).below(20.0).rolling(25.seconds()).at_most(15.seconds())
}

const SAVE: Duration = Duration::from_micros(20_500_000);

fn plan(starts: &[i64]) -> Plan {
    let mut plan = Plan::new("2031-03-04T00:00:00Z".parse().unwrap(), 1.minutes());
    starts.iter().for_each(|start| _ = plan.add(start.seconds(), Draw));
    plan
}

/// When violations are gained and lost, and whether that is worse.
fn verdict([before, after]: &[Results; 2]) -> (Vec<String>, bool) {
    let (before, after) = (before.check(), after.check());
    let diff = Diff::new(&before, &after);
    let rules = diff.rules.iter().map(|rule| {
        let times =
            [&rule.gained, &rule.lost].map(|all| Vec::from_iter(all.iter().map(|it| &it.times)));
        format!("{}: {times:?}", rule.name)
    });
    let resources = diff.resources.iter().map(|it| format!("{} from {}", it.name, it.first.time));
    (rules.chain(resources).collect(), diff.is_worse())
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn in_their_violations_and_their_resources(
        earlier in prop::collection::vec(0..20_i64, 0..3),
        later in prop::array::uniform2(prop::collection::vec(21..60_i64, 0..3)),
        fuel in (1..40).prop_map(f64::from),
    ) {
        let simulator = Simulator::new::<Depot>().unwrap();
        let simulation = |plan: &Plan, options: &RunOptions| simulator.simulation(plan.clone(), options).unwrap();
        let (plain, mut corrected) = (RunOptions::default(), RunOptions::default());
        corrected.resume = Some(final_state(simulation(&plan(&earlier), &plain).until(SAVE)));
        corrected.corrections.set("fuel", fuel);
        let was: f64 = simulation(&plan(&earlier), &plain).run().unwrap().value("fuel", SAVE).unwrap();

        let plans = later.map(|later| plan(&[&earlier[..], &later].concat()));
        let resumed = plans.each_ref().map(|plan| simulation(plan, &corrected).run().unwrap());
        let unbroken = plans.map(|mut plan| {
            plan.directives.push(Directive::of(99, &Refuel { amount: fuel - was }, SAVE));
            simulation(&plan, &plain).run().unwrap()
        });
        prop_assert_eq!(verdict(&resumed), verdict(&unbroken));
    }
}
