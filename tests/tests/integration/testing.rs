//! The test harness, typed plans and typed results.

use merlin_core::prelude::*;
use merlin_runtime::plan::{Anchor, Plan};
use merlin_runtime::testing::{Harness, PlanBuilder};
use merlin_runtime::{Error, FaultKind, validate};
use merlin_test_thermal::{Heater, HeaterConfig, Warm};

struct Clock {
    ticks: Counter<u32>,
}

#[mission_model]
impl Clock {
    fn new(model: &mut Builder) -> Self {
        let ticks = model.counter("ticks", 0);
        model.background("tick", async move || {
            while now() < 1.minutes() {
                ticks.add(1);
                delay(1.seconds()).await;
            }
            Err::<(), _>("worn out")
        });
        Self { ticks }
    }
}

#[activity_type(duration = self.claimed)]
struct Exact {
    #[parameter]
    claimed: Duration,
}

#[effect_model]
impl Exact {
    fn run(&self, _: &Clock) {
        spawn(Bounded { lasts: 2.seconds() });
    }
}

#[activity_type(max_duration = 3.seconds())]
struct Bounded {
    #[parameter]
    lasts: Duration,
}

#[effect_model]
impl Bounded {
    async fn run(&self, _: &Clock) {
        delay(self.lasts).await;
    }
}

#[test]
fn a_test_asserts_mid_run_and_lasts_as_long_as_its_children() {
    let harness = Harness::<Heater>::new().configuration(HeaterConfig { watts: 5 });
    let results = harness.run(async |heater| {
        spawn(Warm::with_defaults(1.hours()));
        delay(1.minutes()).await;
        assert_eq!(heater.load.get(), 5);
    });
    assert_eq!(results.window(), Duration::ZERO..=1.hours());
    assert_eq!(results.value("load", 1.hours()), Ok(0));
}

#[test]
fn a_test_starts_after_the_daemons_and_stops_them_when_it_ends() {
    let start = Timestamp::from_second(86_400).unwrap();
    let results = Harness::<Clock>::new().start(start).run(async move |clock| {
        assert_eq!((clock.ticks.get(), date()), (1, start));
        wait_until(clock.ticks.at_least(5)).await;
    });
    assert_eq!(*results.window().end(), 4.seconds());
}

#[test]
#[should_panic(expected = "too cold")]
fn a_failed_assertion_fails_the_test() {
    Harness::<Heater>::new().run(async |heater| assert!(heater.load.get() > 0, "too cold"));
}

#[test]
#[should_panic(expected = "the test waits for ever")]
fn a_test_that_can_never_end_fails() {
    Harness::<Heater>::new().run(async |heater| wait_until(heater.load.at_least(1)).await);
}

#[test]
#[should_panic(expected = "the test has not ended within")]
fn a_test_that_outlasts_its_limit_fails() {
    Harness::<Clock>::new().within(9.seconds()).run(async |_| delay(10.seconds()).await);
}

fn fault_of(activity: impl ActivityActions + 'static) -> Option<FaultKind> {
    match Harness::<Clock>::new().try_run(async |_| spawn(activity)) {
        Ok(_) => None,
        Err(Error::Fault(fault)) => Some(fault.kind),
        Err(other) => panic!("{other}"),
    }
}

#[test]
fn declared_durations_are_checked_against_the_whole_span() {
    assert_eq!(fault_of(Exact { claimed: 2.seconds() }), None);
    assert_eq!(fault_of(Exact { claimed: 1.seconds() }), Some(FaultKind::Duration));
    assert_eq!(fault_of(Exact { claimed: 3.seconds() }), Some(FaultKind::Duration));
    assert_eq!(fault_of(Bounded { lasts: 3.seconds() }), None);
    assert_eq!(fault_of(Bounded { lasts: 4.seconds() }), Some(FaultKind::Duration));
}

fn two_warmings() -> PlanBuilder<Heater> {
    let mut plan = PlanBuilder::new(Timestamp::UNIX_EPOCH, 1.hours());
    plan.configuration(HeaterConfig { watts: 2 });
    let first = plan.add(1.minutes(), Warm::with_defaults(10.seconds())).id();
    plan.add(5.seconds(), Warm::with_defaults(2.days())).anchored(Anchor::EndOf(first));
    plan
}

#[test]
fn results_come_back_in_the_models_types() {
    let results = two_warmings().simulate().unwrap();
    let runs: Vec<_> = results.activities::<Warm>().collect();
    assert_eq!(runs[0].attributes.unwrap().energy, 20.0);
    assert_eq!((runs[1].span.start(), runs[1].arguments.hold), (75.seconds(), 2.days()));
    assert_eq!(runs[1].attributes, None);
    assert_eq!(results.activities::<Exact>().count(), 0);
}

#[test]
fn a_query_that_has_no_answer_says_why() {
    let results = two_warmings().simulate().unwrap();
    let why = |name, time| results.value::<bool>(name, time).unwrap_err().to_string();
    assert_eq!(why("laod", 0.hours()), "unknown resource `laod`; did you mean `load`?");
    assert_eq!(why("load", 0.hours()), "`load`: expected true or false, found 0");
    assert!(why("load", 2.hours()).starts_with("the results hold no value at"));
}

#[test]
fn a_typed_plan_is_an_ordinary_plan() {
    let mut json = Vec::new();
    two_warmings().plan().write_json(&mut json).unwrap();
    let plan = Plan::from_json(str::from_utf8(&json).unwrap()).unwrap();
    assert_eq!(&plan, two_warmings().plan());
    let problems = validate::<Heater>(&plan).unwrap();
    assert_eq!((problems.len(), problems[0].directive), (1, Some(2)));
}
