//! The resource library, on models that each test declares for itself.

mod bands;
mod cells;
mod crossings;
mod deadlocks;
mod derivation;
mod freshness;
mod functions;
mod integrals;
mod reactions;
mod resuming;
mod rounding;
mod sharing;
#[cfg(feature = "uom")]
mod units;

use std::cell::Cell;
use std::rc::Rc;

use merlin_core::prelude::*;
use merlin_core::protocol::Linear;
use merlin_core::value::ValueMapper;
use merlin_runtime::plan::Plan;
use merlin_runtime::{Error, Results, Simulation};
use proptest::test_runner::{Config, RngSeed};

type Declaration = Box<dyn FnOnce(&mut Builder)>;

thread_local!(static DECLARATION: Cell<Option<Declaration>> = const { Cell::new(None) });

/// A model that holds whatever the running test declares.
struct Bench;

#[mission_model]
impl Bench {
    fn new(model: &mut Builder) -> Self {
        DECLARATION.take().expect("the test has declared a model")(model);
        Self
    }
}

fn try_run<S: AsyncFn() + 'static>(
    horizon: Duration,
    declare: impl FnOnce(&mut Builder) -> S + 'static,
) -> Result<Results, Error> {
    let ended = Rc::new(Cell::new(false));
    let flag = ended.clone();
    DECLARATION.set(Some(Box::new(|model| {
        let script = declare(model);
        model.background("script", async move || {
            script().await;
            flag.set(true);
        });
    })));
    let results = Simulation::new::<Bench>(&Plan::new(Timestamp::UNIX_EPOCH, horizon))?.run()?;
    assert!(ended.get(), "the script is still waiting");
    Ok(results)
}

/// Declares a model, and runs the script that `declare` returns, which must end.
fn run<S: AsyncFn() + 'static>(
    horizon: Duration,
    declare: impl FnOnce(&mut Builder) -> S + 'static,
) -> Results {
    try_run(horizon, declare).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn fails<S: AsyncFn() + 'static>(
    expected: &str,
    declare: impl FnOnce(&mut Builder) -> S + 'static,
) {
    let message = try_run(1.hours(), declare).expect_err("the run should fail").to_string();
    assert!(message.contains(expected), "{message}");
}

fn concurrently(work: impl Future<Output = ()> + 'static) {
    spawn_task(async move |_: &Bench| work.await);
}

/// Waits until the effects of concurrent tasks can be seen.
async fn next_round() {
    delay(Duration::ZERO).await;
}

/// A value that starts at `initial` and changes by `rate` each second.
fn line(initial: f64, rate: f64) -> Real {
    Real::following(merlin_core::resources::Polynomial::line(Duration::ZERO, initial, rate))
}

/// The start of each segment in seconds, and its content.
fn steps<T: ValueMapper>(results: &Results, name: &str) -> Vec<(f64, T)> {
    let segments =
        results.profile(name).expect("it is recorded").typed::<T>().expect("it holds this type");
    segments.iter().map(|(start, value)| (start.as_secs_f64(), value.clone())).collect()
}

/// The start, initial value and rate of each segment.
fn lines(results: &Results, name: &str) -> Vec<(f64, f64, f64)> {
    steps::<Linear>(results, name)
        .into_iter()
        .map(|(start, line)| (start, line.initial, line.rate))
        .collect()
}

fn recorded(results: &Results, name: &str, time: Duration) -> f64 {
    results
        .profile(name)
        .and_then(|profile| profile.at(time)?.as_f64())
        .expect("it is a recorded number")
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() }
}
