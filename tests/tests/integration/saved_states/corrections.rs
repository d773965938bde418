//! Showing a state's values, and replacing them at the resume.

use merlin_core::prelude::*;
use merlin_core::value::Value;
use merlin_runtime::plan::{Directive, Plan};
use merlin_runtime::sweep::Sweep;
use merlin_runtime::table::TableFormat;
use merlin_runtime::{Error, Outputs, Results, RunOptions, SavedState, Simulator};
use proptest::prelude::*;

use crate::support::probe_plans::seeded;

#[auto_value_mapper]
enum Mode {
    Idle,
    Safe,
}

#[configuration]
struct Start {
    #[parameter(default = 100.0)]
    charge: f64,
    #[parameter(default = 1000.0)]
    tank: f64,
}

struct Buoy {
    load: Counter<f64>,
    files: Counter<u8>,
    charge: Integral,
    fuel: Accumulator,
    uptime: Stopwatch,
}

#[mission_model]
impl Buoy {
    fn new(model: &mut Builder, start: &Start) -> Self {
        let load = model.counter("load", 0.0).unit("W");
        let capacity = model.register("capacity", 100.0).unrecorded();
        let bounds = Real::constant(0.0)
            ..=capacity
                .map({
                    let tank = start.tank;
                    move |it: f64| it.min(tank)
                })
                .into_real();
        let charge = model.clamped_integral("charge", start.charge, -load, bounds).unit("J");
        let mode = model.register("mode", Mode::Idle);
        model.record("is_low", Discrete::when(charge.below(20.0)));
        model.background("guard", async move || {
            wait_until(charge.below(20.0)).await;
            mode.set(Mode::Safe);
        });
        let (fuel, uptime) = (model.accumulator("fuel", 50.0), model.stopwatch("uptime"));
        Self { load, files: model.counter("files", 200), charge, fuel, uptime }
    }
}

#[activity_type]
struct Ping;

#[effect_model]
impl Ping {
    async fn run(&self, buoy: &Buoy) {
        buoy.uptime.start();
        buoy.files.add(1);
        buoy.load.add(0.1);
        buoy.fuel.flowing(-0.5, buoy.load.using(0.9, delay(20.seconds()))).await;
        buoy.load.subtract(0.1);
    }
}

#[constraint]
fn reserve(buoy: &Buoy, run: &Run) -> Windows {
    run.real(buoy.charge).at_least(10.0)
}

fn simulator() -> Simulator {
    Simulator::new::<Buoy>().unwrap()
}

fn plan() -> Plan {
    let mut plan = Plan::new("2031-03-04T00:00:00Z".parse().unwrap(), 60.seconds());
    plan.directives.push(Directive::of(1, &Ping, Duration::ZERO));
    plan
}

fn save(options: &RunOptions, time: Duration) -> SavedState {
    let mut outputs = Outputs::default();
    outputs.state = true;
    let simulation = simulator().simulation(plan(), options).unwrap();
    simulation.until(time).stream(outputs).unwrap().state.unwrap()
}

/// Resumes at ten seconds, in the middle of the ping.
fn correcting(settings: &[&str]) -> RunOptions {
    let mut options = RunOptions::default();
    options.resume = Some(save(&options, 10.seconds()));
    settings.iter().for_each(|text| options.corrections.push(text.parse().unwrap()));
    options
}

fn run(options: &RunOptions) -> Result<Results, Error> {
    simulator().simulation(plan(), options)?.run()
}

#[test]
fn a_state_lists_its_values_and_what_is_running() {
    let contents = simulator().state_contents(&correcting(&[]).resume.unwrap()).unwrap();
    let listing = "Buoy, saved at 2031-03-04T00:00:10Z\n\n\
        Values that can be corrected\n  load      1 W\n  charge    90 J\n  mode      Idle\n  fuel      45\n  \
        uptime    00:00:10\n  files     201\n  capacity  100\n\n\
        Other values\n  is_low  false\n\nRunning\n  Ping  started 2031-03-04T00:00:00Z\n";
    assert_eq!(contents.to_string(), listing);
}

