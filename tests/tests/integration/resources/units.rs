//! Quantities of the `uom` crate.

use merlin_core::value::Value;
use uom::si::energy::{joule, watt_hour};
use uom::si::f64::{
    Acceleration, AngularVelocity, ElectricPotential, Energy, Frequency, Information,
    InformationRate, Power, Ratio, ThermodynamicTemperature, Torque,
};
use uom::si::{
    electric_potential::volt, information::byte, information_rate::bit_per_second, power::watt,
};

use super::*;

#[configuration]
struct Supply {
    #[parameter(default = Power::new::<watt>(100.0))]
    solar: Power,
}

#[test]
fn quantities_are_parameters_in_base_units() {
    let given = Value::Struct(vec![("solar".into(), Value::Int(250))]);
    assert_eq!(Supply::decode(&given).unwrap().solar, Power::new::<watt>(250.0));
    let schemas = [
        Power::schema(),
        Acceleration::schema(),
        InformationRate::schema(),
        AngularVelocity::schema(),
        Frequency::schema(),
        Torque::schema(),
        ThermodynamicTemperature::schema(),
        Ratio::schema(),
    ];
    let labels = schemas.map(|schema| schema.unit.unwrap_or_default());
    assert_eq!(labels, ["W", "m/s^2", "B/s", "rad/s", "Hz", "N*m", "K", ""]);
}

#[test]
fn quantities_flow_through_resources() {
    let results = run(1.hours(), |model| {
        let load = model.counter("load", Power::new::<watt>(0.0));
        let (empty, full) = (Energy::new::<joule>(0.0), Energy::new::<watt_hour>(1.0));
        let charge =
            model.clamped_integral("charge", empty, Supply::default().solar - load, empty..=full);
        model.record("current", load / ElectricPotential::new::<volt>(20.0));
        model.record("fraction", charge / full);
        model.record("doubled", load * 2.0);
        model.integral(
            "data",
            Information::new::<byte>(0.0),
            InformationRate::new::<bit_per_second>(16.0),
        );
        async move || {
            load.add(Power::new::<watt>(40.0));
            wait_until(charge.at_least(full)).await;
            assert_eq!((now(), charge.overflow().get()), (1.minutes(), Power::new::<watt>(60.0)));
        }
    });
    let units: Vec<_> =
        results.profiles().map(|profile| profile.resource().schema.unit.as_deref()).collect();
    assert_eq!(units, [Some("W"), Some("J"), Some("A"), None, Some("W"), Some("B")]);
    assert_eq!(
        ["current", "fraction", "data"].map(|name| recorded(&results, name, 100.seconds())),
        [2.0, 1.0, 200.0]
    );
}
