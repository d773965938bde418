//! Files that a model reads, through the library.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};

use merlin_core::activity::Failure;
use merlin_core::clock::ElapsedClock;
use merlin_core::data::{Event, File};
use merlin_core::prelude::*;
use merlin_core::time::parse_timestamp;
use merlin_core::value::{Value, ValueMapper};
use merlin_runtime::plan::Plan;
use merlin_runtime::{Error, Format, Resimulation, Results, ResultsFile, Simulation};
use proptest::prelude::*;
use serde_json::json;
use tempfile::TempDir;

type Declare = Rc<dyn Fn(&mut Builder) -> Result<Option<Events<Pass>>, Failure>>;

thread_local!(static DECLARE: RefCell<Option<Declare>> = const { RefCell::new(None) });

/// A mission that declares whatever the test on this thread has asked for.
struct Site {
    passes: Option<Events<Pass>>,
}

#[mission_model(clock = |_| ElapsedClock::new(at(0)))]
impl Site {
    fn new(model: &mut Builder) -> Result<Self, Failure> {
        Ok(Self { passes: DECLARE.with_borrow(Clone::clone).unwrap()(model)? })
    }
}

#[activity_type]
struct Open {
    #[parameter]
    file: PathBuf,
}

#[effect_model]
impl Open {
    fn run(&self, _: &Site) {}
}

#[constraint]
fn is_never_in_a_pass(site: &Site, run: &Run) -> Windows {
    !run.windows(site.passes.as_ref().unwrap())
}

#[constraint]
fn sees_three_passes_in_ten_hours(site: &Site, run: &Run) -> bool {
    run.events(site.passes.as_ref().unwrap(), Duration::ZERO..10.hours()).len() == 3
}

#[auto_value_mapper]
struct Pass {
    station: String,
    rate: f64,
}

/// An hour of the day on which these tests begin.
fn at(hour: i64) -> Timestamp {
    parse_timestamp("2031-03-04").unwrap() + jiff::SignedDuration::from_hours(hour)
}

fn plan(from: i64, until: i64) -> Plan {
    Plan::new(at(from), (until - from).hours())
}

fn declare(parts: impl Fn(&mut Builder) -> Result<(), Failure> + 'static) {
    DECLARE.set(Some(Rc::new(move |model| parts(model).map(|()| None))));
}

fn run(from: i64, until: i64) -> Result<Results, Error> {
    Simulation::new::<Site>(&plan(from, until))?.run()
}

#[track_caller]
fn assert_fails(from: i64, until: i64, expected: &str) {
    let message = run(from, until).unwrap_err().to_string();
    assert!(message.contains(expected), "{message}");
}

fn values<T: ValueMapper, const N: usize>(
    results: &Results,
    name: &str,
    hours: [i64; N],
) -> [T; N] {
    hours.map(|hour| results.value(name, hour.hours()).unwrap())
}

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn write(&self, name: &str, text: impl ToString) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::write(&path, text.to_string()).unwrap();
        path
    }
}

#[auto_value_mapper]
enum Sky {
    Clear,
    Dusty,
}

#[auto_value_mapper]
struct Weather {
    flux: f64,
    sky: Sky,
    wind: Option<f64>,
    note: String,
}

const WEATHER: &str = "time,flux,sky,wind,note,unused\n\
                       2031-03-04 00:00,0,Clear,,,x\n\
                       2031-03-04 04:00,40,dusty,3.5,storm,x\n\
                       2031-03-04 08:00,20,Clear,,,x\n";

fn declare_weather(path: PathBuf) {
    declare(move |model| {
        let weather = model.csv_series::<Weather>(&path)?;
        let flux = weather.lines("flux", |row| row.flux);
        let sky = weather.steps("sky", |row| row.sky);
        weather.steps("wind", |row| row.wind);
        model.integral("energy", 0.0, flux);
        let changes = model.counter("changes", 0);
        model.on_change("watch", sky, async move |_| changes.add(1));
        Ok(())
    });
}

