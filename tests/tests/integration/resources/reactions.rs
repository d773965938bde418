//! Reactions, feedback, timeouts and logs.

use merlin_core::resources::Polynomial;
use merlin_core::value::Value;

use super::*;

#[test]
fn every_keeps_to_its_grid() {
    let starts = |work: i64| {
        let results = run(45.seconds(), move |model| {
            let count = model.counter("count", 0);
            model.every("tick", 10.seconds(), async move || {
                count.add(1);
                delay(work.seconds()).await;
            });
            async || {}
        });
        steps::<i32>(&results, "count")[1..].iter().map(|(start, _)| *start).collect::<Vec<_>>()
    };
    for work in [0, 3, 10] {
        assert_eq!(starts(work), [10.0, 20.0, 30.0, 40.0]);
    }
    assert_eq!(starts(11), [10.0, 30.0]);
    assert_eq!(starts(20), [10.0, 30.0]);
    fails("the period of `tick` must be above zero", |model| {
        model.every("tick", Duration::ZERO, async || {});
        async || {}
    });
}

#[test]
fn whenever_acts_each_time_its_condition_holds() {
    let results = run(10.seconds(), |model| {
        let tank = model.accumulator("tank", 0.0);
        model.whenever("dump", tank.at_least(4.0), async move || tank.subtract(4.0));
        async move || tank.add_rate(1.0)
    });
    assert_eq!(lines(&results, "tank"), [(0.0, 0.0, 1.0), (4.0, 0.0, 1.0), (8.0, 0.0, 1.0)]);
}

#[test]
fn an_error_in_a_reaction_halts_the_run() {
    fails("jammed\n  in daemon `wheel`", |model| {
        model.every("wheel", 1.seconds(), async || Err::<(), _>("jammed"));
        async || {}
    });
}

#[test]
fn on_change_sees_changes_and_on_effect_sees_all_effects() {
    let results = run(10.seconds(), |model| {
        let (mode, seen, effects) =
            (model.register("mode", 1), model.register("seen", 0), model.counter("effects", 0));
        model.on_change("watch", mode, async move |mode| {
            seen.set(mode);
            delay(1.5.seconds()).await;
        });
        model.on_effect("count", mode, async move || effects.add(1));
        async move || {
            for value in [1, 2, 3] {
                delay(1.seconds()).await;
                mode.set(value);
            }
        }
    });
    assert_eq!(steps::<i32>(&results, "seen"), [(0.0, 0), (2.0, 2), (3.5, 3)]);
    assert_eq!(steps::<i32>(&results, "effects"), [(0.0, 0), (1.0, 1), (2.0, 2), (3.0, 3)]);
}

#[test]
fn forwarding_closes_a_loop() {
    let results = run(12.seconds(), |model| {
        let heating = model.register("heating", false);
        let temperature: Integral =
            model.integral("temperature", 2.0, Discrete::choose(heating, 1.0, -1.0));
        let wanted = temperature.at_most(0.0) | (heating & temperature.below(4.0));
        model.forward("thermostat", Discrete::when(wanted), heating);
        async || {}
    });
    assert_eq!(
        steps::<bool>(&results, "heating"),
        [(0.0, false), (2.0, true), (6.0, false), (10.0, true)]
    );
}

#[test]
fn a_loop_that_does_not_settle_is_a_fault() {
    fails("the feedback loop `ring` does not settle", |model| {
        let on = model.register("on", false);
        model.forward("ring", on.map(|on| !on), on);
        async || {}
    });
    fails("depends on the integral itself", |model| {
        let guess = model.register("guess", Polynomial::constant(0.0));
        let heat: Integral = model.integral("heat", 1.0, Real::<f64>::following(guess) * -0.001);
        model.forward("decay", heat.course(), guess);
        async || {}
    });
}

#[test]
fn a_wait_with_a_timeout_says_whether_the_condition_held() {
    run(1.minutes(), |_| {
        let time = line(0.0, 1.0);
        async move || {
            for (timeout, level, held, ends) in [
                (5, 2.0, true, 2),
                (3, 50.0, false, 5),
                (4, 9.0, true, 9),
                (0, 1.0, true, 9),
                (0, 10.0, false, 9),
            ] {
                assert_eq!(
                    (wait_at_most(timeout.seconds(), time.at_least(level)).await, now()),
                    (held, ends.seconds())
                );
            }
            assert!(wait_at_most(Duration::MAX, time.at_least(20.0)).await);
        }
    });
}

#[activity_type]
struct Complain;

thread_local!(static LOG: Cell<Option<Log>> = const { Cell::new(None) });

#[effect_model]
impl Complain {
    fn run(&self, _: &Bench) {
        LOG.get().expect("the test has made a log").warning(format_args!("{} is too hot", 7));
    }
}

#[test]
fn log_messages_are_events_with_a_time_and_an_activity() {
    let results = run(1.minutes(), |model| {
        LOG.set(Some(model.log("log")));
        async || defer(3.seconds(), Complain)
    });
    let event = results.events().find(|event| event.topic() == "log").unwrap();
    assert_eq!((event.time(), event.span().unwrap().activity_type()), (3.seconds(), "Complain"));
    let entry = Value::of(event.value());
    assert_eq!(
        ["level", "message"].map(|field| entry.get(field).and_then(Value::as_str)),
        [Some("WARNING"), Some("7 is too hot")]
    );
}
