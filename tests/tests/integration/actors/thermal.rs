//! The orbiter's thermal loop.

use merlin_core::prelude::*;
use merlin_runtime::testing::Harness;
use orbiter::Orbiter;
use orbiter::thermal::TakeSpectrum;

#[test]
fn each_observation_waits_until_the_detector_has_settled() {
    Harness::<Orbiter>::new().within(1.days()).run(async |orbiter| {
        let thermal = orbiter.thermal;
        for _ in 0..2 {
            let start = now();
            spawn_task(async |_: &Orbiter| assert!(call(TakeSpectrum::default()).await));
            delay(30.seconds()).await;
            assert!(thermal.temperature.get() < 170.0, "it starts cold each time");
            assert_eq!(thermal.heater_power.get(), 60.0);

            wait_until(thermal.settled).await;
            assert!((5.minutes()..30.minutes()).contains(&(now() - start)));
            assert!((thermal.temperature.get() - 200.0).abs() < 0.15);
            assert!((15.0..26.0).contains(&thermal.heater_power.get()));
            delay(3.hours()).await;
            assert_eq!((thermal.heater_power.get(), thermal.settled.get()), (0.0, false));
        }
    });
}

#[test]
fn the_heater_draws_on_the_battery() {
    let stored = |is_observing| {
        let results = Harness::<Orbiter>::new().within(1.days()).run(async move |_| {
            if is_observing {
                // Too little power to settle, so the heater stays at its limit.
                let patience = 1.hours() - 1.seconds();
                let weak = TakeSpectrum { heater_limit: 10.0, patience, ..Default::default() };
                assert!(!call(weak).await);
            }
            delay_until(2.hours()).await;
        });
        let at_end = |name| results.value::<f64>(name, 2.hours()).unwrap();
        at_end("power/battery/charge") + at_end("power/shunted")
    };
    let watt_hours = stored(false) - stored(true);
    assert!((watt_hours - 10.0).abs() < 1e-3, "{watt_hours}");
}

#[test]
fn safe_mode_spoils_an_observation() {
    Harness::<Orbiter>::new().within(1.days()).run(async |orbiter| {
        spawn_task(async |_: &Orbiter| assert!(!call(TakeSpectrum::default()).await));
        wait_until(orbiter.thermal.settled).await;
        delay(1.minutes()).await;
        orbiter.safe_mode.set(true);
        assert_eq!(orbiter.thermal.heater_power.get(), 0.0);
    });
}