#[test]
fn a_series_is_keyed_by_date_and_covers_its_first_row_to_its_last() {
    let folder = Folder::new();
    declare_weather(folder.write("weather.csv", WEATHER));
    let (whole, late) = (run(0, 8).unwrap(), run(3, 8).unwrap());
    assert_eq!(values::<f64, _>(&whole, "flux", [3, 4, 8]), [30.0, 40.0, 20.0]);
    assert_eq!(values::<f64, _>(&late, "flux", [0, 1, 5]), [30.0, 40.0, 20.0]);
    assert_eq!(values::<Sky, _>(&late, "sky", [0, 1]), [Sky::Clear, Sky::Dusty]);
    assert_eq!(values::<Option<f64>, _>(&whole, "wind", [0, 4]), [None, Some(3.5)]);

    let covers =
        "weather.csv: it covers 2031-03-04T00:00:00Z to 2031-03-04T08:00:00Z, and is needed";
    assert_fails(0, 9, &format!("{covers} at 2031-03-04T08:00:00.000001Z"));
    assert_fails(-1, 8, &format!("{covers} at 2031-03-03T23:00:00Z"));
    assert!(merlin_runtime::Description::new::<Site>().unwrap().resource("flux").is_some());
}

#[test]
fn dates_may_be_on_the_mission_clock() {
    let folder = Folder::new();
    declare_weather(folder.write("weather.csv", WEATHER.replace("2031-03-04", "MET 0")));
    assert_eq!(values::<f64, _>(&run(0, 8).unwrap(), "flux", [3, 8]), [30.0, 20.0]);
}

#[test]
fn every_bad_row_is_listed_with_its_line() {
    let folder = Folder::new();
    let rows = "2031-03-04 07:00,1,Clear,,,\n\nsoon,lots,Foggy,,,\n2031-03-05,,Clear,,,\n";
    declare_weather(folder.write("weather.csv", format!("{WEATHER}{rows}")));
    for expected in [
        "weather.csv has 5 problems",
        "weather.csv:5: the dates must rise",
        "weather.csv:7: `time`: \"soon\"",
        "weather.csv:7: `flux`: expected a number",
        "weather.csv:7: `sky`: expected one of Clear, Dusty",
        "weather.csv:8: `flux` is empty",
    ] {
        assert_fails(0, 8, expected);
    }
    folder.write("weather.csv", WEATHER.replace("wind", "wnd"));
    assert_fails(0, 8, "weather.csv:1: no column is called `wind`; is it `wnd`?");
}

#[test]
fn the_next_plan_needs_data_only_from_the_save_on() {
    let folder = Folder::new();
    let state = folder.0.path().join("state");
    declare_weather(folder.write("weather.csv", WEATHER));
    let unbroken = run(0, 8).unwrap();
    Simulation::new::<Site>(&plan(0, 4)).unwrap().save(&state).run().unwrap();
    folder.write("weather.csv", WEATHER.replace("2031-03-04 00:00,0,Clear,,,x\n", ""));
    let resumed = Simulation::new::<Site>(&plan(4, 8)).unwrap().resume(&state).run().unwrap();
    for name in ["flux", "sky", "energy", "changes"] {
        let of = |results| values::<Value, _>(results, name, [4, 6, 8]);
        assert_eq!(of(&resumed), of(&unbroken), "{name}");
    }
}

#[test]
fn a_resumed_model_is_worked_out_from_the_save_and_yet_built_as_the_first_was() {
    let folder = Folder::new();
    let state = folder.0.path().join("state");
    declare(|model| {
        let height = Real::table([(0.hours(), 5.0), (8.hours(), 13.0)]);
        model.record("gain", height - height.get());
        let first =
            Duration::from_micros(model.window().start().as_microsecond() - at(0).as_microsecond());
        let prepared = Discrete::of_time(move |time| {
            assert!(time + Duration::MICROSECOND >= first, "asked at {time}");
            (true, Duration::MAX)
        });
        model.record("prepared", prepared);
        Ok(())
    });
    Simulation::new::<Site>(&plan(0, 4)).unwrap().save(&state).run().unwrap();
    let resumed = Simulation::new::<Site>(&plan(4, 8)).unwrap().resume(&state).run().unwrap();
    assert_eq!(resumed.value("gain", 8.hours()), Ok(8.0));
}

#[test]
fn tables_and_functions_of_the_date_do_not_move_with_the_start() {
    declare(|model| {
        model.record("line", Real::by_date([(at(0), 0.0), (at(8), 8.0)]));
        model.record("step", Discrete::by_date([(at(0), 1), (at(5), 2), (at(8), 3)]));
        let hours = |date: Timestamp| date.duration_since(at(0)).as_secs_f64() / 3600.0;
        model.record("wave", Real::of_date(0.1, 7.hours(), move |date| hours(date).sin()));
        let hour = move |date| hours(date) as i64;
        model.record("hour", Discrete::of_date(move |date| (hour(date), at(hour(date) + 1))));
        Ok(())
    });
    let (whole, late) = (run(0, 8).unwrap(), run(3, 8).unwrap());
    for name in ["line", "step", "wave", "hour"] {
        let (one, other) =
            (values::<f64, _>(&whole, name, [3, 5, 7]), values::<f64, _>(&late, name, [0, 2, 4]));
        assert!(one.iter().zip(other).all(|(one, other)| (one - other).abs() < 1e-9), "{name}");
    }
    assert_eq!(values::<i64, _>(&late, "hour", [0, 4]), [3, 7]);
    assert_fails(0, 9, "outside_data.rs");
}

