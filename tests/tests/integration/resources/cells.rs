//! Registers, counters, accumulators, stopwatches and families.

use proptest::prelude::*;

use super::*;

#[test]
fn equal_sets_agree_and_different_ones_conflict() {
    let sets = |one, other| {
        move |model: &mut Builder| {
            let mode = model.register("mode", 0);
            async move || {
                concurrently(async move { mode.set(one) });
                mode.set(other);
            }
        }
    };
    assert_eq!(steps::<i32>(&run(1.seconds(), sets(2, 2)), "mode"), [(0.0, 2)]);
    fails("`mode`: one task set it to 1 while another set it to 2", sets(2, 1));
    fails("`mode`: one task set it to 1 while another set it to 2", sets(1, 2));
}

#[test]
fn concurrent_toggles_all_count() {
    run(1.seconds(), |model| {
        let on = model.register("on", false);
        async move || {
            for (toggles, expected) in [(2, false), (3, true)] {
                (0..toggles).for_each(|_| concurrently(async move { on.toggle() }));
                next_round().await;
                assert_eq!(on.get(), expected);
            }
            concurrently(async move {
                on.set(true);
                on.toggle();
            });
            on.set(false);
            next_round().await;
            assert!(!on.get());
        }
    });
}

#[test]
fn toggles_conflict_with_a_set_even_if_they_cancel() {
    fails("while another toggled it", |model| {
        let on = model.register("on", false);
        async move || {
            concurrently(async move { on.toggle() });
            concurrently(async move { on.set(true) });
            on.toggle();
        }
    });
}

#[test]
fn what_is_added_and_removed_leaves_exactly_nothing() {
    run(1.hours(), |model| {
        let (load, tank) = (model.counter("load", 0.0), model.accumulator("tank", 0.0));
        async move || {
            for amount in [0.1, 0.2, 1e17, -0.1, -1e17, -0.2] {
                load.add(amount);
                tank.add(amount);
                tank.add_rate(amount);
            }
            assert_eq!((load.get(), tank.get(), tank.rate().get()), (0.0, 0.0, 0.0));
            concurrently(tank.flowing(0.1, delay(3.seconds())));
            tank.flowing(0.2, delay(7.seconds())).await;
            assert_eq!(tank.rate().get(), 0.0);
        }
    });
}

#[test]
fn a_slow_flow_into_a_large_volume_is_not_lost() {
    run(1e6.seconds(), |model| {
        let (tank, rate) = (model.accumulator("tank", 1e12), model.counter("rate", 1e-6));
        let integral = model.integral("integral", 1e12, rate);
        async move || {
            tank.add_rate(1e-6);
            for _ in 0..20_000 {
                delay(50.seconds()).await;
                assert!(tank.get() <= 1e12 + 1.0 && integral.get() <= 1e12 + 1.0);
                tank.add(0.0);
                rate.add(0.0);
            }
            assert_eq!((tank.get(), integral.get()), (1e12 + 1.0, 1e12 + 1.0));
        }
    });
}

#[test]
fn sums_that_leave_their_range_are_faults() {
    fails(
        "`count`: the sum is not a finite number in the range of `u8`: it would be -1",
        |model| {
            let count = model.counter("count", 0_u8);
            async move || count.subtract(1)
        },
    );
    fails("`load`: the sum is not a finite number", |model| {
        let load = model.counter("load", 0.0).unrecorded();
        async move || load.add(f64::NAN)
    });
    fails("range of `i32`", |model| {
        let count = model.counter("count", i32::MAX - 1);
        model.record("more", count + 1);
        async move || count.add(1)
    });
    fails("product of resources overflowed", |model| {
        let count = model.counter("count", 1_i32);
        model.record("square", count * count);
        async move || count.add(1 << 20)
    });
}

#[test]
fn effects_last_for_their_work() {
    let results = run(1.minutes(), |model| {
        let (load, fuel) = (model.counter("load", 5.0), model.accumulator("fuel", 100.0));
        async move || {
            let answer = load.using(10.0, async {
                fuel.subtract_over(20.0, 10.seconds()).await;
                42
            });
            assert_eq!(answer.await, 42);
            fuel.add_over(3.0, Duration::ZERO).await;
        }
    });
    assert_eq!(steps::<f64>(&results, "load"), [(0.0, 15.0), (10.0, 5.0)]);
    assert_eq!(lines(&results, "fuel"), [(0.0, 100.0, -2.0), (10.0, 83.0, 0.0)]);
}

