//! A network's state outlives the run that made it.

use std::cell::Cell;

use merlin_actors::CheckError;
use merlin_actors::clients::{Generator, Integrator, Wave};
use merlin_core::prelude::*;
use merlin_runtime::{Resimulation, Results, Simulation};

use super::mission::{Order, Tank, plan};
use super::*;

const ORDERS: [(f64, Order); 6] = [
    (1.0, Order::Start),
    (2.0, Order::Await { level: 20.0 }),
    (3.0, Order::Valve { gain: 0.1 }),
    (5.5, Order::Stop),
    (8.25, Order::Start),
    (10.0, Order::Flow { flow: 70.0 }),
];

/// Every resource at each quarter of a second from `first` on, and when the last activity ended.
fn history(results: &Results, first: i64) -> Vec<String> {
    let times = (first..=64).map(|quarter| 0.25.seconds() * quarter);
    let values = times.flat_map(|time| results.profiles().map(move |profile| profile.at(time)));
    let end = results.spans().filter_map(|span| span.end()).max().filter(|_| first < 48);
    values.map(|value| value.unwrap().to_string()).chain(end.map(|end| end.to_string())).collect()
}

#[test]
fn a_run_that_is_split_twice_equals_the_unbroken_one() {
    let (plan, folder) = (plan(16, &ORDERS), tempfile::tempdir().unwrap());
    let state = folder.path().join("state.json");
    let simulation = || Simulation::new::<Tank>(&plan).unwrap();
    let whole = simulation().run().unwrap();
    for quarter in 0..60 {
        let split = 0.25.seconds() * quarter;
        simulation().until(split).save(&state).run().unwrap();
        simulation().resume(&state).until(split + 0.5.seconds()).save(&state).run().unwrap();
        let rest = simulation().resume(&state).run().unwrap();
        assert_eq!(history(&rest, quarter + 2), history(&whole, quarter + 2), "split at {split}");
    }
}

#[test]
fn a_state_of_version_1_opens() {
    let plan = plan(16, &ORDERS);
    let simulation = || Simulation::new::<Tank>(&plan).unwrap();
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/state-v1-actors.json");
    let rest = simulation().resume(fixture).run().unwrap();
    assert_eq!(history(&rest, 16), history(&simulation().run().unwrap(), 16));
}

#[test]
fn an_edited_plan_equals_a_fresh_run() {
    let edited = plan(16, &ORDERS);
    let mut session = Resimulation::new::<Tank>(plan(16, &ORDERS[..5])).unwrap();
    session.results().unwrap();
    session.add(edited.directives[5].clone()).unwrap();
    let fresh = Simulation::new::<Tank>(&edited).unwrap().run().unwrap();
    assert_eq!(history(session.results().unwrap(), 0), history(&fresh, 0));
}

#[derive(Clone, Copy, PartialEq)]
enum Revision {
    Original,
    Renamed,
    Slower,
    Bootstrapped,
    Rebased,
    Removed,
}

thread_local! {
    static REVISION: Cell<Revision> = const { Cell::new(Revision::Original) };
}

struct Revised;

#[mission_model]
impl Revised {
    fn new(model: &mut Builder) -> Result<Self, CheckError> {
        let is = |revision| REVISION.get() == revision;
        let mut network = Network::persistent((1 + i64::from(is(Revision::Rebased))).seconds());
        let name = if is(Revision::Renamed) { "other" } else { "wave" };
        let wave = Generator::new([Wave::constant(1.0)]);
        let output = match REVISION.get() {
            Revision::Slower => network.add::<_, 2, 1>(name, wave).output(X),
            Revision::Bootstrapped => network.add::<_, 1, 1>(name, wave).output(X).bootstrap(),
            _ => network.add::<_, 1, 1>(name, wave).output(X),
        };
        network.publish(model, "wave", output, 0.0);
        if !is(Revision::Removed) {
            let spare: Actor<_> = network.add("spare", count_to(100));
            network.ignore(spare.output(X));
        }
        let network = network.install(model, "network")?;
        model.background("start", async move || network.start());
        Ok(Self)
    }
}

#[test]
fn a_state_that_does_not_fit_the_network_is_refused() {
    let (plan, folder) = (plan(10, &[]), tempfile::tempdir().unwrap());
    let state = folder.path().join("state.json");
    let simulation = || Simulation::new::<Revised>(&plan).unwrap();
    simulation().until(5.seconds()).save(&state).run().unwrap();
    for (revision, expected) in [
        (Revision::Renamed, "`other`: this actor is new"),
        (Revision::Slower, "`wave`: its periods have changed"),
        (Revision::Bootstrapped, "`wave`: its bootstraps have changed"),
        (Revision::Removed, "`spare`: this actor is gone"),
        (Revision::Rebased, "it now delays for 00:00:02"),
    ] {
        REVISION.set(revision);
        let error = simulation().resume(&state).run().unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[configuration]
struct Tuning {
    #[parameter(default = 1.0)]
    gain: f64,
}

struct Tuned;

#[mission_model]
impl Tuned {
    fn new(model: &mut Builder, tuning: &Tuning) -> Result<Self, CheckError> {
        let mut network = Network::persistent(1.seconds());
        let ones: Actor<_> = network.add("ones", Generator::<X>::new([Wave::constant(1.0)]));
        let sum: Actor<_> = network.add("sum", Integrator::new(tuning.gain));
        network.link(ones.output(X), sum);
        network.publish(model, "sum", sum.output(Y), 0.0);
        let network = network.install(model, "network")?;
        model.background("start", async move || network.start());
        Ok(Self)
    }
}

#[test]
fn the_next_plans_gain_applies_to_the_saved_state() {
    let (mut plan, folder) = (plan(10, &[]), tempfile::tempdir().unwrap());
    let state = folder.path().join("state.json");
    Simulation::new::<Tuned>(&plan).unwrap().save(&state).run().unwrap();
    plan.start += std::time::Duration::from_secs(10);
    plan.configuration = merlin_core::value::Value::of(&Tuning { gain: 100.0 });
    let results = Simulation::new::<Tuned>(&plan).unwrap().resume(&state).run().unwrap();
    // Ten steps came before the save, and three since.
    assert_eq!(results.value("sum", 12.seconds()), Ok(310.0));
    assert_eq!(
        results.notes(),
        ["the configuration's `gain` was 1.0 at the save, and is now 100.0"]
    );
}

#[test]
fn what_a_network_publishes_cannot_be_corrected() {
    let folder = tempfile::tempdir().unwrap();
    let state = folder.path().join("state.json");
    Simulation::new::<Tuned>(&plan(10, &[])).unwrap().save(&state).run().unwrap();
    let saved = merlin_runtime::SavedState::read(&state).unwrap();
    let contents =
        merlin_runtime::Simulator::new::<Tuned>().unwrap().state_contents(&saved).unwrap();
    let values: Vec<_> = contents.values.iter().map(|it| (&*it.name, it.is_correctable)).collect();
    assert_eq!(values, [("sum", false), ("network/running", false)]);
}