#[test]
fn each_content_is_parsed_once_and_its_bad_lines_are_listed() {
    static PARSES: AtomicUsize = AtomicUsize::new(0);
    fn gains(file: &File) -> Result<Vec<f64>, Failure> {
        PARSES.fetch_add(1, Ordering::Relaxed);
        Ok(file.lines(|line| Ok(line.parse()?))?)
    }
    let folder = Folder::new();
    let path = folder.write("gains.txt", "1\n2\n");
    declare(move |model| {
        let sum: f64 = model.load(&path, gains)?.iter().sum();
        model.register("gain", sum);
        Ok(())
    });
    for (text, sum, parses) in [("1\n2\n", 3.0, 1), ("1\n2\n", 3.0, 1), ("1\n3\n", 4.0, 2)] {
        folder.write("gains.txt", text);
        assert_eq!(run(0, 1).unwrap().value("gain", Duration::ZERO), Ok(sum));
        assert_eq!(PARSES.load(Ordering::Relaxed), parses);
    }
    folder.write("gains.txt", "x\r\n\r\n2\r\ny\r\n");
    assert_fails(0, 1, "gains.txt:1: invalid float");
    assert_fails(0, 1, "gains.txt:4: invalid float");
}

#[test]
fn a_resimulation_follows_its_files() {
    let folder = Folder::new();
    declare_weather(folder.write("weather.csv", WEATHER));
    let mut session = Resimulation::new::<Site>(plan(0, 8)).unwrap();
    session.results().unwrap();
    assert_eq!(session.outdated_from(), None);
    folder.write("weather.csv", WEATHER.replace("40", "80"));
    assert_eq!(session.outdated_from(), Some(Duration::ZERO));
    let excerpt = session.results_during(4.hours()..=5.hours()).unwrap();
    assert_eq!(excerpt.value("flux", 4.hours()), Ok(80.0));

    let open = Open { file: folder.write("named", "a") };
    session.add(merlin_runtime::plan::Directive::of(1, &open, 1.hours())).unwrap();
    assert_eq!(session.results().unwrap().data_files()[1].name, open.file);
    folder.write("named", "b");
    assert_eq!(session.outdated_from(), Some(Duration::ZERO));
    session.remove(1).unwrap();
    assert_eq!(session.results().unwrap().data_files().len(), 1);
}

/// Records the best rate, and adds each pass's rate to `load` while its task runs.
fn declare_passes(read: impl Fn(&mut Builder) -> Result<Events<Pass>, Failure> + 'static) {
    DECLARE.set(Some(Rc::new(move |model| {
        let passes = read(model)?;
        let total = |passes: &[&Event<Pass>]| passes.iter().fold(0.0, |sum, it| sum + it.data.rate);
        model.record("rate", passes.map(total));
        passes.filter("goldstone", |pass| pass.data.station == "Goldstone");
        let (load, served) = (model.counter("load", 0.0), model.counter("served", 0));
        model.on_each("serve", &passes, async move |pass| {
            served.add(1);
            load.using(pass.data.rate, delay_until(pass.end)).await;
        });
        Ok(Some(passes))
    })));
}

