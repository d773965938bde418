//! What halts a run, and what the fault then says.

use std::cell::Cell;

use merlin_core::prelude::*;
use merlin_core::value::Value;
use merlin_runtime::plan::{Directive, Plan};
use merlin_runtime::{Error, Fault, FaultKind, Results, Simulation};

struct Bench {
    mode: Register<u8>,
    load: Counter<f64>,
    divisor: Register<f64>,
}

#[mission_model]
impl Bench {
    fn new(model: &mut Builder) -> Self {
        let divisor = model.register("divisor", 1.0);
        model.record("quotient", divisor.map(|divisor| 1.0 / divisor));
        Self { mode: model.register("mode", 0), load: model.counter("load", 0.0), divisor }
    }
}

thread_local! {
    static KEPT: Cell<Option<Register<u8>>> = const { Cell::new(None) };
}

#[auto_value_mapper]
enum Do {
    SetOne,
    SetTwo,
    Panic,
    Fail,
    Nest,
    DivideByZero,
    ReturnNan,
    GoBackInTime,
    AwaitForeign,
    Ping,
    Pong,
    Fractions,
    KeepHandle,
    UseKeptHandle,
    Derive,
    HoldGuard,
    HoldReadingGuard,
}

#[activity_type]
struct Act {
    #[parameter]
    what: Do,
}

struct Guard(Counter<f64>);

impl Drop for Guard {
    fn drop(&mut self) {
        self.0.add(1.0);
    }
}

struct ReadingGuard;

impl Drop for ReadingGuard {
    fn drop(&mut self) {
        now();
    }
}

#[effect_model]
impl Act {
    async fn run(&self, bench: &Bench) -> Result<f64, String> {
        match self.what {
            Do::SetOne => bench.mode.set(1),
            Do::SetTwo => bench.mode.set(2),
            Do::Panic => panic!("the valve is stuck"),
            Do::Fail => return Err("the tank is empty".into()),
            Do::Nest => defer(1.seconds(), Self { what: Do::Fail }),
            Do::DivideByZero => bench.divisor.set(0.0),
            Do::ReturnNan => return Ok(f64::NAN),
            Do::GoBackInTime => delay(-1.seconds()).await,
            Do::AwaitForeign => std::future::pending().await,
            Do::Ping | Do::Pong => loop {
                let turn = u8::from(self.what == Do::Pong);
                wait_until(bench.mode.is(turn)).await;
                bench.mode.set(1 - turn);
                // Each start counts for many steps, so the limit comes quickly even unoptimised.
                (0..20).for_each(|_| spawn(Idle));
            },
            Do::Fractions => {
                for amount in [0.1, 0.2, -0.1, -0.2] {
                    bench.load.add(amount);
                    delay(1.seconds()).await;
                }
            }
            Do::KeepHandle => KEPT.set(Some(bench.mode)),
            Do::UseKeptHandle => KEPT.get().unwrap().set(1),
            Do::Derive => _ = bench.load + bench.load,
            Do::HoldReadingGuard => {
                let _guard = ReadingGuard;
                delay(1.days()).await;
            }
            Do::HoldGuard => {
                let _guards = [Guard(bench.load), Guard(bench.load)];
                delay(1.days()).await;
            }
        }
        Ok(0.0)
    }
}

#[activity_type]
struct Idle;

#[effect_model]
impl Idle {
    fn run(&self, _: &Bench) {}
}

/// Each is a directive at five seconds.
fn simulation(all: &[Do]) -> Simulation {
    let mut plan = Plan::new(Timestamp::UNIX_EPOCH, 1.minutes());
    for (id, &what) in (1..).zip(all) {
        let mut directive = Directive::new(id, "Act", 5.seconds());
        directive.arguments = Value::of(&Act { what });
        plan.directives.push(directive);
    }
    Simulation::new::<Bench>(&plan).unwrap()
}

fn fault(all: &[Do]) -> Fault {
    match simulation(all).run() {
        Err(Error::Fault(fault)) => *fault,
        other => panic!("expected a fault, not {other:?}"),
    }
}

fn last(results: &Results, resource: &str) -> Value {
    results.profile(resource).unwrap().at(*results.window().end()).unwrap()
}

fn directives(fault: &Fault) -> Vec<i64> {
    let mut ids: Vec<_> = fault.culprits.iter().filter_map(|culprit| culprit.directive).collect();
    ids.sort_unstable();
    ids.dedup();
    ids
}

