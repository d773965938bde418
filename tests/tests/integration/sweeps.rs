//! Sweeps through the library: what each run is given, and what is made of them.

mod draws;
mod journals;
mod metrics;
mod refusals;
mod resumed;

use std::collections::HashMap;

use merlin_core::prelude::*;
use merlin_runtime::Simulation;
use merlin_runtime::plan::Plan;
use merlin_runtime::sweep::{Outcomes, Sweep};
use merlin_runtime::table::TableFormat;
use serde_json::{Value as Json, json};

#[auto_value_mapper]
enum Mode {
    Idle,
    Busy,
}

#[auto_value_mapper]
struct Supply {
    level: f64,
    inflow: f64,
}

#[configuration]
struct Config {
    #[parameter(default = Supply { level: 100.0, inflow: 0.0 })]
    supply: Supply,
    #[parameter(default = 1)]
    pumps: i64,
}

struct Cistern {
    level: Accumulator,
    mode: Register<Mode>,
    noise: Register<f64>,
}

#[mission_model]
impl Cistern {
    fn new(model: &mut Builder, config: &Config) -> Self {
        assert!(config.pumps >= 0, "no such pumps");
        Self {
            level: model.accumulator("level", config.supply.level).unit("l"),
            mode: model.register("mode", Mode::Idle),
            noise: model.register("noise", config.supply.inflow),
        }
    }
}

#[activity_type]
struct Drain {
    #[parameter(default = 1.0, range = 0.0..=50.0)]
    rate: f64,
    #[parameter(default = 10.seconds())]
    hold: Duration,
    #[parameter(default = Mode::Busy)]
    mode: Mode,
}

#[effect_model]
impl Drain {
    async fn run(&self, cistern: &Cistern) {
        assert!(self.rate < 100.0, "the pipe burst");
        cistern.noise.set(random::uniform(0.0..1.0));
        cistern.mode.set(self.mode);
        cistern.level.add_rate(-self.rate);
        delay(self.hold).await;
        cistern.level.add_rate(self.rate);
        cistern.mode.set(Mode::Idle);
    }
}

#[constraint]
fn reserve(cistern: &Cistern, run: &Run) -> Windows {
    run.real(cistern.level).at_least(50.0)
}

/// Two drains, of 10 l from 10 s and of 20 l from 50 s, in 100 s.
fn plan() -> Plan {
    let plan = json!({"start_time": "2031-03-04", "duration": "100s", "activities": [
        {"id": 1, "type": "Drain", "start_offset": "10s"},
        {"id": 2, "type": "Drain", "start_offset": "50s", "arguments": {"rate": 2}},
    ]});
    Plan::from_json(&plan.to_string()).unwrap()
}

fn versioned(mut spec: Json) -> String {
    spec["version"] = 1.into();
    spec.to_string()
}

#[track_caller]
fn sweep(spec: Json) -> Sweep {
    Sweep::new::<Cistern>(&plan(), &versioned(spec)).unwrap()
}

