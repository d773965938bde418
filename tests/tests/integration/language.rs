//! Dates, conditions over lists, activities without effects, published effects, and common mistakes.

use merlin_core::prelude::*;
use merlin_core::resources::{all, any};
use merlin_core::value::Value;
use merlin_runtime::Simulator;
use merlin_runtime::testing::Harness;
use proptest::{prop_assert_eq, proptest};

struct Plant {
    tanks: [Accumulator; 3],
    open: Register<bool>,
    load: Counter<u32>,
    charge: Integral,
}

#[mission_model]
impl Plant {
    fn new(model: &mut Builder) -> Self {
        let tanks = ["a", "b", "c"].map(|name| model.accumulator(name, 0.0));
        let (open, load) = (model.register("open", false), model.counter("load", 0));
        let charge = model.integral("charge", 0.0, 0.0);
        model.publish_effects("open", open);
        model.publish_effects("load", load);
        model.publish_effects("a", tanks[0]);
        model.publish_effects("charge", charge);
        Self { tanks, open, load, charge }
    }
}

fn at(text: &str) -> Timestamp {
    text.parse().unwrap()
}

#[test]
fn durations_move_dates() {
    Harness::<Plant>::new().start(at("2031-03-04T00:00:00Z")).run(async |_| {
        let mut later = date() + 1.hours();
        later -= 10.minutes();
        delay_until(later).await;
        assert_eq!(date() - 1.days(), at("2031-03-03T00:50:00Z"));
        assert_eq!(Duration::between(date(), at("2031-03-04T00:00:00Z")), -50.minutes());
    });
    let error = Harness::<Plant>::new()
        .try_run(async |_| date() + Duration::MAX)
        .err()
        .unwrap()
        .to_string();
    assert!(error.contains("within the years") && error.contains("language.rs"), "{error}");
}

#[test]
fn durations_are_constant_checked_and_standard() {
    const LENGTHS: [Duration; 5] = [
        Duration::from_days(1),
        Duration::from_hours(24),
        Duration::from_mins(1440),
        Duration::from_secs(86_400),
        Duration::from_millis(-86_400_000).abs(),
    ];
    assert_eq!(LENGTHS, [1.days(); 5]);
    assert_eq!(Duration::MAX.checked_mul(2), None);
    assert_eq!(Duration::MAX.checked_sub(-1.seconds()), None);
    assert_eq!((1.hours().checked_div(0), 1.hours().checked_div(4)), (None, Some(15.minutes())));
    assert_eq!(1.5.seconds().try_into(), Ok(std::time::Duration::from_millis(1500)));
    assert!(std::time::Duration::try_from(-Duration::MICROSECOND).is_err());
}

#[test]
fn a_date_is_a_default() {
    #[configuration]
    struct Config {
        #[parameter(default = "2020-060T01:00:00")]
        epoch: Timestamp,
    }
    assert_eq!(Config::default().epoch, at("2020-02-29T01:00:00Z"));
}

#[test]
fn a_default_that_panics_is_named() {
    struct Broken;
    #[mission_model]
    impl Broken {
        fn new(_: &mut Builder) -> Self {
            Self
        }
    }
    #[activity_type(no_effects_on = Broken)]
    struct Wait {
        #[parameter(default = f64::NAN.hours())]
        hold: Duration,
    }
    let error = Simulator::new::<Broken>().unwrap_err().to_string();
    for part in ["`Wait`, the default of `hold` panicked: a duration must be finite", "language.rs"]
    {
        assert!(error.contains(part), "{error}");
    }
}

#[test]
fn an_empty_list_has_all_and_not_any() {
    Harness::<Plant>::new().run(async |plant| {
        assert!(wait_at_most(1.seconds(), all([plant.open; 0])).await);
        assert!(!wait_at_most(1.seconds(), any([plant.open; 0])).await);
    });
}

