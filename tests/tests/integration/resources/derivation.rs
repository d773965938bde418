//! Operators, closures, delays and samplers, and how their results are recorded.

use merlin_core::resources::Polynomial;

use super::*;

#[test]
fn operators_take_numbers_and_any_handle_on_either_side() {
    run(1.minutes(), |model| {
        let (load, gain, count) = (
            model.counter("load", 6.0),
            model.register("gain", 2.0),
            model.counter("count", 7_i32),
        );
        let tank = model.accumulator("tank", 1.0);
        let steps = [
            10.0 - load,
            load * gain,
            load / gain + 1.0,
            -load,
            12.0 / load,
            load.min(gain),
            load.clamp(7.0, 9.0),
        ];
        let whole = 3 * count - count / 2;
        let reals = [
            load - tank,
            tank * tank,
            2.0 * tank / gain,
            -tank + load,
            (tank * tank).derivative(),
            Real::sum([tank, tank]),
        ];
        async move || {
            tank.add_rate(1.0);
            delay(2.seconds()).await;
            assert_eq!(steps.map(Discrete::get), [4.0, 12.0, 4.0, -6.0, 2.0, 2.0, 7.0]);
            assert_eq!(whole.get(), 18);
            assert_eq!(reals.map(Real::get), [3.0, 9.0, 3.0, 3.0, 6.0, 6.0]);
        }
    });
}

#[test]
fn closures_see_several_inputs_and_a_task_sees_its_own_effects_in_them() {
    run(1.seconds(), |model| {
        let (on, name) =
            (model.register("on", false), model.register("name", String::from("radar")));
        let status = (on, name, 3).map(|(on, name, code)| format!("{name} {on} {code}"));
        let any = Discrete::list([on, on]).map(|flags| flags.contains(&true));
        async move || {
            concurrently(async move { assert_eq!(status.get(), "radar false 3") });
            on.set(true);
            assert_eq!((status.get().as_str(), any.get()), ("radar true 3", true));
        }
    });
}

#[test]
fn a_shared_input_is_computed_once_per_change() {
    let evaluations = Rc::new(Cell::new(0));
    let counted = evaluations.clone();
    let results = run(1.minutes(), |model| {
        let source = model.counter("source", 0.0);
        let mut top = source.map(move |value| {
            counted.set(counted.get() + 1);
            value
        });
        for _ in 0..60 {
            top = top * 0.5 + top * 0.5;
        }
        model.record("top", top);
        async move || {
            for _ in 0..10 {
                delay(1.seconds()).await;
                source.add(1.0);
            }
        }
    });
    assert_eq!((evaluations.get(), recorded(&results, "top", 1.minutes())), (11, 10.0));
}

#[test]
fn deriving_in_a_task_says_what_to_do() {
    fails("read them with `get()`", |model| {
        let load = model.counter("load", 0.0);
        async move || _ = load + 1.0
    });
}

#[test]
fn choices_and_extremes_switch_by_themselves() {
    let results = run(1.minutes(), |model| {
        let time = line(0.0, 1.0);
        model.record("mode", Discrete::choose(time.between(2.0, 4.0), 1, 0));
        model.record("ramp", Real::choose(time.below(5.0), time, 0.0));
        model.record("held", time.clamp(3.0, 8.0));
        model.record("creeping", line(1.0, 1e-300).min(1.0));
        async || {}
    });
    assert_eq!(steps::<i32>(&results, "mode"), [(0.0, 0), (2.0, 1), (4.000_001, 0)]);
    assert_eq!(lines(&results, "ramp"), [(0.0, 0.0, 1.0), (5.0, 0.0, 0.0)]);
    assert_eq!(lines(&results, "held"), [(0.0, 3.0, 0.0), (3.0, 3.0, 1.0), (8.0, 8.0, 0.0)]);
    assert_eq!(lines(&results, "creeping"), [(0.0, 1.0, 0.0)]);
    fails("00:00:01.000001", |model| {
        model.record("held", line(0.0, 0.0).clamp(line(0.0, 1.0), 1.0));
        async || {}
    });
}

#[test]
fn a_delay_replays_every_change() {
    let results = run(1.minutes(), |model| {
        let (mode, tank) = (model.register("mode", 0), model.accumulator("tank", 5.0));
        model.delayed("late mode", mode, 10.seconds());
        model.delayed("late tank", tank, 10.seconds());
        let at_once = model.delayed("same mode", mode, Duration::ZERO);
        async move || {
            tank.add_rate(1.0);
            for value in 1..=3 {
                delay(2.seconds()).await;
                mode.set(99);
                next_round().await;
                mode.set(value);
                assert_eq!(at_once.get(), value);
            }
            tank.add_rate(-1.0);
        }
    });
    assert_eq!(steps::<i32>(&results, "late mode"), [(0.0, 0), (12.0, 1), (14.0, 2), (16.0, 3)]);
    assert_eq!(
        lines(&results, "late tank"),
        [(0.0, 5.0, 0.0), (10.0, 5.0, 1.0), (16.0, 11.0, 0.0)]
    );
}