#[test]
fn a_stopwatch_counts_whole_microseconds() {
    let results = run(1.minutes(), |model| {
        let watch = model.stopwatch("watch");
        async move || {
            watch.start();
            delay(0.1.seconds()).await;
            watch.pause();
            delay(0.9.seconds()).await;
            watch.start();
            wait_until(watch.above(0.3.seconds())).await;
            assert_eq!((now(), watch.get()), (1_200_001.microseconds(), 300_001.microseconds()));
            delay_until(2.seconds()).await;
            watch.count_down(3.seconds());
            wait_until(watch.at_most(Duration::ZERO)).await;
            watch.restart();
            delay(1.seconds()).await;
            watch.reset();
        }
    });
    assert_eq!(lines(&results, "watch")[3..], [(2.0, 3.0, -1.0), (5.0, 0.0, 1.0), (6.0, 0.0, 0.0)]);
    assert_eq!(results.profile("watch").unwrap().resource().schema.unit.as_deref(), Some("s"));
}

#[auto_value_mapper(rename_all = "snake_case")]
enum Zone {
    Tank,
    Optics,
}

#[test]
fn families_are_named_by_scope_and_key() {
    let results = run(1.seconds(), |model| {
        let heaters = model.scope("thermal", |model| {
            model.family("heater", variants(), |model, _: Zone| model.counter("", 0.0))
        });
        let wheels = model.family("wheel", [3, 1], |model, index| model.register("speed", index));
        let total = Discrete::sum(&heaters);
        async move || {
            heaters[Zone::Optics].add(4.0);
            assert_eq!((heaters[Zone::Tank].get(), total.get(), wheels[1].get()), (0.0, 4.0, 1));
            assert!(wheels.get(&2).is_none());
        }
    });
    let names: Vec<_> = results.profiles().map(|profile| &profile.resource().name).collect();
    assert_eq!(
        names,
        ["thermal/heater/tank", "thermal/heater/optics", "wheel/3/speed", "wheel/1/speed"]
    );
    fails("no member `2`; its keys include 1, 3", |model| {
        let wheels = model.family("wheel", [3, 1], |model, _| model.counter("", 0));
        async move || wheels[2].add(1)
    });
}

#[test]
fn labels_reach_the_schemas() {
    let results = run(1.seconds(), |model| {
        let load = model.counter("load", 0.0).unit("W").description("All that is drawn");
        model.integral("energy", 0.0, load).unit("J");
        model.register("private", 0).unrecorded();
        async || {}
    });
    let schemas: Vec<_> = results.profiles().map(|profile| &profile.resource().schema).collect();
    assert_eq!(
        schemas.iter().map(|schema| schema.unit.as_deref()).collect::<Vec<_>>(),
        [Some("W"), Some("J")]
    );
    assert_eq!(schemas[0].description.as_deref(), Some("All that is drawn"));
    fails("name it first", |model| {
        (model.counter("load", 0.0) * 2.0).unit("W");
        async || {}
    });
}

proptest! {
    #![proptest_config(seeded(128))]

    /// The terms are multiples of 2⁻⁴⁰, so an `i128` sums them exactly and a cast rounds it once.
    #[test]
    fn a_float_counter_is_the_exact_sum_rounded_once(
        terms in prop::collection::vec((prop_oneof![-3_i64..4, -(1_i64 << 53)..1 << 53], 0_u32..64), 1..24),
    ) {
        let scale = 2_f64.powi(-40);
        let terms: Vec<_> = terms.into_iter().map(|(digits, shift)| i128::from(digits) << shift).collect();
        let expected = terms.iter().sum::<i128>() as f64 * scale;
        run(1.seconds(), move |model| {
            let (in_turn, at_once) = (model.counter("in turn", 0.0), model.counter("at once", 0.0));
            async move || {
                for term in terms.iter().map(|&term| term as f64 * scale) {
                    in_turn.add(term);
                    concurrently(async move { at_once.add(term) });
                }
                next_round().await;
                assert_eq!((in_turn.get(), at_once.get()), (expected, expected));
            }
        });
    }
}

#[test]
fn a_crowd_that_scatters_and_meets_again_wakes_on_time() {
    let results = run(1.minutes(), |model| {
        let (count, tank) = (model.counter("count", 0_i64), model.accumulator("tank", 0.0));
        async move || {
            for task in 0..100_i64 {
                concurrently(async move {
                    for meeting in [10, 20, 30] {
                        delay_until(meeting.seconds()).await;
                        count.add(1);
                        tank.add(0.1);
                        // Some read their own effects, and some start children, within the crowd.
                        if task % 7 == 0 {
                            assert_eq!(count.get(), 10 * (meeting - 10) + 1);
                            concurrently(async move { delay(task.milliseconds()).await });
                        }
                        delay((task % 5).seconds()).await;
                        assert_eq!(now(), (meeting + task % 5).seconds());
                    }
                });
            }
        }
    });
    assert_eq!(steps::<i64>(&results, "count"), [(0.0, 0), (10.0, 100), (20.0, 200), (30.0, 300)]);
    assert_eq!(recorded(&results, "tank", 31.seconds()), 30.0);
}
