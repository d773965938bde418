//! A network inside a mission.

use std::cell::Cell;

use merlin_actors::clients::{Deadband, Gain, Generator, Integrator, Wave};
use merlin_actors::{CheckError, Installed, NetworkProblem, actorscript};
use merlin_core::prelude::*;
use merlin_core::value::{DecodeError, Encoder, Schema, Value, ValueMapper};
use merlin_runtime::plan::{Directive, Plan};
use merlin_runtime::{Results, Simulation};

use super::*;

thread_local! {
    static COPIES: Cell<u32> = const { Cell::new(0) };
    static SENSED: Cell<u32> = const { Cell::new(0) };
}

/// Fails on a negative sample, and can end the network. It counts its copies.
struct Fuse {
    sample: f64,
    updates: u64,
}

impl Clone for Fuse {
    fn clone(&self) -> Self {
        COPIES.set(COPIES.get() + 1);
        Self { ..*self }
    }
}

impl ValueMapper for Fuse {
    fn schema() -> Schema {
        <(f64, u64)>::schema()
    }

    fn encode(&self, out: &mut dyn Encoder) {
        (self.sample, self.updates).encode(out);
    }

    fn decode(value: &Value) -> Result<Self, DecodeError> {
        ValueMapper::decode(value).map(|(sample, updates)| Self { sample, updates })
    }
}

impl Update for Fuse {
    type Inputs = (X,);
    type Outputs = ();

    fn update(&mut self, _: Step) -> Result<(), ClientError> {
        self.updates -= 1;
        if self.sample < 0.0 { Err("blown".into()) } else { Ok(()) }
    }

    fn remaining(&self) -> Option<u64> {
        Some(self.updates)
    }
}

impl Read<X> for Fuse {
    fn read(&mut self, sample: &f64) {
        self.sample = *sample;
    }
}

/// Adds up a flow once a second.
pub(super) struct Tank {
    flow: Register<f64>,
    level: Discrete<f64>,
    network: Installed,
    valve: Actor<Gain<X, X>>,
    fuse: Actor<Fuse>,
}

#[mission_model]
impl Tank {
    fn new(model: &mut Builder) -> Result<Self, CheckError> {
        let flow = model.register("flow", 1.0);
        let mut network = Network::persistent(1.seconds());
        let inflow: merlin_actors::Output<X> = network.sense("flow", move || {
            SENSED.set(SENSED.get() + 1);
            flow.get()
        });
        let (valve, sum, coarse) = (Gain::new(1.0), Integrator::new(1.0), Deadband::new(2.5));
        let fuse = Fuse { sample: 0.0, updates: 1000 };
        actorscript! { network;
            1: {inflow} -> valve[X] -> sum[Y] -> coarse;
            1: valve[X] -> fuse;
        }
        let level = network.publish(model, "level", sum.output(Y), 0.0);
        network.publish(model, "coarse", coarse.output(Z), 0.0);
        let slow = network.resample::<_, 1, 3>(sum.output(Y).bootstrap());
        network.publish(model, "slow", slow.bootstrap_with(-1.0), 0.0);
        let clock: Actor<_> = network.add("clock", Generator::new([Wave::ramp(0.0, 1.0)]));
        network.publish(model, "time", clock.output(Z), 0.0);
        Ok(Self { flow, level, network: network.install(model, "tank")?, valve, fuse })
    }
}

#[auto_value_mapper]
pub(super) enum Order {
    Start,
    Stop,
    Flow {
        flow: f64,
    },
    Valve {
        gain: f64,
    },
    Fuse {
        updates: u64,
    },
    Await {
        level: f64,
    },
    /// Reads a resource twice a second, so that the network seldom has a round to itself.
    Fidget,
}

#[activity_type]
struct OperateTank {
    #[parameter]
    order: Order,
}

#[effect_model]
impl OperateTank {
    async fn run(&self, tank: &Tank) {
        match self.order {
            Order::Start => tank.network.start(),
            Order::Stop => tank.network.stop(),
            Order::Flow { flow } => tank.flow.set(flow),
            Order::Valve { gain } => {
                tank.network.retune(tank.valve, move |valve| valve.gain = gain)
            }
            Order::Fuse { updates } => {
                tank.network.retune(tank.fuse, move |fuse| fuse.updates = updates)
            }
            Order::Await { level } => wait_until(tank.level.at_least(level)).await,
            Order::Fidget => {
                while tank.level.get() >= 0.0 {
                    delay(0.5.seconds()).await;
                }
            }
        }
    }
}

pub(super) fn plan(seconds: i64, orders: &[(f64, Order)]) -> Plan {
    let mut plan = Plan::new(Timestamp::UNIX_EPOCH, seconds.seconds());
    plan.directives.extend((1..).zip(orders).map(|(id, (time, order))| {
        let mut directive = Directive::new(id, "OperateTank", time.seconds());
        directive.arguments = Value::of(&OperateTank { order: order.clone() });
        directive
    }));
    plan
}

fn simulate(seconds: i64, orders: &[(f64, Order)]) -> Result<Results, String> {
    let simulation = Simulation::new::<Tank>(&plan(seconds, orders));
    simulation.and_then(Simulation::run).map_err(|error| error.to_string())
}

fn changes<T: ValueMapper>(results: &Results, name: &str) -> Vec<(f64, T)> {
    let segments = results.profile(name).unwrap().typed::<T>().unwrap();
    segments.iter().map(|(start, value)| (start.as_secs_f64(), value.clone())).collect()
}