fn with_outcomes<T>(sweep: &Sweep, read: impl FnOnce(&Outcomes<'_>) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    read(&sweep.run(folder.path().join("journal")).unwrap())
}

fn csv(outcomes: &Outcomes<'_>) -> String {
    let mut bytes = Vec::new();
    outcomes.write_runs(&mut bytes, TableFormat::Csv).unwrap();
    String::from_utf8(bytes).unwrap()
}

/// The cells of each column, unquoted. A comma within a text is followed by a space.
fn columns(outcomes: &Outcomes<'_>) -> HashMap<String, Vec<String>> {
    let text = csv(outcomes).replace(", ", " ").replace('"', "");
    let mut rows = text.lines().map(|line| line.split(',').map(String::from).collect::<Vec<_>>());
    let (names, rows) = (rows.next().unwrap(), rows.collect::<Vec<_>>());
    let column =
        |(index, name): (usize, _)| (name, rows.iter().map(|row| row[index].clone()).collect());
    names.into_iter().enumerate().map(column).collect()
}

/// A spec in which runs pass, violate and halt.
fn varied() -> Json {
    json!({
        "samples": 20,
        "inputs": [
            {"name": "level", "set": "configuration.supply.level", "values": [70, 100, 400]},
            {"name": "rate", "set": "arguments.rate", "directives": ["Drain"], "each": true,
                "draw": {"lognormal": {"median": 3, "sigma": 2}}},
        ],
        "metrics": [{"name": "noise", "resource": "noise", "measure": "final"}],
        "bands": ["level", "noise"],
        "band_points": 11,
    })
}

#[test]
fn a_grid_goes_through_every_combination() {
    let sweep = sweep(json!({
        "inputs": [
            {"name": "level", "set": "configuration.supply.level", "values": [60, 200]},
            {"name": "hold", "set": "arguments.hold", "directives": [1],
                "steps": {"from": "10s", "to": "30s", "count": 3}},
        ],
        "metrics": [{"name": "left", "resource": "level", "measure": "final"}],
    }));
    let table = with_outcomes(&sweep, columns);
    assert_eq!(table["run"], ["0", "1", "2", "3", "4", "5"]);
    assert_eq!(table["level"], ["60.0", "60.0", "60.0", "200.0", "200.0", "200.0"]);
    assert_eq!(table["hold_us"][3..], ["10000000", "20000000", "30000000"]);
    assert_eq!(table["left"], ["30.0", "20.0", "10.0", "170.0", "160.0", "150.0"]);
    assert_eq!(table["violations/reserve"], ["1", "1", "1", "0", "0", "0"]);
}

#[test]
fn shifts_and_scales_start_from_the_plan_or_the_default_in_every_run() {
    let sweep = sweep(json!({
        "inputs": [
            {"name": "slip", "shift": "start_offset", "directives": [1, 2], "values": ["-5s", "5s"]},
            {"name": "flow", "scale": "arguments.rate", "directives": ["Drain"], "values": [2]},
            {"name": "more", "shift": "configuration.supply.level", "values": [7]},
        ],
        "metrics": [
            {"name": "left", "resource": "level", "measure": "final"},
            {"name": "start", "activity": "Drain", "measure": "first_start"},
            {"name": "end", "activity": "Drain", "measure": "last_end"},
        ],
    }));
    let table = with_outcomes(&sweep.threads(1), columns);
    assert_eq!(table["left"], ["47.0", "47.0"]);
    assert_eq!(table["start_us"], ["5000000", "15000000"]);
    assert_eq!(table["end_us"], ["55000000", "65000000"]);
}

#[test]
fn each_measure_gives_its_figure() {
    let of = |resource, measure| json!({"name": "it", "resource": resource, "measure": measure});
    let of_drains = |measure| json!({"name": "it", "activity": "Drain", "measure": measure});
    for (metric, column, expected) in [
        (of("level", json!("min")), "it", "70.0"),
        (of("level", json!("max")), "it", "100.0"),
        (of("level", json!("integral")), "it", "8250.0"),
        (of("level", json!("mean")), "it", "82.5"),
        (of("level", json!({"at": "15s"})), "it", "95.0"),
        (of("level", json!({"time_below": 80})), "it_us", "45000000"),
        (of("level", json!({"time_above": 95})), "it_us", "15000000"),
        (of("mode", json!({"time_equal": "Busy"})), "it_us", "20000000"),
        (of("mode", json!("final")), "it", "Idle"),
        (of_drains("count"), "it", "2"),
        (of_drains("duration"), "it_us", "20000000"),
    ] {
        let table = with_outcomes(&sweep(json!({"metrics": [metric]})), columns);
        assert_eq!(table[column], [expected], "{metric}");
    }
}

#[test]
fn a_run_that_fails_is_a_row_like_any_other() {
    let sweep = sweep(json!({
        "inputs": [
            {"name": "pumps", "set": "configuration.pumps", "values": [-1, 1]},
            {"name": "start", "set": "start_offset", "directives": [1], "values": ["-1s", "1s", "1h"]},
            {"name": "rate", "set": "arguments.rate", "directives": [2], "values": [100, 60, 0]},
        ],
        "metrics": [{"name": "left", "resource": "level", "measure": "final"}],
    }));
    let (table, faults) = with_outcomes(&sweep, |found| (columns(found), found.fault_count()));
    assert_eq!(faults, 14);
    assert!(table["fault"][0].contains("starts before the plan"));
    assert!(table["fault"][3].contains("no such pumps"));
    assert!(table["fault"][12].contains("the pipe burst; in directive 2"));
    assert_eq!(table["left"][12..15], ["", "-510.0", "90.0"]);
    assert_eq!(table["violations"][12..15], ["", "1", "0"]);
    assert!(table["warning"][13].starts_with("directive 2: arguments.rate"));
    assert_eq!(table["warning"][14], "");
    assert!(table["warning"][17].contains("after the simulated window"));
}

#[test]
fn any_run_can_be_repeated_alone() {
    let sweep = sweep(varied()).seed(7);
    let table = with_outcomes(&sweep, columns);
    assert_eq!(table["seed"].len(), 60);
    for (run, listed) in table["seed"].iter().enumerate() {
        let (plan, seed) = sweep.variant(run).unwrap();
        assert_eq!(*listed, seed.to_string());
        let alone = Simulation::new::<Cistern>(&plan).unwrap().seed(seed).run().ok();
        let noise = alone.and_then(|results| results.profile("noise")?.at(100.seconds())?.as_f64());
        assert_eq!(table["noise"][run].parse().ok(), noise);
    }
    assert!(sweep.variant(sweep.runs()).is_none());
}

#[test]
fn probabilities_have_wilsons_intervals_widened_by_faults() {
    let sweep = sweep(json!({"samples": 10, "inputs": [
        {"name": "rate", "set": "arguments.rate", "directives": [2], "values": [1, 9, 100]},
    ]}));
    let found: Vec<_> = with_outcomes(&sweep, |outcomes| outcomes.probabilities().collect());
    let named = found.iter().filter(|each| each.constraint.as_deref() == Some("reserve"));
    assert_eq!(
        Vec::from_iter(named.map(ToString::to_string)),
        [
            "50% (19.2% to 80.8%), 10 undecided",
            "0% (0% to 27.8%)",
            "100% (72.2% to 100%)",
            "unknown (0% to 100%), 10 undecided"
        ]
    );
    assert_eq!(found[4].point[0].1.as_f64(), Some(9.0));
    assert_eq!((&found[0].constraint, found[0].violated, found[0].undecided), (&None, 10, 10));
}

#[test]
fn bands_are_exact_percentiles_even_when_the_samples_outgrow_memory() {
    let sweep = sweep(json!({
        "inputs": [{"name": "level", "set": "configuration.supply.level",
            "steps": {"from": 200, "to": 100, "count": 111}}],
        "bands": ["level"],
        "band_points": 5001,
    }));
    let bands = with_outcomes(&sweep, |outcomes| outcomes.bands().unwrap()).remove(0);
    assert_eq!((bands.unit.as_deref(), bands.points.len()), (Some("l"), 5001));
    for (time, percentiles) in bands.points {
        let drained = |from: f64| (time.as_secs_f64() - from).clamp(0.0, 10.0);
        for (found, start) in percentiles.into_iter().zip([105.0, 125.0, 150.0, 175.0, 195.0]) {
            let expected = start - drained(10.0) - 2.0 * drained(50.0);
            assert!((found - expected).abs() < 1e-9, "{found} for {expected} at {time}");
        }
    }
}

#[test]
fn a_run_that_halts_counts_in_the_bands_until_it_does() {
    let sweep = sweep(json!({
        "inputs": [{"name": "rate", "set": "arguments.rate", "directives": [2], "values": [100]}],
        "bands": ["level"],
        "band_points": 5,
    }));
    let bands = with_outcomes(&sweep, |outcomes| outcomes.bands().unwrap());
    assert_eq!(bands[0].points, [(0.seconds(), [100.0; 5]), (25.seconds(), [90.0; 5])]);
}
