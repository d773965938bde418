//! Goals on a mission whose rule reads what an actor network publishes.

use merlin_actors::clients::{Gain, Integrator};
use merlin_actors::{Actor, CheckError, Installed, Network, Output, Signal, actorscript};
use merlin_core::prelude::*;
use merlin_runtime::diff::Diff;
use merlin_runtime::plan::Plan;
use merlin_runtime::{RunOptions, Simulator};
use serde_json::json;

use super::problems::Dice;
use super::{empty, goals};
use crate::support::final_state;

#[derive(Signal)]
struct Flow;
#[derive(Signal)]
struct Level;

/// Adds up a flow once a minute.
struct Basin {
    flow: Counter<f64>,
    level: Discrete<f64>,
    network: Installed,
    valve: Actor<Gain<Flow, Flow>>,
}

#[mission_model]
impl Basin {
    fn new(model: &mut Builder) -> Result<Self, CheckError> {
        let flow = model.counter("flow", -0.25);
        let mut network = Network::persistent(1.minutes());
        let inflow: Output<Flow> = network.sense("flow", move || flow.get());
        let (valve, sum) = (Gain::new(1.0), Integrator::<Flow, Level>::new(1.0));
        actorscript! { network;
            1: {inflow} -> valve[Flow] -> sum;
        }
        let level = network.publish(model, "level", sum.output(Level), 0.0);
        let network = network.install(model, "basin")?;
        model.background("switch on", async move || network.start());
        Ok(Self { flow, level, network, valve })
    }
}

#[activity_type]
struct Pour {
    #[parameter]
    minutes: i64,
}

#[effect_model]
impl Pour {
    async fn run(&self, basin: &Basin) {
        basin.flow.using(2.0, delay(self.minutes.minutes())).await;
    }
}

#[activity_type]
struct Throttle {
    #[parameter]
    gain: f64,
}

#[effect_model]
impl Throttle {
    fn run(&self, basin: &Basin) {
        let gain = self.gain;
        basin.network.retune(basin.valve, move |valve| valve.gain = gain);
    }
}

#[constraint]
fn brim(basin: &Basin, run: &Run) -> Windows {
    run.discrete(basin.level).to_real(|level| *level).at_most(20.0)
}

#[test]
fn the_rule_holds_in_a_fresh_run_whether_or_not_the_scheduler_has_resumed() {
    let simulator = Simulator::new::<Basin>().unwrap();
    let simulation =
        |plan: &Plan| simulator.simulation(plan.clone(), &RunOptions::default()).unwrap();
    let (mut placed, mut refused) = (0, 0);
    for mut dice in Dice::cases(6) {
        let mut plan = empty(3);
        plan.add(dice.below(180).minutes(), Throttle { gain: dice.pick(&[0.5, 1.5, 2.0]) });
        plan.add((30 * dice.below(360)).seconds(), Pour { minutes: 1 + dice.below(15) });
        let pour = json!({"type": "Pour", "arguments": {"minutes": 3 + dice.below(9)}});
        let every = format!("{}s", 600 + dice.below(1200));
        let goals = goals(json!([]), json!([{"name": "a", "place": pour, "every": ["5m", every]}]));
        let mut options = RunOptions::default();
        let save = (30 * dice.below(120)).seconds();
        options.resume = (dice.below(2) == 0).then(|| final_state(simulation(&plan).until(save)));

        let schedule = goals.schedule(&simulator, plan.clone(), &options).unwrap();
        let (before, after) =
            (simulation(&plan).run().unwrap(), simulation(schedule.plan()).run().unwrap());
        let [before, after, own] = [&before, &after, schedule.results()].map(|it| it.check());
        assert!(!Diff::new(&before, &after).is_worse(), "{schedule}");
        assert_eq!(Diff::new(&after, &own).resources, []);
        let again = goals.schedule(&simulator, schedule.plan().clone(), &options).unwrap();
        assert_eq!(again.plan(), schedule.plan());
        placed += schedule.goals()[0].placed.len();
        refused += schedule.goals()[0].unmet.len();
    }
    assert!(placed > 6 && refused > 0, "{placed} placed, {refused} refused");
}
