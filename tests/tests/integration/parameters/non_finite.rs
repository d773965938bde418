//! Values that are no number: a bound that is infinite by default, and a reading that is absent.

use merlin_core::prelude::*;
use merlin_runtime::plan::Plan;
use merlin_runtime::sweep::Sweep;
use merlin_runtime::table::TableFormat;
use merlin_runtime::{Description, Format, ResultsFile, Simulation};
use serde_json::{Value, json};

#[configuration]
struct Config {
    #[parameter(default = f64::INFINITY)]
    capacity: f64,
    #[parameter(default = 2.0)]
    inflow: f64,
}

struct Gauge;

#[mission_model]
impl Gauge {
    fn new(model: &mut Builder, config: &Config) -> Self {
        model.clamped_integral("level", 0.0, config.inflow, 0.0..=config.capacity);
        let readings = [(10.seconds(), Some(7.0)), (30.seconds(), Some(3.0))];
        model.record("reading", Discrete::table(None, readings));
        Self
    }
}

fn plan() -> Plan {
    Plan::new(Timestamp::UNIX_EPOCH, 1.minutes())
}

#[test]
fn an_infinite_default_is_left_out_of_json() {
    let model = serde_json::to_value(Description::new::<Gauge>().unwrap().to_value()).unwrap();
    let defaults = [0, 1].map(|index| model["parameters"][index].get("default").cloned());
    assert_eq!(defaults, [None, Some(json!(2.0))]);

    let (folder, plan) = (tempfile::tempdir().unwrap(), plan());
    let path = folder.path().join("run.json");
    let file = ResultsFile::create(&path, Format::Plandev, &plan).unwrap();
    Simulation::new::<Gauge>(&plan).unwrap().write(file).unwrap();
    let written: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    assert_eq!(written["simulation_arguments"], json!({"inflow": 2.0}));
}

#[test]
fn an_absent_reading_is_neither_above_nor_below() {
    let spec = json!({"version": 1, "metrics": [
        {"name": "high", "resource": "reading", "measure": {"time_above": 5}},
        {"name": "low", "resource": "reading", "measure": {"time_below": 5}},
    ]});
    let (folder, mut rows) = (tempfile::tempdir().unwrap(), Vec::new());
    let sweep = Sweep::new::<Gauge>(&plan(), &spec.to_string()).unwrap();
    let outcomes = sweep.run(folder.path().join("journal")).unwrap();
    outcomes.write_runs(&mut rows, TableFormat::Csv).unwrap();
    let rows = String::from_utf8(rows).unwrap();
    assert!(rows.contains(",20000000,30000000,"), "{rows}");
}

#[activity_type]
struct Fill {
    #[parameter(default = f64::INFINITY)]
    limit: f64,
    #[parameter(default = vec![(0.0, f64::NAN)])]
    marks: Vec<(f64, f64)>,
}

#[effect_model]
impl Fill {
    fn run(&self, _: &Gauge) {}
}

#[test]
fn a_default_that_results_cannot_hold_is_named_before_the_run() {
    let simulation = |arguments| {
        let fill = json!({"type": "Fill", "start_offset": "1s", "arguments": arguments});
        let plan = json!({"start_time": "2031-03-04", "duration": "1m", "activities": [fill]});
        Simulation::new::<Gauge>(&Plan::from_json(&plan.to_string()).unwrap())
    };
    let refusal = simulation(json!({})).unwrap_err().to_string();
    assert!(refusal.contains("directive 1: arguments.limit: results cannot hold inf"), "{refusal}");
    assert!(refusal.contains("arguments.marks[0].1: results cannot hold NaN"), "{refusal}");
    let results = simulation(json!({"limit": 5, "marks": []})).unwrap().run().unwrap();
    assert!(results.is_complete());
}