#[test]
fn it_steps_on_simulated_time_and_goes_on_from_where_it_stopped() {
    let orders = [(0.5, Order::Start), (2.0, Order::Stop), (10.25, Order::Start)];
    let results = simulate(12, &orders).unwrap();
    let levels = [(0.0, 0.0), (0.5, 1.0), (1.5, 2.0), (10.25, 3.0), (11.25, 4.0)];
    assert_eq!(changes::<f64>(&results, "level"), levels);
    assert_eq!(changes::<f64>(&results, "time"), levels.map(|(time, _)| (time, time)));
    let running = [(0.0, false), (0.5, true), (2.0, false), (10.25, true)];
    assert_eq!(changes::<bool>(&results, "tank/running"), running);
}

#[test]
fn outputs_can_be_decimated_or_given_a_deadband() {
    let results = simulate(7, &[(0.0, Order::Start)]).unwrap();
    assert_eq!(changes::<f64>(&results, "coarse"), [(0.0, 1.0), (3.0, 4.0), (6.0, 7.0)]);
    assert_eq!(changes::<f64>(&results, "slow"), [(0.0, -1.0), (3.0, 2.0), (6.0, 5.0)]);
}

#[test]
fn an_activity_can_wait_for_an_output() {
    let results = simulate(9, &[(0.0, Order::Await { level: 4.0 }), (1.0, Order::Start)]).unwrap();
    let waiter = results.spans().find(|span| span.directive() == Some(1)).unwrap();
    assert_eq!(waiter.end(), Some(4.seconds()));
}

#[test]
fn a_step_sees_nothing_that_concurrent_tasks_do() {
    let mut orders = vec![
        (0.0, Order::Start),
        (1.0, Order::Flow { flow: 10.0 }),
        (2.0, Order::Valve { gain: 10.0 }),
        (2.0, Order::Fuse { updates: 50 }),
        (3.0, Order::Stop),
    ];
    for _ in 0..2 {
        let levels = changes::<f64>(&simulate(9, &orders).unwrap(), "level");
        assert_eq!(levels, [(0.0, 1.0), (1.0, 2.0), (2.0, 12.0), (3.0, 112.0)]);
        orders.reverse();
    }
}

#[test]
fn concurrent_retunings_of_one_client_are_a_fault() {
    let orders = [(1.0, Order::Valve { gain: 2.0 }), (1.0, Order::Valve { gain: 3.0 })];
    let fault = simulate(9, &orders).unwrap_err();
    assert!(fault.contains("concurrent tasks retuned the actor `valve`"), "{fault}");
}

#[test]
fn a_run_that_keeps_going_drops_retunings_that_conflict() {
    let [double, triple] = [2.0, 3.0].map(|gain| (1.0, Order::Valve { gain }));
    let mut options = merlin_runtime::RunOptions::default();
    options.keep_going = true;
    let simulator = merlin_runtime::Simulator::new::<Tank>().unwrap();
    let plan = plan(3, &[(0.0, Order::Start), double, triple]);
    let results = simulator.simulation(plan, &options).unwrap().run_partial().unwrap();
    assert_eq!(results.conflict_count(), 1);
    let levels = [(0.0, 1.0), (1.0, 2.0), (2.0, 3.0), (3.0, 4.0)];
    assert_eq!(changes::<f64>(&results, "level"), levels);
}

#[test]
fn a_clients_error_is_a_fault_that_names_the_actor_and_step() {
    let fault = simulate(9, &[(1.0, Order::Start), (2.5, Order::Flow { flow: -1.0 })]).unwrap_err();
    assert!(fault.contains("actor `fuse` failed at step 2: blown"), "{fault}");
}

#[test]
fn a_client_that_ends_stops_the_network() {
    let orders = [
        (0.0, Order::Fuse { updates: 2 }),
        (1.0, Order::Start),
        (4.0, Order::Start),
        (6.0, Order::Fuse { updates: 1 }),
        (7.0, Order::Start),
    ];
    let results = simulate(20, &orders).unwrap();
    assert_eq!(changes::<f64>(&results, "level"), [(0.0, 0.0), (1.0, 1.0), (2.0, 2.0), (7.0, 3.0)]);
    assert_eq!(
        changes::<bool>(&results, "tank/running"),
        [(0.0, false), (1.0, true), (2.0, false)]
    );
}

#[test]
fn it_is_idle_while_stopped_and_is_not_copied_to_step() {
    let orders = [(0.0, Order::Fidget), (100.0, Order::Start), (199.5, Order::Stop)];
    simulate(1000, &orders).unwrap();
    assert_eq!((SENSED.take(), COPIES.take()), (100, 1));
}

#[test]
fn a_persistent_network_also_runs_on_its_own_unless_it_senses() {
    let mut network = Network::persistent(1.seconds());
    let source: Actor<_> = network.add("source", count_to(2));
    let log = network.log(source.output(X));
    assert_eq!(network.check().unwrap().run().wait().unwrap()[log].samples(), [1.0, 2.0]);

    let mut network = Network::persistent(1.seconds());
    let sensed = network.sense::<X, 1>("sun", || 1.0);
    network.log(sensed);
    assert_eq!(
        network.check().unwrap_err().problems(),
        [NetworkProblem::NeedsMission("sun".into())]
    );
}

#[test]
fn a_log_in_a_mission_is_refused() {
    struct Logging;

    #[mission_model]
    impl Logging {
        fn new(model: &mut Builder) -> Result<Self, CheckError> {
            let mut network = Network::persistent(1.seconds());
            let source: Actor<_> = network.add("source", count_to(2));
            network.log(source.output(X));
            network.install(model, "network").map(|_| Self)
        }
    }

    let error = Simulation::new::<Logging>(&plan(1, &[])).and_then(Simulation::run).unwrap_err();
    assert!(
        error.to_string().contains("the log `source/X` could not be read in a mission"),
        "{error}"
    );
}