fn declare_csv_passes(folder: &Folder, passes: &[(i64, i64)]) {
    let rows = passes.iter().map(|(start, hours)| format!("{},{hours}h,Madrid,1\n", at(*start)));
    let head = format!("covers,{},{}\nstart,duration,station,rate\n", at(0), at(24));
    let path = folder.write("passes.csv", head + &rows.collect::<String>());
    declare_passes(move |model| Ok(model.csv_events("passes", &path)?));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: proptest::test_runner::RngSeed::Fixed(15),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn overlapping_events_are_each_served_once_wherever_a_run_is_saved(
        passes in prop::collection::vec((0..12_i64, 0..6_i64), 0..12),
        save in 1..12_i64,
    ) {
        let folder = Folder::new();
        let state = folder.0.path().join("state");
        declare_csv_passes(&folder, &passes);
        let first = Simulation::new::<Site>(&plan(0, save)).unwrap().save(&state).run().unwrap();
        // The next file drops what is over, and lists the rest in another order.
        let rest = passes.iter().rev().filter(|(start, hours)| start + hours >= save);
        declare_csv_passes(&folder, &rest.copied().collect::<Vec<_>>());
        let second = Simulation::new::<Site>(&plan(save, 12)).unwrap().resume(&state).run().unwrap();

        for hour in 0..=12 {
            let results = if hour < save { &first } else { &second };
            let started = || passes.iter().filter(|(start, _)| *start <= hour);
            let lasting = started().filter(|(start, hours)| hour < start + hours).count();
            let instants = started().filter(|pass| **pass == (hour, 0)).count();
            let value = |name| results.value::<f64>(name, hour.hours()).unwrap() as usize;
            prop_assert_eq!(
                ["passes", "rate", "load", "served"].map(value),
                [lasting + instants, lasting + instants, lasting, started().count()]
            );
        }
    }
}

#[test]
fn constraints_see_the_events_of_the_run() {
    let folder = Folder::new();
    declare_csv_passes(&folder, &[(1, 2), (4, 2), (5, 2), (20, 1)]);
    let results = run(2, 10).unwrap();
    assert_eq!(values::<f64, _>(&results, "load", [0, 1]), [1.0, 0.0]);
    let check = results.check();
    let broken =
        check.findings()[0].violations.iter().map(|it| (it.window.start(), it.window.end()));
    assert_eq!(broken.collect::<Vec<_>>(), [(0.hours(), 1.hours()), (2.hours(), 5.hours())]);
    let counted = &check.findings()[1];
    assert!(counted.error.is_none() && counted.violations.is_empty(), "{check}");

    let late = run(15, 16).unwrap();
    let unchecked = late.check().findings()[1].error.clone().unwrap();
    assert!(unchecked.contains("passes.csv: it covers"), "{unchecked}");
}

/// Writes the passes, each with its start, length and rate, as complete from an hour on.
fn declare_passes_from(folder: &Folder, covered: i64, passes: &[(i64, i64, i64)]) {
    let rows = passes
        .iter()
        .map(|(start, hours, rate)| format!("{},{hours}h,Madrid,{rate}\n", at(*start)));
    let head = format!("covers,{},{}\nstart,duration,station,rate\n", at(covered), at(24));
    let path = folder.write("passes.csv", head + &rows.collect::<String>());
    declare_passes(move |model| Ok(model.csv_events("passes", &path)?));
}

#[test]
fn rules_see_the_events_before_a_save_as_they_were() {
    let folder = Folder::new();
    let state = folder.0.path().join("state");
    declare_passes_from(&folder, 0, &[(1, 1, 1), (3, 2, 1), (9, 1, 1)]);
    Simulation::new::<Site>(&plan(0, 4)).unwrap().save(&state).run().unwrap();
    let mut options = merlin_runtime::RunOptions::default();
    options.resume = Some(merlin_runtime::SavedState::read(&state).unwrap());
    let simulator = merlin_runtime::Simulator::new::<Site>().unwrap();

    let whole = vec![(1, 2), (3, 6), (7, 8)];
    for (covered, passes, expected) in [
        (4, vec![(3, 3, 1), (7, 1, 1)], whole.clone()),
        (4, vec![(4, 2, 1), (7, 1, 1)], whole.clone()),
        (0, vec![(0, 1, 1), (2, 1, 1), (3, 3, 1), (7, 1, 1)], whole),
        (0, vec![], vec![(1, 2), (3, 4)]),
        (0, vec![(3, 3, 2), (7, 1, 1)], vec![(1, 2), (3, 4), (4, 6), (7, 8)]),
    ] {
        declare_passes_from(&folder, covered, &passes);
        let mut session = simulator.resimulation(plan(4, 12), &options).unwrap();
        let verdict = |check: merlin_runtime::check::Check<'_>| {
            let finding = check.findings().iter().find(|it| it.name.starts_with("sees")).unwrap();
            (finding.error.clone(), finding.violations.is_empty())
        };
        let right = (None, expected.len() == 3);
        assert_eq!(
            verdict(session.check_during(8.hours()..=9.hours(), &["sees*"]).unwrap()),
            right
        );
        let results = session.results().unwrap();
        assert_eq!(verdict(results.check()), right, "{passes:?}");
        let seen = results.query(|site: &Site, run| {
            let events = run.events(site.passes.as_ref().unwrap(), 0.hours()..12.hours());
            events.iter().map(|(taken, _)| (taken.start(), taken.end())).collect::<Vec<_>>()
        });
        let expected =
            expected.iter().map(|(start, end): &(i64, i64)| (start.hours(), end.hours()));
        assert_eq!(seen.unwrap(), expected.collect::<Vec<_>>());
    }

    // The past is handed down a chain.
    declare_passes_from(&folder, 4, &[(3, 2, 1)]);
    Simulation::new::<Site>(&plan(4, 6)).unwrap().resume(&state).save(&state).run().unwrap();
    declare_passes_from(&folder, 6, &[(7, 1, 1)]);
    let third = Simulation::new::<Site>(&plan(6, 12)).unwrap().resume(&state).run().unwrap();
    let check = third.check();
    assert!(check.findings()[1].error.is_none() && !check.findings()[1].fails(), "{check}");
}