#[test]
fn each_stock_resource_goes_on_from_its_correction() {
    let options = correcting(&["charge=50", "fuel=7", "uptime=1h", "files=250", "charge=15"]);
    let results = run(&options).unwrap();
    let later = 14.seconds();
    assert_eq!(results.value("charge", later), Ok(11.0));
    assert_eq!(results.value("fuel", later), Ok(5.0));
    assert_eq!(results.value("uptime", later), Ok(1.hours() + 4.seconds()));
    assert_eq!(results.value("files", later), Ok(250));
    assert_eq!(results.value("mode", 10.seconds()), Ok(Mode::Safe));

    let charge = &results.corrections()[0];
    assert_eq!((&charge.was, &charge.value), (&Value::Real(90.0), &Value::Real(15.0)));
    let text = results.check().to_string();
    assert!(text.contains("4 corrections:\n  charge: 15 J in place of 90 J\n"), "{text}");
}

#[test]
fn a_correction_is_made_once_in_a_chain_and_in_every_resimulation() {
    let options = correcting(&["charge=50"]);
    let mut later = RunOptions::default();
    later.resume = Some(save(&options, 15.seconds()));
    let results = run(&later).unwrap();
    assert_eq!((results.value("charge", 1.minutes()), results.notes()), (Ok(40.0), &[][..]));

    let mut session = simulator().resimulation(plan(), &options).unwrap();
    assert_eq!(session.results().unwrap().value("charge", 1.minutes()), Ok(40.0));
    session.add(Directive::of(2, &Ping, 10.seconds())).unwrap();
    let part = session.results_during(10.seconds()..=12.seconds()).unwrap();
    assert_eq!(part.value("charge", 12.seconds()), Ok(46.0));
    assert_eq!(session.results().unwrap().value("charge", 1.minutes()), Ok(20.0));
}

#[test]
fn a_sweep_goes_on_from_the_corrected_state_and_its_journal_knows_that() {
    let spec = r#"{"version": 1, "metrics": [{"name": "least", "resource": "charge", "measure": "min"},
        {"name": "mean", "resource": "load", "measure": "mean"}]}"#;
    let sweep =
        |text| Sweep::with_options(&simulator(), plan(), spec, &correcting(&[text])).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let (journal, mut rows) = (folder.path().join("journal"), Vec::new());
    sweep("charge=50").run(&journal).unwrap().write_runs(&mut rows, TableFormat::Csv).unwrap();
    let rows = String::from_utf8(rows).unwrap();
    assert!(rows.contains(",40.0,0.2,"), "{rows}");
    assert!(sweep("charge=51").run(&journal).is_err());
}

#[test]
fn an_integral_is_held_to_its_bounds_as_they_are_corrected() {
    let charge = |settings| run(&correcting(settings)).map(|it| it.value("charge", 10.seconds()));
    assert_eq!(charge(&["capacity=150", "charge=120"]).unwrap(), Ok(120.0));
    assert_eq!(charge(&["capacity=80", "charge=70"]).unwrap(), Ok(70.0));
    let error = charge(&["charge=120"]).unwrap_err().to_string();
    assert!(
        error.contains("correction of charge") && error.contains("outside its bounds"),
        "{error}"
    );
}

#[test]
fn all_bad_corrections_are_refused_at_once() {
    let options = correcting(&["chrage=1", "is_low=true", "files=300", "mode=Saef", "uptime=5"]);
    let error = run(&options).unwrap_err().to_string();
    let causes =
        ["did you mean `charge`", "correct what it is made from", "300", "Saef", "give a unit"];
    assert_eq!(error.lines().count(), causes.len());
    assert!(error.lines().zip(causes).all(|(line, cause)| line.contains(cause)), "{error}");

    let mut options = RunOptions::default();
    options.corrections.set("charge", 5.0);
    assert!(run(&options).unwrap_err().to_string().contains("no state to resume"));
}

