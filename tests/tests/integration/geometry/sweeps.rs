//! Each run of a sweep over orbits is the run that its plan gives alone, also from a saved state.

use merlin_core::activity::Failure;
use merlin_core::prelude::*;
use merlin_geometry::{Elements, Shadow, Sky};
use merlin_runtime::plan::Plan;
use merlin_runtime::sweep::Sweep;
use merlin_runtime::table::TableFormat;
use merlin_runtime::{Results, RunOptions, Simulator};
use proptest::prelude::*;
use serde_json::json;

use super::START;
use super::elements::ellipse;
use crate::support::final_state;
use crate::support::probe_plans::seeded;

#[configuration]
struct Orbit {
    #[parameter(default = 7500.0)]
    radius: f64,
    #[parameter(default = 80.0)]
    inclination: f64,
    #[parameter(default = 5.0)]
    mask: f64,
}

struct Satellite {
    in_view: Discrete<bool>,
    sent: Accumulator,
}

#[mission_model]
impl Satellite {
    fn new(model: &mut Builder, orbit: &Orbit) -> Result<Self, Failure> {
        let sky = Sky::approximate();
        let (earth, sun) = (sky.body("Earth")?, sky.body("Sun")?);
        let elements = ellipse(orbit.radius, 0.02, orbit.inclination);
        let craft = earth.orbiter(&Elements { ascending_node: 0.0, ..elements })?;
        let shadow = craft.toward(&sun).eclipsed_by(&earth).resource(model)?;
        model.integral("charge", 0.0, Discrete::choose(shadow.is(Shadow::None), 1.0, -2.0));
        let altitude = craft.over(&earth).altitude().resource(model, 1.0)?;
        model.record("altitude", altitude);
        let in_view =
            earth.site(78.0, 15.0, 0.0)?.toward(&craft).above(orbit.mask).resource(model)?;
        Ok(Self { in_view: model.record("in_view", in_view), sent: model.accumulator("sent", 0.0) })
    }
}

/// Sends all through the next pass.
#[activity_type]
struct Send;

#[effect_model]
impl Send {
    async fn run(&self, it: &Satellite) {
        wait_until(it.in_view).await;
        it.sent.flowing(1.0, wait_until(it.in_view.is(false))).await;
    }
}

#[constraint]
fn contact(it: &Satellite, run: &Run) -> Windows {
    run.discrete(it.in_view).is(true).rolling(2.hours()).at_least(12.minutes())
}

const METRICS: [&str; 3] = ["charge", "altitude", "sent"];

/// Eight hours, which cross a midnight, since searches work one day at a time.
fn plan(orbit: &Orbit) -> Plan {
    let mut plan = Plan::new(START + 20.hours(), 8.hours());
    plan.configure(orbit);
    plan.add(2.hours(), Send);
    plan.add(5.hours(), Send);
    plan
}

fn finals(results: &Results) -> [f64; 3] {
    METRICS.map(|name| results.value(name, 8.hours()).unwrap())
}

fn assert_close(found: [f64; 3], right: [f64; 3]) {
    let is_close = found.iter().zip(right).all(|(found, right)| (found - right).abs() < 1e-6);
    assert!(is_close, "{found:?} is not {right:?}");
}

fn sweep(plan: &Plan, inputs: serde_json::Value, options: &RunOptions, seed: u64) -> Sweep {
    let metrics = METRICS.map(|name| json!({"name": name, "resource": name, "measure": "final"}));
    let spec = json!({"version": 1, "samples": 3, "inputs": inputs, "metrics": metrics});
    let simulator = Simulator::new::<Satellite>().unwrap();
    Sweep::with_options(&simulator, plan.clone(), &spec.to_string(), options).unwrap().seed(seed)
}

/// For each run, its metrics, its number of violations, and an unbroken run of its plan.
fn rows(sweep: Sweep) -> Vec<([f64; 3], usize, Results)> {
    let (folder, mut table) = (tempfile::tempdir().unwrap(), Vec::new());
    let sweep = sweep.threads(2);
    let outcomes = sweep.run(folder.path().join("journal")).unwrap();
    outcomes.write_runs(&mut table, TableFormat::Csv).unwrap();
    let table = String::from_utf8(table).unwrap().replace('"', "");
    let lines = Vec::from_iter(table.lines().map(|line| Vec::from_iter(line.split(','))));
    let row = |run: usize| {
        let cell = |name| lines[run + 1][lines[0].iter().position(|it| *it == name).unwrap()];
        let plan = sweep.variant(run).unwrap().0;
        let alone = merlin_runtime::Simulation::new::<Satellite>(&plan).unwrap().run().unwrap();
        (
            METRICS.map(|name| cell(name).parse().unwrap()),
            cell("violations").parse().unwrap(),
            alone,
        )
    };
    (0..sweep.runs()).map(row).collect()
}

proptest! {
    #![proptest_config(seeded(3))]

    #[test]
    fn no_run_sees_the_orbit_of_another(seed in any::<u64>()) {
        let draw = |name: &str, low: f64, high: f64| {
            json!({"name": name, "set": format!("configuration.{name}"), "draw": {"uniform": {"low": low, "high": high}}})
        };
        let inputs = json!([draw("radius", 7000.0, 9000.0), draw("inclination", 60.0, 110.0), draw("mask", 0.0, 20.0)]);
        let rows = rows(sweep(&plan(&Orbit::default()), inputs, &RunOptions::default(), seed));
        prop_assert_ne!(rows[0].0, rows[1].0);
        for (metrics, violations, alone) in rows {
            prop_assert_eq!(metrics, finals(&alone));
            prop_assert_eq!(violations, alone.check().findings()[0].violations.len());
        }
    }

    #[test]
    fn a_sweep_from_a_saved_state_agrees_with_unbroken_runs(
        (radius, inclination) in (7000.0..9000.0, 60.0..110.0),
        save in prop_oneof![Just(4 * 3600), 1..5 * 3600_i64],
    ) {
        let (plan, save) = (plan(&Orbit { radius, inclination, mask: 5.0 }), save.seconds());
        let mut options = RunOptions::default();
        let first = merlin_runtime::Simulation::new::<Satellite>(&plan).unwrap().until(save);
        options.resume = Some(final_state(first));
        let slip = json!({"uniform": {"low": "0m", "high": "2h"}});
        let inputs = json!([{"name": "slip", "shift": "start_offset", "directives": [2], "draw": slip}]);
        for (metrics, violations, unbroken) in rows(sweep(&plan, inputs, &options, 0)) {
            assert_close(metrics, finals(&unbroken));
            let check = unbroken.check();
            let later = check.findings()[0].violations.iter().filter(|it| it.window.end() > save);
            prop_assert_eq!(violations, later.count());
        }
    }
}