#[test]
fn events_before_a_save_that_kept_none_are_unknown() {
    let folder = Folder::new();
    let (state, path) = (folder.0.path().join("state"), folder.0.path().join("passes.csv"));
    declare_csv_passes(&folder, &[(1, 1), (3, 2), (9, 1)]);
    // The rules find no events to read in this model.
    declare(move |model| Ok(model.csv_events::<Pass>("passes", &path).map(drop)?));
    Simulation::new::<Site>(&plan(0, 4)).unwrap().save(&state).run().unwrap();
    declare_csv_passes(&folder, &[(1, 1), (3, 2), (9, 1)]);
    let results = Simulation::new::<Site>(&plan(4, 12)).unwrap().resume(&state).run().unwrap();
    let check = results.check();
    assert!(check.findings()[1].error.is_some(), "{check}");
}

#[test]
fn a_sloppy_file_is_refused_by_line() {
    let folder = Folder::new();
    let (covers, row) = ("covers,2031-03-04,2031-03-05\n", "2031-03-04 01:00,2031-03-04 02:00");
    let path = folder.0.path().join("passes.csv");
    declare(move |model| Ok(model.csv_events::<()>("passes", &path).map(drop)?));
    for (text, expected) in [
        (format!("{covers}{row}\nstart,end\n{row}"), ":2: this row looks like data"),
        (format!("{covers}start,end\n2032-03-04,2032-03-05"), ":3: it lies outside"),
        (
            format!("{covers}start,end,duration\n{row},2h"),
            ":3: it ends at 2031-03-04T02:00:00Z, but",
        ),
        (format!("covers:,2031-03-04,2031-03-05\nstart,end\n{row}"), ":1: if this row gives"),
        (format!("cvoers,2031-03-04,2031-03-05\nstart,end\n{row}"), ":1: if this row gives"),
        (format!("# Covers 2031-03-04 to 2031-03-05\nstart,end\n{row}"), ":1: if this row gives"),
        (format!("{covers}{covers}start,end\n{row}"), ":2: there is more than one"),
    ] {
        folder.write("passes.csv", text);
        assert_fails(1, 2, expected);
    }
    folder.write("passes.csv", format!("Made,2031-03-01\n{covers}start,end,duration\n{row},1h"));
    assert_eq!(run(0, 8).unwrap().value("passes", 1.hours()), Ok(1));

    declare_weather(folder.write("weather.csv", format!("2031-03-03,0,Clear,,,x\n{WEATHER}")));
    assert_fails(0, 8, ":1: this row looks like data");
    folder.write("weather.csv", format!("{covers}{WEATHER}"));
    assert_fails(0, 8, ":1: a series covers the time from its first row");
}

#[test]
fn a_task_waits_for_events_and_cannot_look_beyond_the_file() {
    let folder = Folder::new();
    let path =
        folder.write("passes.csv", format!("start,end\n{},{}\n{},{}", at(0), at(2), at(5), at(9)));
    declare(move |model| {
        let passes = model.csv_events::<()>("passes", &path)?;
        model.background("look", async move || -> Result<(), Failure> {
            assert_eq!((passes.current()[0].end, passes.upcoming()?.start), (at(2), at(5)));
            wait_until(passes.starting()).await;
            assert_eq!(date(), at(5));
            passes.upcoming()?;
            Ok(())
        });
        Ok(())
    });
    assert_fails(1, 8, "is needed for an event after 2031-03-04T05:00:00Z");
    assert_fails(-1, 8, "`covers,FIRST DATE,LAST DATE`");
}

