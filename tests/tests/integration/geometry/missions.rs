//! Geometry as the resources of a mission.

use std::cell::Cell;
use std::path::Path;

use merlin_core::activity::Failure;
use merlin_core::prelude::*;
use merlin_geometry::{Measure, Sky};
use merlin_runtime::plan::{Directive, Plan};
use merlin_runtime::{Resimulation, Results, RunOptions, Simulation, Simulator};
use orbiter::Orbiter;
use orbiter::geometry::Shadow;
use serde_json::json;

use super::elements::ellipse;
use super::writing::{Segment, Shelf, spk};
use super::{START, after, assert_near};

/// Each measure with its name, its tolerance and, if it comes round again, its cycle.
fn measures() -> Result<Vec<(&'static str, Measure, f64, f64)>, Failure> {
    let sky = Sky::approximate();
    let (earth, sun) = (sky.body("Earth")?, sky.body("Sun")?);
    let probe = earth.orbiter(&ellipse(9000.0, 0.25, 88.0))?;
    let (orbit, from_station) =
        (probe.over(&earth), earth.site(70.0, 10.0, 0.0)?.receiving_from(&probe));
    let never = f64::INFINITY;
    Ok(vec![
        ("range", from_station.range(), 1.0, never),
        ("range_rate", from_station.range_rate(), 0.01, never),
        ("azimuth", from_station.azimuth(), 0.1, 360.0),
        ("elevation", from_station.elevation(), 0.1, never),
        ("angle", from_station.angle_from(&sun), 0.1, never),
        ("altitude", orbit.altitude(), 5.0, never),
        ("latitude", orbit.latitude(), 0.1, never),
        ("longitude", orbit.longitude(), 0.1, 360.0),
        ("local_time", orbit.local_solar_time(), 0.01, 24.0),
        ("beta", orbit.beta_angle(), 0.001, never),
        ("sunlit", probe.toward(&sun).visible_fraction(&earth), 0.01, never),
        ("sunlight", probe.toward(&sun).range().map(|km| 3e19 / (km * km)), 0.001, never),
    ])
}

struct Gauges;

#[mission_model]
impl Gauges {
    fn new(model: &mut Builder) -> Result<Self, Failure> {
        for (name, measure, tolerance, _) in measures()? {
            model.record(name, measure.resource(model, tolerance)?);
        }
        Ok(Self)
    }
}

#[test]
fn resources_stay_within_their_tolerance_wherever_a_run_starts() {
    let run = |start: f64| {
        Simulation::new::<Gauges>(&Plan::new(after(start), 7.hours())).unwrap().run().unwrap()
    };
    let (results, later) = (run(75_000.0), run(76_000.0));
    for (name, measure, tolerance, cycle) in measures().unwrap() {
        for time in (150..3400).map(|step| f64::from(step) * 7.3) {
            let found: f64 = results.value(name, time.seconds()).unwrap();
            let miss = (found - measure.at(after(75_000.0 + time)).unwrap()).abs();
            assert!(
                miss.min((cycle - miss).abs()) <= tolerance,
                "{name} is off by {miss} at {time}"
            );
            assert!((-cycle / 2.0..=cycle).contains(&found), "{name} is {found} at {time}");
            assert_near(
                later.value(name, (time - 1000.0).seconds()).unwrap(),
                found,
                tolerance * 1e-4,
            );
        }
    }
}

const RATE: f64 = 1e-3;

fn orbit(seconds: [f64; 2], midnight: f64) -> Vec<u8> {
    spk(&[Segment::circle(seconds, 4000.0, RATE, 0.0, midnight)])
}

/// Kernels for the first day and a half, listed in `all.tm`.
fn shelf() -> Shelf {
    let list = "\\begindata\nKERNELS_TO_LOAD = ('constants.tpc' 'planets.bsp' 'probe.bsp')";
    Shelf::new().with("probe.bsp", orbit([0.0, 129_600.0], 2000.0)).with("all.tm", list)
}

fn plan(shelf: &Shelf, start: Timestamp, length: Duration) -> Plan {
    let mut plan = Plan::new(start, length);
    let orbit =
        json!({"orbitConfig": {"kernels": [shelf.paths.last()], "spacecraft": "Ann's probe"}});
    plan.configuration = serde_json::from_value(orbit).unwrap();
    plan
}

fn shadows(results: &Results, from: Duration) -> Vec<(Duration, Shadow)> {
    let starts =
        results.profile("geometry/shadow").unwrap().segments().map(|segment| segment.start);
    starts
        .filter(|&start| start > from)
        .map(|it| (it, results.value("geometry/shadow", it).unwrap()))
        .collect()
}

#[test]
fn the_orbiter_flies_a_kernel_to_its_last_instant_and_lists_every_file() {
    let shelf = shelf();
    let results =
        Simulation::new::<Orbiter>(&plan(&shelf, START, 36.hours())).unwrap().run().unwrap();
    let changes = shadows(&results, Duration::ZERO);
    assert_eq!((changes.len(), changes[1].1), (84, Shadow::Full));
    assert_near((changes[1].0 + changes[2].0).as_secs_f64() / 2.0, 2000.0, 1e-3);
    let names: Vec<_> =
        results.data_files().iter().map(|file| file.name.file_name().unwrap()).collect();
    assert_eq!(names, ["all.tm", "constants.tpc", "planets.bsp", "probe.bsp"]);
}

