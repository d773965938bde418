//! Models in which rounding could grow into a wrong value, a false alarm or a false fault.

use merlin_core::constraints::RealProfile;
use merlin_core::resources::Polynomial;

use super::*;

#[test]
fn a_smooth_slew_is_as_accurate_after_years_as_on_the_first_day() {
    for days in [1_i64, 30, 365, 1825] {
        let begin = days.days() + 1234.seconds();
        run(begin + 1.hours(), move |_| {
            let share: Real =
                Real::clock().interpolate([(begin, 0.0), (begin + 100.seconds(), 1.0)]);
            let angle = share * share * (3.0 - share * 2.0) * 90.0;
            let since = line(-begin.as_secs_f64(), 1.0);
            let cube = since * since * since;
            async move || {
                delay(begin - 20.seconds()).await;
                assert!((cube.get() + 8000.0).abs() < 1e-3, "day {days}: {}", cube.get());
                delay(50.seconds()).await;
                assert!((angle.get() - 19.44).abs() < 1e-6, "day {days}: {}", angle.get());
                assert!((cube.get() - 27_000.0).abs() < 1e-3, "day {days}: {}", cube.get());
            }
        });
    }
}

#[test]
fn curves_that_differ_only_in_their_low_terms_cross() {
    for lead in [0.1, 1e-3, 1e-5] {
        run(1.hours(), move |model| {
            let ramp = Real::table([(Duration::ZERO, 1.0), (10.minutes(), 20.0)]);
            let ahead = model.integral("ahead", 100.0 * lead, ramp * ramp);
            let gaining = model.integral("gaining", 0.0, ramp * ramp + lead);
            async move || {
                wait_until(gaining.above(ahead)).await;
                assert!(gaining.get() > ahead.get());
                assert!((now().as_secs_f64() - 100.0).abs() < 1e-5, "{lead}: {}", now());
            }
        });
    }
}

#[test]
fn a_flow_brings_just_its_amount() {
    run(30.days(), |model| {
        let tank = model.accumulator("tank", 0.0);
        async move || {
            for (amount, minutes) in
                [100.0, 1000.0, 0.7].into_iter().flat_map(|it| (1..60_i64).map(move |m| (it, m)))
            {
                tank.add_over(amount, minutes.minutes()).await;
                assert_eq!(tank.get(), amount, "over {minutes} minutes");
                tank.subtract_over(tank.get(), 1.minutes()).await;
                assert_eq!(tank.get(), 0.0);
            }
        }
    });
}

#[test]
fn a_recorded_curve_stays_within_its_bounds() {
    for peak in 1..=300 {
        let results = run(1.hours(), move |model| {
            let load = Real::table([(Duration::ZERO, 0.0), (1.hours(), f64::from(peak))]);
            model.clamped_integral("charge", 500.0, -load, 0.0..=1000.0);
            async || ()
        });
        let segments = steps::<Linear>(&results, "charge");
        let segments =
            segments.iter().map(|(start, line)| (start.seconds(), line.initial, line.rate));
        let below = RealProfile::new("charge", results.window(), segments).below(0.0);
        assert_eq!(below.iter().next(), None, "with a peak of {peak}");
    }
}

#[test]
fn a_volume_stays_on_a_bound_that_changes_course() {
    let results = run(1.days(), |model| {
        let load = model.counter("load", 0.3);
        let room = 1000.0 - model.integral("other", 0.0, load / 1000.0);
        let volume = model.clamped_integral("volume", 1000.0, 1.0, Real::constant(0.0)..=room);
        model.record("full", Discrete::when(volume.at_least(room)));
        async move || {
            for _ in 0..100 {
                delay(368.seconds()).await;
                load.using(0.7, delay(333.seconds())).await;
            }
        }
    });
    assert_eq!(steps::<bool>(&results, "full"), [(0.0, true)]);
}

#[test]
fn a_volume_does_not_jump_with_its_bound_however_large_a_bound_has_been() {
    for (unlimited, slope) in [(1e3, 0.0), (1e15, 0.0), (1e15, 0.5), (f64::MAX, 0.0)] {
        run(1.hours(), move |model| {
            let (reserve, quota) =
                (model.counter("reserve", 50.0), model.register("quota", unlimited));
            let bounds = line(0.0, slope) + reserve..=Real::constant(unlimited);
            let draining = model.clamped_integral("draining", 50.0, -1.0, bounds);
            let filling = model.clamped_integral(
                "filling",
                0.0,
                1.0,
                Real::constant(0.0)..=Real::constant(0.0) + *quota,
            );
            async move || {
                delay(1.seconds()).await;
                quota.set(10.0);
                delay(59.seconds()).await;
                reserve.add(-30.0);
                quota.set(40.0);
                delay(1.seconds()).await;
                let expected = (49.0 + 60.0 * slope, 11.0);
                assert_eq!((draining.get(), filling.get()), expected, "under {unlimited:e}");
            }
        });
    }
}

