//! Integrals, bounds and bins.

use proptest::prelude::*;

use super::*;

#[test]
fn a_clamped_integral_fills_spills_and_leaves_at_once() {
    let results = run(1.minutes(), |model| {
        let rate = model.register("rate", 2.0);
        let store = model.clamped_integral("store", 90.0, rate, 0.0..=100.0);
        model.record("overflow", store.overflow());
        model.record("underflow", store.underflow());
        async move || {
            wait_until(store.at_least(100.0)).await;
            assert_eq!(now(), 5.seconds());
            delay_until(20.seconds()).await;
            assert_eq!(store.spilled().get(), 30.0);
            rate.set(-5.0);
            assert_eq!(store.overflow().get(), 0.0);
            delay(30.seconds()).await;
            assert_eq!(
                [store.get(), store.spilled().get(), store.shortfall().get()],
                [0.0, 30.0, 50.0]
            );
        }
    });
    assert_eq!(
        lines(&results, "store"),
        [(0.0, 90.0, 2.0), (5.0, 100.0, 0.0), (20.0, 100.0, -5.0), (40.0, 0.0, 0.0)]
    );
    assert_eq!(lines(&results, "overflow"), [(0.0, 0.0, 0.0), (5.0, 2.0, 0.0), (20.0, 0.0, 0.0)]);
    assert_eq!(lines(&results, "underflow"), [(0.0, 0.0, 0.0), (40.0, 5.0, 0.0)]);
}

#[test]
fn it_follows_a_moving_bound_and_counts_what_a_jump_cuts_off() {
    let results = run(30.seconds(), |model| {
        let capacity = model.accumulator("capacity", 10.0);
        let store = model.clamped_integral("store", 0.0, 3.0, Real::constant(0.0)..=*capacity);
        async move || {
            capacity.add_rate(1.0);
            delay(10.seconds()).await;
            assert_eq!([store.overflow().get(), store.spilled().get()], [2.0, 10.0]);
            capacity.subtract(8.0);
            capacity.add_rate(4.0);
            assert_eq!(
                [store.get(), store.overflow().get(), store.spilled().get()],
                [12.0, 0.0, 18.0]
            );
        }
    });
    assert_eq!(lines(&results, "store"), [(0.0, 0.0, 3.0), (5.0, 15.0, 1.0), (10.0, 12.0, 3.0)]);
}

#[test]
fn it_leaves_a_bound_when_a_varying_rate_turns() {
    let results = run(14.seconds(), |model| {
        model.clamped_integral("store", 1.0, line(10.0, -1.0), f64::NEG_INFINITY..=1.0);
        async || {}
    });
    assert_eq!(lines(&results, "store")[1].0, 10.000_001);
    assert!((recorded(&results, "store", 14.seconds()) + 7.0).abs() < 1e-9);
}

#[test]
fn it_does_not_chatter_at_a_bound() {
    for rate in [0.0, 1e-300, -1e-300, 0.1 + 0.2, 0.3, 0.3 - 1e-16] {
        for slope in [0.0, 0.3] {
            let results = run(1.days(), move |model| {
                model.clamped_integral("store", 1e6, rate, Real::constant(0.0)..=line(1e6, slope));
                async || {}
            });
            assert_eq!(lines(&results, "store").len(), 1, "{rate} under {slope}");
        }
    }
}

#[test]
fn additions_of_one_instant_are_summed_before_the_bounds_apply() {
    run(1.minutes(), |model| {
        let store = model.clamped_integral("store", 90.0, 0.0, 0.0..=100.0);
        async move || {
            store.add(50.0);
            assert_eq!(store.get(), 100.0);
            next_round().await;
            store.subtract(45.0);
            delay(1.seconds()).await;
            assert_eq!([store.get(), store.spilled().get()], [95.0, 0.0]);
            store.add(25.0);
            delay(1.seconds()).await;
            store.subtract(1.0);
            assert_eq!([store.get(), store.spilled().get()], [99.0, 20.0]);
        }
    });
}

#[test]
fn integrals_stack_without_lag() {
    run(1.minutes(), |model| {
        let thrust = model.register("thrust", 0.0);
        let speed = model.integral("speed", 0.0, thrust);
        let distance = model.integral("distance", 0.0, speed);
        async move || {
            delay(1.seconds()).await;
            thrust.set(2.0);
            wait_until(distance.at_least(100.0)).await;
            assert_eq!((now(), speed.get()), (11.seconds(), 20.0));
        }
    });
}

#[test]
fn impossible_bounds_and_rates_are_faults() {
    fails("`data/store` starts at 5, outside its bounds 0..=1", |model| {
        model.scope("data", |model| model.clamped_integral("store", 5.0, 0.0, 0.0..=1.0));
        async || {}
    });
    fails("the bounds of `store` have crossed", |model| {
        model.clamped_integral("store", 0.0, 0.0, line(0.0, 1.0)..=line(4.0, -1.0));
        async || {}
    });
    fails("the rate of `store` is NaN", |model| {
        let rate = model.register("rate", 0.0).unrecorded();
        model.clamped_integral("store", 0.0, rate, 0.0..=1.0);
        async move || rate.set(f64::NAN)
    });
}

#[test]
fn bins_share_an_outlet_by_priority() {
    let results = run(100.seconds(), |model| {
        let mut link = Outlet::new(Discrete::table(0.0, [(10.seconds(), 5.0)]));
        for (name, inflow) in [("urgent", 1.0), ("bulk", 2.0)] {
            let bin: Bin = model.bin(name, inflow, 1000.0, &mut link);
            model.record(format!("{name} out"), bin.outflow);
        }
        model.record("idle", link.unused());
        async || {}
    });
    assert_eq!(
        lines(&results, "urgent out"),
        [(0.0, 0.0, 0.0), (10.0, 5.0, 0.0), (12.5, 1.0, 0.0)]
    );
    assert_eq!(lines(&results, "bulk out"), [(0.0, 0.0, 0.0), (12.5, 4.0, 0.0), (25.0, 2.0, 0.0)]);
    assert_eq!(lines(&results, "idle"), [(0.0, 0.0, 0.0), (25.0, 2.0, 0.0)]);
}

proptest! {
    #![proptest_config(seeded(48))]

    /// Each change is a wait in milliseconds, a new rate, a new slope of that rate and an addition.
    #[test]
    fn a_clamped_integral_agrees_with_small_steps_and_balances(
        changes in prop::collection::vec((1_i64..3000, -8.0..8.0_f64, -4.0..4.0_f64, -3.0..3.0_f64), 1..12),
    ) {
        run(1.minutes(), move |model| {
            let rate = model.accumulator("rate", 0.0);
            let (store, free) = (model.clamped_integral("store", 2.0, rate, 0.0..=5.0), model.integral("free", 2.0, rate));
            async move || {
                let mut expected: f64 = 2.0;
                for &(wait, level, slope, added) in &changes {
                    rate.add(level - rate.get());
                    store.add(added);
                    free.add(added);
                    expected = (expected + added).clamp(0.0, 5.0);
                    for step in 0..wait {
                        expected = (expected + (level + slope * (step as f64 + 0.5) / 1e3) / 1e3).clamp(0.0, 5.0);
                    }
                    rate.flowing(slope, delay(wait.milliseconds())).await;
                    assert!((store.get() - expected).abs() < 1e-4 && (0.0..=5.0).contains(&store.get()));
                    assert!((store.get() + store.spilled().get() - store.shortfall().get() - free.get()).abs() < 1e-9);
                }
            }
        });
    }
}