proptest! {
    #![proptest_config(proptest::test_runner::Config {
        cases: 64,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..Default::default()
    })]

    #[test]
    fn lists_wake_when_operators_do(rates in [-1..4, -1..4, -1..4], lows in [-3..9, -3..9, -3..9], form in 0..4) {
        let wake = |is_list| {
            let results = Harness::<Plant>::new().run(async move |plant| {
                let [a, b, c] = [0, 1, 2].map(|index| {
                    plant.tanks[index].add_rate(f64::from(rates[index]));
                    plant.tanks[index].between(f64::from(lows[index]), f64::from(lows[index] + 4))
                });
                let condition: Box<dyn Condition> = match (form, is_list) {
                    (0, true) => Box::new(any([a, b, c])),
                    (0, false) => Box::new(a | b | c),
                    (1, true) => Box::new(all([a, b, c])),
                    (1, false) => Box::new(a & b & c),
                    (2, true) => Box::new(!any([a, b, c])),
                    (2, false) => Box::new(!(a | b | c)),
                    (_, true) => Box::new(!all([a, b, c])),
                    (_, false) => Box::new(!(a & b & c)),
                };
                wait_at_most(1.minutes(), condition).await;
                plant.open.set(true);
            });
            results.events().last().unwrap().time()
        };
        prop_assert_eq!(wake(true), wake(false));
    }
}

#[activity_type(no_effects_on = Plant)]
struct Marker;

#[activity_type(no_effects_on = Plant, duration = self.length)]
struct Blackout {
    #[parameter]
    length: Duration,
}

#[test]
fn an_activity_without_effects_lasts_as_long_as_it_declares() {
    let results = Harness::<Plant>::new().run(async |_| {
        call(Marker).await;
        assert_eq!(now(), Duration::ZERO);
        call(Blackout { length: 2.hours() }).await;
        assert_eq!(now(), 2.hours());
    });
    assert_eq!(results.activities::<Marker>().count(), 1);
}

#[test]
fn effects_are_published() {
    let results = Harness::<Plant>::new().run(async |plant| {
        plant.open.set(true);
        plant.open.toggle();
        plant.load.using(3, plant.tanks[0].add_over(4.0, 2.seconds())).await;
        plant.charge.subtract(1.5);
    });
    let events = results.events().map(|it| format!("{} {}", it.topic(), Value::of(it.value())));
    assert_eq!(
        events.collect::<Vec<_>>(),
        [
            r#"open {"kind":"set","set":true}"#,
            r#"open {"kind":"toggle","set":null}"#,
            r#"load {"kind":"add","add":3,"subtract":null}"#,
            r#"a {"volume":0.0,"rate":2.0}"#,
            r#"a {"volume":0.0,"rate":-2.0}"#,
            r#"load {"kind":"subtract","add":null,"subtract":3}"#,
            "charge -1.5",
        ]
    );
}

/// Runs a task that makes a mistake on the line of the macro's call.
macro_rules! assert_blamed {
    ($advice:literal, $task:expr) => {
        let error = Harness::<Plant>::new().try_run($task).err().unwrap().to_string();
        let (_, culprit) = error.split_once("\n  in ").unwrap();
        assert!(error.contains($advice), "{error}");
        assert!(culprit.contains(&format!(", at {}:{}:", file!(), line!())), "{error}");
    };
}

#[test]
#[rustfmt::skip]
fn deriving_in_a_task_names_the_line() {
    assert_blamed!("keep its handle", async |plant| { _ = plant.load + 1; });
    assert_blamed!("keep its handle", async |plant| { _ = 2.0 * plant.charge; });
    assert_blamed!("keep its handle", async |plant| { _ = plant.open.map(|open| !open); });
    assert_blamed!("keep its handle", async |plant| { _ = Real::sum(plant.tanks); });
    assert_blamed!("keep its handle", async |plant| { _ = Discrete::when(plant.open); });
    assert_blamed!("keep its handle", async |plant| { _ = plant.charge.max(plant.tanks[0]); });
}

#[test]
#[rustfmt::skip]
fn a_foreign_future_names_the_last_known_line() {
    let foreign = std::future::pending::<()>;
    assert_blamed!("await only", async move |plant| { plant.load.add(1); foreign().await });
    assert_blamed!("await only", async move |_| { delay(1.hours()).await; foreign().await });
    assert_blamed!("await only", async move |_| { delay_until(1.hours()).await; foreign().await });
    assert_blamed!("await only", async move |plant| { wait_until(!plant.open).await; foreign().await });
    assert_blamed!("await only", async move |_| { call(Marker).await; foreign().await });
    assert_blamed!("await only", async move |plant| { timeout(1.hours(), plant.load.using(1, foreign())).await; });
}