#[test]
fn bounds_that_cross_are_a_fault_after_one_stood_for_no_limit() {
    for (unlimited, slope) in [(1e3, 0.0), (1e18, 0.0), (f64::MAX, 0.0), (f64::MAX, 0.5)] {
        fails("the bounds of `store` have crossed", move |model| {
            let (reserve, quota) =
                (model.counter("reserve", 0.0), model.register("quota", unlimited));
            let bounds = line(0.0, slope) + reserve..=Real::constant(0.0) + *quota;
            model.clamped_integral("store", 0.0, 1.0, bounds);
            async move || {
                delay(1.seconds()).await;
                quota.set(10.0);
                if slope == 0.0 {
                    reserve.add(11.0);
                }
            }
        });
    }
}

#[test]
fn partitions_share_a_recorder_without_crossing_their_bounds() {
    for seed in 0..200 {
        let results = run(3.hours(), move |model| {
            let (mut volumes, mut inflows) = (Vec::new(), Vec::new());
            for (index, rate) in (1..).zip([0.17, 1.3, 2.1]) {
                let room = 1000.0 - Real::sum(&volumes);
                let inflow = model
                    .counter(format!("inflow/{index}"), rate + f64::from(seed * index) / 3001.0);
                let bounds = Real::constant(0.0)..=room;
                volumes.push(model.clamped_integral(
                    format!("volume/{index}"),
                    0.0,
                    inflow,
                    bounds,
                ));
                inflows.push(inflow);
            }
            async move || {
                for inflow in inflows.iter().cycle().take(30) {
                    let hold = delay(random::uniform(0.0..300.0).seconds());
                    inflow.using(random::uniform(-1.0..1.0), hold).await;
                }
            }
        });
        let last =
            ["volume/1", "volume/2", "volume/3"].map(|name| recorded(&results, name, 3.hours()));
        assert!(last.iter().all(|volume| *volume >= 0.0), "{last:?}");
        assert!((last.iter().sum::<f64>() - 1000.0).abs() < 1e-9, "{last:?}");
    }
}

#[test]
fn a_loop_that_rides_a_threshold_is_a_fault() {
    for recovery in [0.5, 0.001] {
        fails("give it hysteresis", move |model| {
            let on = model.register("on", true);
            let charge = model.integral("charge", 10.0, Discrete::choose(on, -1.0, recovery));
            model.forward("shed", Discrete::when(charge.above(5.0)), on);
            async || ()
        });
    }
}

#[test]
fn a_loop_may_settle_in_two_passes_any_number_of_times() {
    let results = run(1.hours(), |model| {
        let (goal, reached) = (model.counter("goal", 0), model.register("reached", 0));
        model.forward("step", (*reached + 1).min(goal), reached);
        model.every("raise", 1.seconds(), async move || goal.add(2));
        async || ()
    });
    assert_eq!(results.value("reached", 1.hours()), Ok(7200));
}

#[test]
fn lines_stay_within_the_tolerance_of_a_function_with_kinks() {
    let function = |time: Duration| (100.0 * (time.as_secs_f64() / 900.0).sin()).abs();
    let results = run(3.days(), move |model| {
        model.record("kinked", Real::of_time(0.5, 10.minutes(), function));
        async || ()
    });
    let kinks = (0..91).map(|turn| (900.0 * std::f64::consts::PI * f64::from(turn)).seconds());
    for time in kinks {
        assert!((recorded(&results, "kinked", time) - function(time)).abs() <= 0.5, "at {time}");
    }
}

#[test]
#[should_panic = "call it before `during`"]
fn a_profile_cannot_be_delayed_into_a_past_that_arithmetic_has_dropped() {
    let segments = [(Duration::ZERO, 1.0, 0.0), (45.seconds(), 7.0, 0.0)];
    let late = RealProfile::new("level", Duration::ZERO..=100.seconds(), segments)
        .during(50.seconds()..60.seconds());
    assert_eq!(late.delayed(10.seconds()).at(52.seconds()), Some(1.0));
    _ = (late * 1.0).delayed(10.seconds());
}

#[test]
fn a_curve_passes_a_level_a_microsecond_after_its_vertex() {
    for (sign, cubic) in [(1.0, 0.0), (-1.0, 0.0), (-1.0, 1e6 / 4.5)] {
        run(Duration::MICROSECOND, move |_| {
            let curve =
                Real::<f64>::following(Polynomial::new(Duration::ZERO, [0.0, 0.0, sign, cubic]));
            async move || {
                wait_until(if sign > 0.0 { curve.above(0.0) } else { curve.below(0.0) }).await;
                assert_eq!(now(), Duration::MICROSECOND);
            }
        });
    }
}