#[test]
fn files_give_the_same_corrections_as_flags() {
    let folder = tempfile::tempdir().unwrap();
    let read = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).unwrap();
        let mut options = correcting(&[]);
        options.corrections.read(folder.path().join(name)).map_err(|error| error.to_string())?;
        run(&options).map(|results| results.corrections().to_vec()).map_err(|it| it.to_string())
    };
    let flags = run(&correcting(&["charge=41.5", "uptime=90m"])).unwrap().corrections().to_vec();
    assert_eq!(
        read("a.json", "\u{feff}{\"uptime\": \"90m\",\r\n\"charge\": 41.5}").as_ref(),
        Ok(&flags)
    );
    let sheet = "Telemetry\r\n\r\nName;Value;Source\r\ncharge;41,5;pass 7\r\nuptime;01:30:00;\r\n";
    assert_eq!(read("a.CSV", sheet), Ok(flags));

    let error = read("b.csv", "name,value\ncharge,1\nfuel,\ncharge,2\n").unwrap_err();
    assert!(
        error.contains("b.csv: line 3: cannot correct `fuel`")
            && error.contains("line 4: `charge` is given twice"),
        "{error}"
    );
    assert!(read("c.csv", "name,value,unit\ncharge,1,J\nload,1,\n").is_ok());
    assert!(read("c.csv", "name;value\ncharge;1,234\nfuel;0,5\n").is_ok());
    for (name, text, cause) in [
        (
            "c.csv",
            "name,value,unit\ncharge,1,kJ\n",
            "line 2: cannot correct `charge`: it is in `J`, not `kJ`",
        ),
        ("c.csv", "name,value,unit\nfuel,1,kg\n", "it has no unit"),
        ("c.csv", "name;value\ncharge;1,234\n", "decimals or thousands"),
        (
            "c.csv",
            "fuel,3\nname,value\ncharge,1\n",
            "line 1: this correction stands above the header",
        ),
        ("c.csv", "name,value\n,\n", "no corrections"),
        ("c.json", "{}", "no corrections"),
    ] {
        let error = read(name, text).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    assert!(read("b.json", r#"{"charge": 1, "charge": 2}"#).unwrap_err().contains("b.json"));
}

#[test]
fn a_new_initial_value_of_an_integral_points_to_corrections() {
    let mut next = Plan::new("2031-03-04T00:00:10Z".parse().unwrap(), 1.minutes());
    next.configuration = Value::of(&Start { charge: 70.0, tank: 1000.0 });
    let notes = |settings| {
        let simulation = simulator().simulation(next.clone(), &correcting(settings)).unwrap();
        simulation.run().unwrap().notes().join("\n")
    };
    assert!(notes(&[]).ends_with("to replace that, give `--correct charge=VALUE`"));
    assert!(!notes(&["charge=70"]).contains("no effect"));
}

#[test]
fn a_resumed_run_is_explained_from_the_saved_values_on() {
    let simulation = simulator().simulation(plan(), &correcting(&["charge=50"])).unwrap();
    let text = simulation.explain("charge", 15.seconds()).unwrap().to_string();
    for line in [
        "charge = 45 J",
        "* 90 J in the saved state",
        "correction of charge",
        "* 1 W in the saved state",
    ] {
        assert!(text.contains(line), "{text}");
    }
}

#[test]
fn validation_holds_an_integral_to_its_bounds() {
    let problems = |settings| simulator().validate(plan(), &correcting(settings)).unwrap().problems;
    assert_eq!(problems(&["capacity=150", "charge=120"]), []);
    let problem = problems(&["charge=120"])[0].to_string();
    assert!(
        problem.contains("`charge`") && problem.contains("120 is outside its bounds"),
        "{problem}"
    );
}

#[test]
fn a_saved_value_is_given_as_it_was_before_new_bounds_cut_it() {
    let mut next = Plan::new("2031-03-04T00:00:10Z".parse().unwrap(), 1.minutes());
    next.configuration = Value::of(&Start { charge: 50.0, tank: 60.0 });
    let simulation =
        |settings| simulator().simulation(next.clone(), &correcting(settings)).unwrap();
    let charge = &simulation(&[]).explain("charge", 10.seconds()).unwrap().factors[0];
    assert_eq!((&charge.value, &charge.saved), (&Value::Real(60.0), &Some(Value::Real(90.0))));
    assert_eq!(simulation(&["charge=5"]).run().unwrap().corrections()[0].was, Value::Real(90.0));
}

proptest! {
    #![proptest_config(seeded(50))]

    #[test]
    fn a_counter_reads_exactly_as_corrected(load in prop_oneof![Just(0.0), 0.0..1e-12, 0.0..3.0]) {
        let mut options = correcting(&[]);
        options.corrections.set("load", load);
        prop_assert_eq!(run(&options).unwrap().value("load", 10.seconds()), Ok(load));
    }
}