#[test]
fn concurrent_writes_of_different_values_name_the_resource_the_time_and_the_writers() {
    let fault = fault(&[Do::SetOne, Do::Fractions, Do::SetTwo]);
    assert_eq!((fault.kind, fault.time), (FaultKind::Effect, 5.seconds()));
    assert_eq!(fault.resource.as_deref(), Some("mode"));
    assert_eq!(directives(&fault), [1, 3]);
    let lines: Vec<_> =
        fault.culprits.iter().map(|culprit| culprit.source.as_ref().unwrap().line).collect();
    assert_eq!(lines[0] + 1, lines[1]);
}

#[test]
fn concurrent_writes_of_one_value_agree() {
    assert_eq!(last(&simulation(&[Do::SetTwo, Do::SetTwo]).run().unwrap(), "mode"), Value::Int(2));
}

#[test]
fn a_panic_names_its_line() {
    let fault = fault(&[Do::Panic]);
    assert_eq!((fault.kind, &*fault.message), (FaultKind::Panic, "the valve is stuck"));
    assert_eq!(fault.source.unwrap().file, file!());
}

#[test]
fn an_error_names_the_time_the_directive_and_the_chain_of_activities() {
    assert_eq!(
        fault(&[Do::SetOne, Do::Nest]).to_string(),
        "the simulation halted at 00:00:06.000000 (1970-01-01T00:00:06Z): the tank is empty\n  in directive 2: Act > Act"
    );
}

#[test]
fn the_results_so_far_survive_a_fault() {
    let results = simulation(&[Do::SetOne, Do::Nest]).run_partial().unwrap();
    assert!(!results.is_complete());
    assert_eq!(results.window(), Duration::ZERO..=6.seconds());
    assert_eq!(last(&results, "mode"), Value::Int(1));
    assert_eq!(
        results.spans().map(|span| span.end()).collect::<Vec<_>>(),
        [Some(5.seconds()), None, None]
    );
}

#[test]
fn nothing_that_is_not_finite_is_recorded() {
    let derived = fault(&[Do::DivideByZero]);
    assert_eq!(
        (derived.kind, derived.resource.as_deref()),
        (FaultKind::NotFinite, Some("quotient"))
    );
    let returned = fault(&[Do::ReturnNan]);
    assert_eq!((returned.kind, directives(&returned)), (FaultKind::NotFinite, vec![1]));
}

#[test]
fn a_negative_delay_is_blamed_on_its_line() {
    let fault = fault(&[Do::GoBackInTime]);
    assert!(fault.message.contains("negative"), "{fault}");
    assert_eq!(fault.source.unwrap().file, file!());
}

#[test]
fn a_foreign_future_is_a_fault_and_not_a_hang() {
    assert!(fault(&[Do::AwaitForeign]).message.contains("not part of the simulation"));
}

#[test]
fn tasks_that_keep_waking_each_other_are_named() {
    let results = simulation(&[Do::Ping, Do::Fractions, Do::Pong]).run_partial().unwrap();
    assert!((20..1000).contains(&results.spans().len()));
    let fault = results.fault().unwrap().clone();
    assert_eq!(
        (fault.kind, fault.time, directives(&fault)),
        (FaultKind::Livelock, 5.seconds(), vec![1, 3])
    );
}

#[test]
fn what_is_added_and_then_removed_leaves_exactly_zero() {
    assert_eq!(last(&simulation(&[Do::Fractions]).run().unwrap(), "load"), Value::Real(0.0));
}

#[test]
fn a_handle_works_only_in_its_own_simulation() {
    simulation(&[Do::KeepHandle]).run().unwrap();
    assert!(fault(&[Do::UseKeptHandle]).message.contains("another simulation"));
    let outside = std::panic::catch_unwind(|| KEPT.get().unwrap().get()).unwrap_err();
    assert!(outside.downcast_ref::<&str>().unwrap().contains("only in a running task"));
}

#[test]
fn deriving_a_resource_in_a_task_says_what_to_do_instead() {
    assert!(fault(&[Do::Derive]).message.contains("get()"));
}

#[test]
fn the_guards_of_an_unfinished_task_have_no_effect() {
    assert_eq!(
        last(
            &simulation(&[Do::HoldGuard, Do::HoldReadingGuard, Do::HoldReadingGuard])
                .run()
                .unwrap(),
            "load"
        ),
        Value::Real(0.0)
    );
}

#[test]
fn a_run_cannot_stop_before_it_starts() {
    let plan = Plan::new("2031-03-04T00:00:00Z".parse().unwrap(), 1.hours());
    let error = Simulation::new::<Bench>(&plan).unwrap().until(-1.seconds()).run().unwrap_err();
    assert!(matches!(error, Error::Plan(_)), "{error}");
    assert!(error.to_string().contains("before it starts"), "{error}");
}