fn source(valid_at: i64, (from, until): (i64, i64), events: &[(&str, &str, i64, f64)]) -> String {
    let events = events.iter().map(|(key, kind, start, rate)| {
        json!({
            "key": key, "event_type_name": kind, "start_time": at(*start).to_string(),
            "duration": "02:00:00", "attributes": {"station": "Goldstone", "rate": rate, "band": "X"},
        })
    });
    let period = json!({"start_time": at(from).to_string(), "end_time": at(until).to_string()});
    let source = json!({"key": "s", "valid_at": at(valid_at).to_string(), "period": period});
    format!("{:#}", json!({"source": source, "events": events.collect::<Vec<_>>()}))
}

#[test]
fn a_later_source_replaces_events_by_their_start_and_by_their_key() {
    let folder = Folder::new();
    let earlier =
        [("kept", "Pass", 3, 1.0), ("covered", "Pass", 7, 2.0), ("moved", "Pass", 10, 4.0)];
    let later = [("new", "Pass", 4, 8.0), ("moved", "Outage", 6, 16.0)];
    let paths = [
        folder.write("later.json", source(1, (4, 8), &later)),
        folder.write("earlier.json", source(0, (0, 12), &earlier)),
    ];
    declare_passes(move |model| Ok(model.external_events("passes", &paths, "Pass")?));
    let results = run(0, 12).unwrap();
    assert_eq!(
        values::<f64, _>(&results, "rate", [3, 4, 5, 6, 8, 10]),
        [1.0, 9.0, 8.0, 0.0, 0.0, 0.0]
    );
    assert_eq!(results.value("goldstone", 4.hours()), Ok(2));
    assert_fails(0, 13, "earlier.json: it covers");

    folder.write("earlier.json", source(0, (0, 8), &earlier));
    assert_fails(0, 8, "`moved` lies outside the source's period");

    let broken = source(0, (0, 12), &earlier).replace("\"rate\": 2.0", "\"rate\": \"fast\"");
    let line = broken.lines().position(|line| line.contains("fast")).unwrap();
    let opening =
        broken.lines().take(line).collect::<Vec<_>>().iter().rposition(|it| *it == "    {");
    folder.write("earlier.json", &broken);
    assert_fails(
        0,
        12,
        &format!("earlier.json:{}: in the attributes of `covered`", opening.unwrap() + 1),
    );
}

#[test]
fn a_dataset_that_one_run_writes_is_read_by_another() {
    let folder = Folder::new();
    let path = folder.0.path().join("dataset.json");
    declare_weather(folder.write("weather.csv", WEATHER));
    let first = run(0, 7).unwrap();
    first.write(ResultsFile::create(&path, Format::Dataset, first.plan()).unwrap()).unwrap();
    declare(move |model| {
        let dataset = model.external_dataset(&path)?;
        dataset.real::<f64>("flux", "flux")?;
        dataset.discrete::<Sky>("sky", "sky")?;
        Ok(())
    });
    let second = run(3, 7).unwrap();
    assert_eq!(values::<f64, _>(&second, "flux", [0, 1, 4]), [30.0, 40.0, 25.0]);
    assert_eq!(values::<Sky, _>(&second, "sky", [0, 4]), [Sky::Clear, Sky::Dusty]);
    assert_fails(3, 8, "dataset.json: it covers");
}

#[test]
fn a_gap_in_a_dataset_is_none_or_else_a_fault() {
    let folder = Folder::new();
    let hour = 3_600_000_000_u64;
    let segments = json!([{"duration": hour, "dynamics": true}, {"duration": 2 * hour}, {"duration": hour, "dynamics": false}]);
    let dataset = json!({"datasetStart": "2031-063T00:00:00", "profileSet": {"/lit": {"segments": segments}}});
    let path = folder.write("dataset.json", dataset);
    let same = path.clone();
    declare(move |model| {
        Ok(_ = model.external_dataset(&same)?.discrete::<Option<bool>>("lit", "/lit")?)
    });
    assert_eq!(
        values::<Option<bool>, _>(&run(0, 4).unwrap(), "lit", [0, 2, 4]),
        [Some(true), None, Some(false)]
    );
    declare(move |model| Ok(_ = model.external_dataset(&path)?.discrete::<bool>("lit", "/lit")?));
    assert!(run(0, 1).is_ok() && run(3, 4).is_ok());
    assert_fails(0, 4, "the gap that starts at 2031-03-04T01:00:00Z");
}