#[test]
fn a_plan_beyond_the_kernels_is_refused_before_it_runs() {
    let shelf = shelf();
    let simulator = Simulator::new::<Orbiter>().unwrap();
    let problems = simulator.validate(plan(&shelf, START, 2.days()), &RunOptions::default());
    let error = format!("{problems:?}");
    for part in [
        "2031-03-04T00:00:00Z to 2031-03-06T00:00:00Z",
        "(-9)",
        "to 2031-03-05T12:00:00Z",
        "probe.bsp",
    ] {
        assert!(error.contains(part), "{error}");
    }
}

#[test]
fn a_resumed_run_agrees_with_an_unbroken_one_and_may_bring_a_new_kernel() {
    let shelf = shelf();
    let state = shelf.folder.path().join("noon.state");
    let simulation =
        |start, length| Simulation::new::<Orbiter>(&plan(&shelf, start, length)).unwrap();
    let unbroken = simulation(START, 36.hours()).run().unwrap();
    simulation(START, 12.hours()).save(&state).run().unwrap();
    let next = || simulation(after(43_200.0), 24.hours()).resume(&state).run().unwrap();
    assert_eq!(shadows(&next(), 12.hours()), shadows(&unbroken, 12.hours()));

    shelf.write("probe.bsp", orbit([43_200.0, 129_600.0], 2007.0));
    let updated = next();
    let delay = shadows(&updated, 12.hours())[0].0 - shadows(&unbroken, 12.hours())[0].0;
    assert_near(delay.as_secs_f64(), 7.0, 1e-3);
    assert!(
        matches!(updated.notes(), [note] if note.contains("probe.bsp` has changed")),
        "{:?}",
        updated.notes()
    );
}

#[test]
fn a_resimulation_goes_back_in_time_and_follows_a_new_kernel() {
    let shelf = shelf();
    let mut plan = plan(&shelf, START, 36.hours());
    let mut session = Resimulation::new::<Orbiter>(plan.clone()).unwrap();
    session.results().unwrap();
    let survey = Directive::new(1, "Survey", 20.hours());
    plan.directives.push(survey.clone());
    session.add(survey).unwrap();
    for midnight in [2000.0, 2500.0] {
        shelf.write("probe.bsp", orbit([0.0, 129_600.0], midnight));
        let fresh = Simulation::new::<Orbiter>(&plan).unwrap().run().unwrap();
        let results = session.results().unwrap();
        assert_eq!(shadows(results, Duration::ZERO), shadows(&fresh, Duration::ZERO));
        let starts =
            |results: &Results| results.spans().map(|span| span.start()).collect::<Vec<_>>();
        assert_eq!(starts(results), starts(&fresh));
    }
}

#[test]
fn a_setting_finds_a_meta_kernels_files_beside_it() {
    let shelf = shelf();
    // The setting counts from the working directory, and the plan lies elsewhere.
    let up: std::path::PathBuf =
        std::env::current_dir().unwrap().iter().skip(1).map(|_| "..").collect();
    let relative = up.join(shelf.paths[3].strip_prefix(Path::new("/")).unwrap());
    let file = shelf.write(
        "a/b/c/d/e/f/g/h/plan.json",
        r#"{"start_time": "2031-03-04T00:00:00Z", "duration": "1h"}"#,
    );
    let mut options = RunOptions::default();
    options.settings.push(format!("orbitConfig.kernels={}", json!([relative])).parse().unwrap());
    options.settings.push("orbitConfig.spacecraft=-9".parse().unwrap());
    let simulator = Simulator::new::<Orbiter>().unwrap();
    let plan = simulator.read_plan(&file, &options).unwrap();
    let results = simulator.simulation(plan, &options).unwrap().run().unwrap();
    assert_eq!(results.value("geometry/shadow", 2000.seconds()), Ok(Shadow::Full));
}

thread_local!(static SAMPLES: Cell<u64> = const { Cell::new(0) });

struct Counted;

#[mission_model]
impl Counted {
    fn new(model: &mut Builder) -> Result<Self, Failure> {
        let sky = Sky::approximate();
        let range = sky.body("Earth")?.toward(&sky.body("Mars")?).range();
        let counted = range.map(|km| {
            SAMPLES.set(SAMPLES.get() + 1);
            km
        });
        model.record("range", counted.resource(model, 100.0)?);
        Ok(Self)
    }
}

#[test]
fn a_resimulation_does_not_work_out_the_same_days_again_and_again() {
    let plan = Plan::new(START, 5.days());
    let whole = Simulation::new::<Counted>(&plan).unwrap().run().unwrap();
    let mut session = Resimulation::new::<Counted>(plan).unwrap();
    let mut look_around = || {
        for time in [100, 3, 60, 30, 119, 2].map(|hours| hours.hours()) {
            let seen = session.results_during(time..=time).unwrap().value::<f64>("range", time);
            assert_near(seen.unwrap(), whole.value("range", time).unwrap(), 1e-3);
        }
        SAMPLES.get()
    };
    // Days are kept only from the first step back on.
    look_around();
    assert_eq!(look_around(), look_around());
}
