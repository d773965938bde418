//! Files that a model reads, through the library.

mod events;
mod loading;
mod past_events;
mod plandev;
mod series;

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

use merlin_core::activity::Failure;
use merlin_core::clock::ElapsedClock;
use merlin_core::data::Event;
use merlin_core::prelude::*;
use merlin_core::time::parse_timestamp;
use merlin_core::value::ValueMapper;
use merlin_runtime::plan::Plan;
use merlin_runtime::{Error, Results, Simulation};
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