#[test]
fn a_long_delay_holds_many_changes() {
    run(1.hours(), |model| {
        let count = model.counter("count", 0_i64);
        let late = model.delayed("late", count, 300.seconds());
        async move || {
            for second in 0..1000 {
                count.add(1);
                assert_eq!(late.get(), (second - 299).max(0));
                delay(1.seconds()).await;
            }
        }
    });
}

#[test]
fn a_sample_is_taken_after_all_that_happens_at_its_instant() {
    let results = run(25.seconds(), |model| {
        let tank = model.accumulator("tank", 0.0);
        model.sampled("gauge", tank, 10.seconds());
        async move || {
            tank.add_rate(1.0);
            delay(10.seconds()).await;
            next_round().await;
            tank.add(100.0);
            delay(3.seconds()).await;
            tank.add(1000.0);
        }
    });
    assert_eq!(steps::<f64>(&results, "gauge"), [(0.0, 0.0), (10.0, 110.0), (20.0, 1120.0)]);
}

#[test]
fn curves_are_recorded_within_their_tolerance() {
    let cubic = Polynomial::new(Duration::ZERO, [0.0, 50.0, -3.0, 0.04]);
    let course = cubic.clone();
    let results = run(1.minutes(), |model| {
        let on = model.register("on", true);
        let curve = Real::<f64>::choose(on, Real::following(course), 0.0);
        model.record("default", curve);
        model.record("coarse", curve).tolerance(5.0);
        async move || {
            delay(50.seconds()).await;
            on.set(false);
        }
    });
    let instants = || (0..5000).map(|step| (step * 10).milliseconds());
    let largest = instants().map(|time| cubic.at(time).abs()).fold(0.0, f64::max);
    for (name, tolerance, most) in [("default", 1e-4 * largest, 400), ("coarse", 5.0, 30)] {
        assert!(
            instants()
                .all(|time| (recorded(&results, name, time) - cubic.at(time)).abs() <= tolerance)
        );
        assert!(lines(&results, name).len() <= most);
        assert_eq!(lines(&results, name).pop(), Some((50.0, 0.0, 0.0)));
    }
}

#[test]
fn a_value_that_is_not_finite_is_a_fault_where_it_arises() {
    let divided = |course: &'static [f64]| {
        move |model: &mut Builder| {
            let divisor = model.register("divisor", 1.0);
            model.record(
                "ratio",
                Real::<f64>::following(Polynomial::new(Duration::ZERO, course.to_vec())) / divisor,
            );
            async move || {
                delay(7.seconds()).await;
                divisor.set(0.0);
            }
        }
    };
    fails("halted at 00:00:07", divided(&[1.0, 1.0]));
    fails("halted at 00:00:07", divided(&[1.0, 1.0, 1.0]));
}

#[test]
fn a_choice_can_guard_a_division_by_zero() {
    let results = run(1.minutes(), |model| {
        let load = model.counter("load", 0.0);
        model.record("steps", Discrete::choose(load.above(0.0), 6.0 / load + 1.0, 0.0));
        let ratio = (line(0.0, 1.0) / load).min(9.0).interpolate([(0.0, 0.0), (8.0, 16.0)]);
        model.record("lines", Real::choose(load.above(0.0), ratio, 0.0));
        async move || {
            delay(1.seconds()).await;
            load.add(2.0);
        }
    });
    assert_eq!(["steps", "lines"].map(|name| recorded(&results, name, 4.seconds())), [4.0, 4.0]);
}

#[test]
fn limits_do_not_hide_a_nan() {
    fails("NaN", |model| {
        model.record("least", Discrete::constant(1.0).min(f64::NAN));
        async || {}
    });
    fails("NaN", |model| {
        model.record("most", line(0.0, 1.0).max(f64::NAN));
        async || {}
    });
}

#[test]
fn the_side_that_is_not_chosen_is_not_worked_out() {
    let results = run(3.seconds(), |model| {
        let wheels = model.register("wheels", 4_i32);
        let share = wheels.map(|wheels| 12 / wheels);
        model.record("share", Discrete::choose(wheels.is(0), 0, share));
        async move || {
            for count in [0, 2] {
                delay(1.seconds()).await;
                wheels.set(count);
            }
        }
    });
    assert_eq!(steps::<i32>(&results, "share"), [(0.0, 3), (1.0, 0), (2.0, 6)]);
}
