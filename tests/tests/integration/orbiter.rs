//! The orbiter conserves energy and data, and protects itself.

use merlin_core::prelude::*;
use merlin_core::protocol::Linear;
use merlin_core::value::Value;
use merlin_runtime::plan::{Directive, Plan};
use merlin_runtime::{Results, Simulation};
use orbiter::{Config, Orbiter};
use power::{DrawPower, Power};

fn week() -> Plan {
    Plan::from_json(include_str!("../../../examples/orbiter/plans/week.json")).unwrap()
}

/// The week with no downlinks after its first day, and a load that empties the battery on its third.
fn bad_week() -> Plan {
    let mut plan = week();
    plan.directives
        .retain(|directive| directive.activity_type != "Downlink" || directive.offset < 1.days());
    let arguments = Value::of(&DrawPower { power: 1500.0, duration: 3.hours() });
    let mut drain = Directive::new(1000, "DrawPower", 50.hours());
    drain.arguments = arguments;
    plan.directives.push(drain);
    plan
}

fn simulate(plan: &Plan) -> Results {
    Simulation::new::<Orbiter>(plan).unwrap().run().unwrap()
}

fn at(results: &Results, name: &str, time: Duration) -> f64 {
    results.profile(name).and_then(|profile| profile.at(time)?.as_f64()).unwrap()
}

/// The integral of a profile over seconds, up to `end`, worked out from its segments.
fn area(results: &Results, name: &str, end: Duration) -> f64 {
    let segments = results.profile(name).unwrap().segments().filter(|segment| segment.start < end);
    let areas = segments.map(|segment| {
        let length = segment.end.min(end) - segment.start;
        let line = (segment.dynamics as &dyn std::any::Any).downcast_ref::<Linear>();
        line.map_or_else(|| at(results, name, segment.start), |line| line.after(length / 2))
            * length.as_secs_f64()
    });
    areas.sum()
}

#[test]
fn energy_and_data_balance() {
    let config = Config::default();
    for results in [week(), bad_week()].iter().map(simulate) {
        let (at, area) =
            (|name, time| at(&results, name, time), |name, end| area(&results, name, end));
        for time in (1..=14).map(|step| (12 * step).hours()) {
            let net = (area("power/array/generation", time) - area("power/load", time)) / 3600.0;
            let gained =
                at("power/battery/charge", time) - at("power/battery/charge", Duration::ZERO);
            let accounted = gained + at("power/shunted", time) - at("power/unserved", time);
            assert!(
                (net - accounted).abs() < 0.1,
                "{net} Wh came in by {time}, and {accounted} Wh is accounted for"
            );

            let produced = area("instruments/radar/data_rate", time)
                + config.data_config.engineering_rate * time.as_secs_f64()
                + at("instruments/camera/images", time) * 80.0
                - at("instruments/camera/buffer", time);
            let accounted = at("data/stored", time) + at("data/sent", time) + at("data/lost", time);
            assert!(
                (produced - accounted).abs() < 1e-3,
                "{produced} Mbit was made by {time}, and {accounted} Mbit is accounted for"
            );
            assert!(at("data/sent", time) <= area("telecom/data_rate", time) + 1e-6);
        }
    }
}

#[test]
fn the_routine_week_is_uneventful() {
    let results = simulate(&week());
    assert!(results.spans().all(|span| span.end().is_some() && span.activity_type() != "SafeMode"));
    let totals = ["data/lost", "power/unserved", "instruments/camera/images"]
        .map(|name| at(&results, name, 7.days()));
    assert_eq!(totals, [0.0, 0.0, 840.0]);
}

#[test]
fn a_low_battery_sheds_the_loads_until_it_recovers() {
    let results = simulate(&bad_week());
    let spans: Vec<_> = results.spans().filter(|span| span.activity_type() == "SafeMode").collect();
    let [span] = spans[..] else { panic!("expected one safe mode, not {spans:?}") };
    let (start, end) = (span.start(), span.end().unwrap());
    assert!(span.directive().is_none() && end - start >= 6.hours());
    assert!((at(&results, "power/battery/state_of_charge", start) - 35.0).abs() < 1e-3);
    assert!(at(&results, "power/battery/state_of_charge", end) >= 90.0 - 1e-3);
    for name in ["instruments/camera/images", "data/sent"] {
        assert_eq!(at(&results, name, start), at(&results, name, end));
    }
    assert!(at(&results, "power/unserved", end) > 0.0 && at(&results, "data/lost", 7.days()) > 0.0);
}

#[test]
fn the_power_subsystem_runs_on_its_own() {
    let mut plan = Plan::new(Timestamp::UNIX_EPOCH, 3.hours());
    plan.configuration =
        serde_json::from_str(r#"{"solarArrayConfig": {"deploymentState": "UNDEPLOYED"}}"#).unwrap();
    plan.directives = vec![
        Directive::new(1, "DrawPower", Duration::ZERO),
        Directive::new(2, "DeployArray", 1.hours()),
    ];
    let results = Simulation::new::<Power>(&plan).unwrap().run().unwrap();
    assert!((at(&results, "battery/charge", 70.minutes()) - 1020.0).abs() < 1e-9);
    assert_eq!(at(&results, "battery/state_of_charge", 3.hours()), 100.0);
}
