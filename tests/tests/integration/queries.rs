//! Asking results for profiles, windows and spans outside a constraint.

mod curves;
mod definitions;
mod files;
mod steps;

use merlin_core::constraints::Interval;
use merlin_core::prelude::*;
use merlin_core::value::Value;
use merlin_runtime::Results;
use merlin_runtime::results::ValueError;
use merlin_runtime::testing::PlanBuilder;

#[auto_value_mapper]
enum Door {
    Shut,
    Open,
}

struct Lock {
    level: Accumulator,
    door: Register<Door>,
    boats: Counter<i64>,
    wait: Register<Option<Duration>>,
    open_for: Stopwatch,
}

#[mission_model]
impl Lock {
    fn new(model: &mut Builder) -> Self {
        let boats = model.counter("boats", 0);
        model.record("vessels", boats);
        Self {
            level: model.accumulator("level", 1.0),
            door: model.register("door", Door::Shut),
            boats,
            wait: model.register("wait", None),
            open_for: model.stopwatch("open_for"),
        }
    }
}

#[activity_type]
struct Fill;

#[effect_model]
impl Fill {
    async fn run(&self, lock: &Lock) {
        lock.level.flowing(0.5, delay(10.seconds())).await;
    }
}

#[activity_type]
struct Pass;

#[effect_model]
impl Pass {
    async fn run(&self, lock: &Lock) {
        lock.boats.add(1);
        call(Fill).await;
        lock.door.set(Door::Open);
        lock.wait.set(Some(10.seconds()));
        lock.open_for.start();
        call(Fill).await;
        lock.door.set(Door::Shut);
    }
}

#[constraint]
fn no_boats(lock: &Lock, run: &Run) -> Windows {
    run.discrete(lock.boats).is(0)
}

fn plan() -> PlanBuilder<Lock> {
    let mut plan = PlanBuilder::new(Timestamp::UNIX_EPOCH, 100.seconds());
    plan.add(50.seconds(), Pass);
    plan.add(10.seconds(), Pass);
    plan
}

fn results() -> Results {
    plan().simulate().unwrap()
}

fn seconds(start: i64, end: i64) -> Interval {
    (start.seconds()..end.seconds()).into()
}

#[test]
fn a_profile_by_name_gives_windows_extremes_and_an_integral() {
    let results = results();
    let level = results.real("level").unwrap();
    let (min, max) = (level.min().unwrap(), level.max().unwrap());
    assert_eq!((min.value, min.time), (1.0, Duration::ZERO));
    assert_eq!((max.value, max.time), (21.0, 70.seconds()));
    assert_eq!(level.during(seconds(10, 30)).integral(), Some(120.0));
    assert!(level.below(6.0).iter().eq([seconds(0, 20)]));
    assert_eq!(results.real("boats").unwrap().integral(), Some(140.0));

    let door = results.discrete::<Door>("door").unwrap();
    assert!(door.is(Door::Open).iter().eq([seconds(20, 30), seconds(60, 70)]));
    let untyped = results.discrete::<Value>("door").unwrap();
    assert_eq!(untyped.is(Value::of(&Door::Open)).total(), 20.seconds());
}

#[test]
fn an_absent_number_is_unknown_and_never_zero() {
    let wait = results().real("wait").unwrap();
    assert_eq!([5, 25].map(|time: i64| wait.at(time.seconds())), [None, Some(10.0)]);
    assert_eq!(wait.min().unwrap().value, 10.0);
    assert_eq!(wait.integral(), None);
    assert_eq!(wait.during(seconds(20, 30)).integral(), Some(100.0));
    assert!(wait.rate().at_most(1.0).unknown().eq([seconds(0, 20)]));
    assert_eq!(wait.at_most(60.0).total(), 80.seconds());
}

#[test]
fn a_moving_duration_is_read_as_one() {
    let results = results();
    assert_eq!(results.value::<Duration>("open_for", 25.seconds()), Ok(5.seconds()));
    assert_eq!(results.value::<f64>("open_for", 25.seconds()), Ok(5.0));
}

#[test]
fn a_question_of_the_wrong_kind_is_refused() {
    let results = results();
    assert!(results.real("levl").unwrap_err().to_string().contains("did you mean `level`"));
    assert!(matches!(results.real("door"), Err(ValueError::Decode(_))));
    assert!(matches!(results.discrete::<f64>("level"), Err(ValueError::Decode(_))));
    assert!(matches!(results.discrete::<bool>("door"), Err(ValueError::Decode(_))));
}

#[test]
fn a_query_takes_the_handles_of_the_model_on_any_thread() {
    let results = results();
    let ask = move || {
        results.query(|lock: &Lock, run: &Run| {
            let filling = run.activities::<Fill>().windows();
            let shut = run.discrete(lock.door).is(Door::Shut);
            ((filling & shut).total(), run.real(lock.open_for).max().unwrap().value)
        })
    };
    assert_eq!(std::thread::spawn(ask).join().unwrap(), Ok((20.seconds(), 80.seconds())));
}

#[test]
fn a_query_gives_no_total_of_time_that_lacks_data() {
    let total =
        results().query(|_: &Lock, _: &Run| Windows::new(seconds(0, 40), [seconds(0, 5)]).total());
    assert_eq!(total, Err(ValueError::LacksData(vec![(40.seconds()..=100.seconds()).into()])));
}

#[test]
fn spans_are_found_by_directive_type_and_parent() {
    let results = results();
    let late = results.span_of_directive(1).unwrap();
    let starts: Vec<_> = late.children().map(|child| child.start()).collect();
    assert_eq!(starts, [50.seconds(), 60.seconds()]);
    assert!(late.children().all(|child| child.children().len() == 0));
    let roots: Vec<_> = results.spans_of_type("Fill").map(|span| span.root_directive()).collect();
    assert_eq!(roots, [2, 2, 1, 1].map(Some));
    assert!(results.span_of_directive(3).is_none() && results.spans_of_type("Sink").len() == 0);
}

#[test]
fn a_node_that_is_recorded_twice_goes_by_its_first_name() {
    let results = results();
    assert!(results.check().to_string().contains("boats is 1 at"), "{}", results.check());

    struct Gauge;

    #[mission_model]
    impl Gauge {
        fn new(model: &mut Builder) -> Self {
            let reading = model.register("reading", 0.0);
            model.record("alias", reading);
            model.background("spoil", async move || reading.set(f64::NAN));
            Self
        }
    }
    let fault = PlanBuilder::<Gauge>::new(Timestamp::UNIX_EPOCH, 1.hours()).simulate().unwrap_err();
    assert!(fault.to_string().contains("`reading`"), "{fault}");
}
